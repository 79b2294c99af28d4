// tallyhook dev: the user's own catalogue and settings, with data that survives a restart.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runEveryCron } from "../../dev/schedule.ts";
import { startStack } from "../../dev/stack.ts";
import { readCatalog } from "../catalog/file.ts";
import { showDifference, showPrices } from "../catalog/show.ts";
import { SetupFailure, stockSandbox } from "../catalog/stock.ts";
import type { DevFlags } from "../cli/local.ts";
import { readUserConfig, sandboxSettings } from "../config/user-config.ts";
import { build, buildWasmSandbox } from "../lib/build.ts";
import { Failure, step } from "../lib/command.ts";
import type { Vars } from "../lib/input.ts";
import { holdLock } from "../lib/lock.ts";
import { workPath } from "../lib/project.ts";
import { DEFAULT_PORT, readLocal, serveWithOwnAccount, serveWithSandbox } from "./serving.ts";

/** The sandbox's payments and those of a real test account never share a database. */
function dataFolder(hasOwnAccount: boolean, reset: boolean): string {
  if (!holdLock(workPath("dev.lock"))) {
    throw new Failure("`tallyhook dev` is already running in this folder. If it is not, delete .tallyhook/dev.lock.");
  }
  const folder = workPath(hasOwnAccount ? "own-account" : "sandbox");
  if (reset) rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  return folder;
}

/** Accounts never leave their shards, so `--shards` holds until the data is reset. */
function withShardsKept(folder: string, vars: Vars): Vars {
  const file = join(folder, "shard-count");
  if (existsSync(file)) return { ...vars, SHARD_COUNT: readFileSync(file, "utf8") };
  if (vars.SHARD_COUNT) writeFileSync(file, vars.SHARD_COUNT);
  return vars;
}

export async function dev({ reset = false, ...flags }: DevFlags): Promise<void> {
  const config = readUserConfig();
  const { hasOwnAccount, vars: localVars, options } = await readLocal(flags, DEFAULT_PORT);
  const catalog = hasOwnAccount ? undefined : readCatalog();
  const persist = dataFolder(hasOwnAccount, reset);
  const vars = withShardsKept(persist, { ...sandboxSettings(config), ...localVars });
  await build();
  if (!catalog) return serveWithOwnAccount({ ...options, vars, persist });

  await buildWasmSandbox();
  const journal = join(persist, "journal.ndjson");
  const isResuming = existsSync(journal);
  step(`Starting the sandbox and the Worker, with ${isResuming ? "the data of the last run" : "no data"}`);
  const stack = await startStack({ ...options, vars, persist, journal, wasm: true });
  const { difference, prices, warnings } = await stockSandbox(stack, catalog).catch((error: unknown) => {
    const mayBeOldData = isResuming && error instanceof Failure && !(error instanceof SetupFailure);
    throw mayBeOldData ? new Failure(`${error.message} Or start afresh with --reset.`) : error;
  });
  if (isResuming) {
    showDifference(difference);
    // The queue's messages are not kept, and crons fell due meanwhile. One run of each makes up for both.
    await runEveryCron(stack.worker);
  }
  for (const warning of warnings) console.error(warning);
  showPrices(prices);
  await serveWithSandbox(stack, vars, { account: "you", price: Object.values(prices)[0] ?? "YOUR_PRICE" });
}
