// npm run example
import { setTimeout as sleep } from "node:timers/promises";
import { buildSandbox } from "../dev/sandbox.ts";
import { schedule } from "../dev/schedule.ts";
import { ADMIN_KEY } from "../dev/worker.ts";
import { build } from "../scripts/lib/build.ts";
import { main } from "../scripts/lib/command.ts";
import { startExample, startReactExample } from "./stack.ts";

await main(async () => {
  await build();
  buildSandbox();
  const stack = await startExample({ onLog: console.error });
  const { url, worker, sandbox } = stack;
  const shouter = await startReactExample(stack);
  await sandbox.server({ ticking: true });
  const runDueJobs = await schedule(worker);
  console.log(`
The example app       ${url}
The React example     ${shouter.url}
The sandbox's clock   ${sandbox.url}
Tallyhook's console   ${worker.url}/admin   (key: ${ADMIN_KEY})

Ctrl-C stops it.`);
  for (;;) {
    await sleep(1000);
    await runDueJobs().catch((error: Error) => console.error(error.message));
  }
});
