// Plays billing flows in the user's own test account against a local Worker, and checks each result.
import { randomBytes } from "node:crypto";
import type { VerifyFlags } from "../cli/verify.ts";
import { buildWorker } from "../lib/build.ts";
import { commandLine } from "../lib/project.ts";
import { INTERRUPTED_STATUS } from "../lib/prompts.ts";
import { Checklist } from "./checklist.ts";
import { Cleanup } from "./cleanup.ts";
import { Interrupted, watchForInterruption } from "./interruption.ts";
import { LocalWorker } from "./local-worker.ts";
import { readOptions } from "./options.ts";
import { verifyPolar } from "./polar/index.ts";
import { writeReport } from "./report.ts";
import type { Run } from "./run.ts";
import { verifyStripe } from "./stripe/index.ts";
import { Waiting } from "./waiting.ts";

export async function verify(flags: VerifyFlags): Promise<void> {
  const options = await readOptions(flags);
  const { settings, secrets } = options;

  await buildWorker();
  const worker = await LocalWorker.start(settings);
  const cleanup = new Cleanup();
  const signal = watchForInterruption(() => cleanup.remaining());
  const checklist = new Checklist(signal, [...secrets, ...worker.secrets]);
  const id = `verify-${randomBytes(4).toString("hex")}`;
  const run: Run = {
    id,
    options,
    worker,
    checklist,
    cleanup,
    waiting: new Waiting(signal, options.timeout),
    notes: {},
  };
  console.log(`What this run makes in your test account has ${id} in its name.`);

  try {
    if (settings.STRIPE_SECRET_KEY) await verifyStripe(run);
    if (settings.POLAR_ACCESS_TOKEN) await verifyPolar(run);
  } catch (error) {
    if (!(error instanceof Interrupted)) throw error;
  } finally {
    await cleanup.run(checklist);
    await worker.stop();
  }

  console.log(`\n${checklist.summary()}`);
  if (options.report) writeReport(options.report, run);
  else if (checklist.hasFailed()) console.log(`For a bug report, run: ${commandLine("verify", "--report verify.md")}`);
  process.exitCode = signal.aborted ? INTERRUPTED_STATUS : Number(checklist.hasFailed());
}
