// Builds all that the tests run in workerd. `npm test` runs this in a process of its own, beside the native tests.
import { buildForLocalUse } from "./lib/build.ts";
import { main } from "./lib/command.ts";
import { buildReleasedWorker } from "./lib/released.ts";

await main(async () => {
  await buildForLocalUse();
  buildReleasedWorker();
});
