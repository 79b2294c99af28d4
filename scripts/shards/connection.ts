import { TallyhookAdmin } from "../../client/src/admin.ts";
import { TallyhookError } from "../../client/src/errors.ts";
import type { TargetFlags } from "../cli/options.ts";
import { Failure } from "../lib/command.ts";
import { chooseTarget } from "../lib/target.ts";

/** With the client's pauses, this waits out about half a minute of refusals. */
const RETRIES = 8;
/** One request of a move can copy 200,000 entries. */
const TIMEOUT_MS = 120_000;

function explain({ code, message }: TallyhookError): string {
  if (code === "unauthorized") return "The Worker does not accept this ADMIN_KEY.";
  if (message.includes("SHARDS is not bound")) return "It has no shards. Deploy it or start it with --shards.";
  return message;
}

/** Runs `work` against the deployed Worker, and turns a refusal into one line. */
export async function withAdmin(flags: TargetFlags, work: (admin: TallyhookAdmin) => Promise<void>): Promise<void> {
  const { url, key } = chooseTarget(flags.env, flags.url);
  // The retries are for a Worker that is busy. A wrong address should not take as long.
  await fetch(`${url}/health`).catch(() => Promise.reject(new Failure(`Nothing answers at ${url}.`)));
  try {
    await work(new TallyhookAdmin({ url, adminKey: key, retries: RETRIES, timeout: TIMEOUT_MS }));
  } catch (error) {
    throw error instanceof TallyhookError ? new Failure(`${url}: ${explain(error)}`) : error;
  }
}
