// What `demo` and `dev` share: their settings and ports, and serving until Ctrl-C.
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { schedule } from "../../dev/schedule.ts";
import type { Stack } from "../../dev/stack.ts";
import { localKey, type RunningWorker, startWorker, type WorkerOptions } from "../../dev/worker.ts";
import type { LocalFlags } from "../cli/local.ts";
import { Failure, step } from "../lib/command.ts";
import { readDevVars, type Vars } from "../lib/dev-vars.ts";
import { project, VARS_FILE } from "../lib/project.ts";
import { checkSetup } from "../lib/setup-check.ts";
import { chapter, tell } from "../story/narrator.ts";

export const DEFAULT_PORT = 8787;

/** The development wrapper binds `SHARDS` when this setting is there. */
const LOCAL_SHARDS = "8";

export interface Local {
  /** Whether the user's own test account takes the place of the sandbox. */
  hasOwnAccount: boolean;
  vars: Vars;
  /** What `startStack` and `startWorker` take from the command line. */
  options: { port: number; sandboxPort: number; onLog?(line: string): void };
}

/** The account and the price in the `curl` lines that are offered. */
interface Sample {
  account: string;
  price: string;
}

function requireFree(port: number): Promise<void> {
  return new Promise((isFree, isTaken) => {
    const server = createServer()
      .on("error", () => isTaken(new Failure(`Port ${port} is in use. Choose another, as with --port 9000.`)))
      .listen(port, "127.0.0.1", () => server.close(() => isFree()));
  });
}

export async function readLocal(flags: LocalFlags, defaultPort: number): Promise<Local> {
  const { port = defaultPort, log } = flags;
  const vars: Vars = {
    ...(flags.shards && { SHARD_COUNT: LOCAL_SHARDS }),
    ...readDevVars(resolve(project, flags.vars ?? VARS_FILE)),
  };
  const hasOwnAccount = Boolean(vars.STRIPE_SECRET_KEY || vars.POLAR_ACCESS_TOKEN);
  if (flags.vars && !existsSync(resolve(project, flags.vars)))
    console.error(`There is no file ${flags.vars}, so it gives no settings.`);
  if (port) for (const each of hasOwnAccount ? [port] : [port, port + 1]) await requireFree(each);
  const onLog = log || hasOwnAccount ? console.error : undefined;
  return { hasOwnAccount, vars, options: { port, sandboxPort: port && port + 1, onLog } };
}

/** Never returns. On Ctrl-C miniflare ends workerd and this process, and the sandbox ends with its input. */
async function serve(worker: RunningWorker, vars: Vars, sample: Sample): Promise<never> {
  const { url } = worker;
  const runDueJobs = await schedule(worker);
  const curl = `curl -H 'Authorization: Bearer ${localKey(vars, "API_KEY")}'`;
  const account = `${url}/v1/accounts/${sample.account}`;
  chapter(`Tallyhook is at ${url}. Try:`);
  tell(`${curl} ${account}`);
  tell(`${curl} ${account}/spends -H 'Idempotency-Key: try-1' -d '{"amount": 1}'`);
  tell(`${curl} ${account}/ledger`);
  tell(`${curl} ${url}/v1/accounts/you/checkouts -d '{"price": "${sample.price}", "success_url": "${url}/health"}'`);
  tell(`Console: ${url}/admin   (key: ${localKey(vars, "ADMIN_KEY")})`);
  console.log("\nCtrl-C stops it.");
  for (;;) {
    await sleep(1000);
    await runDueJobs().catch((error: Error) => console.error(error.message));
  }
}

export async function serveWithSandbox({ worker, sandbox }: Stack, vars: Vars, sample: Sample): Promise<never> {
  await sandbox.server({ ticking: true });
  chapter(`The sandbox is at ${sandbox.url}`);
  tell("It stands in for Stripe and Polar. Pay for checkouts there, and move time.");
  return serve(worker, vars, sample);
}

/** With `once`, it ends after the set-up check. */
export async function serveWithOwnAccount(options: WorkerOptions & { vars: Vars }, once = false): Promise<void> {
  const { vars } = options;
  step("Starting the Worker in workerd, with your own test account in place of the sandbox");
  const worker = await startWorker(options);
  const ok = await checkSetup(worker.url, localKey(vars, "ADMIN_KEY"));
  if (once) {
    await worker.stop();
    if (!ok) throw new Failure("The set-up check failed.");
    return;
  }
  if (vars.STRIPE_SECRET_KEY) {
    chapter("Forward Stripe's events from another terminal:");
    tell(`stripe listen --forward-to ${worker.url}/webhooks/stripe`);
  }
  await serve(worker, vars, { account: "you", price: "YOUR_PRICE" });
}
