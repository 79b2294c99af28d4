// The command line, and which Worker it names.
import { join } from "node:path";
import type { ImportFlags } from "../cli/import.ts";
import { Failure } from "../lib/command.ts";
import { readEnvironment, readVarsFile } from "../lib/input.ts";
import { project, reportPath, userPath } from "../lib/project.ts";
import type { Mark } from "./amounts.ts";
import { readTime } from "./cells.ts";
import { Refusal } from "./problems.ts";

export interface Target {
  url: string;
  key: string;
}

export interface Options {
  file: string;
  dryRun: boolean;
  asOf: string | undefined;
  decimalMark: Mark | undefined;
  rate: number | undefined;
  report: string | undefined;
  target: Target;
}

function targetOf(url: string, keys: string | undefined): Target {
  const address = URL.parse(url);
  if (!address || !/^https?:$/.test(address.protocol)) throw new Failure("The Worker's URL must start with https://");
  // While a key is being rotated the setting is a list, and any member will do.
  const [key = ""] = keys?.split(",") ?? [];
  // Any other character would make `fetch` throw an error that quotes the key.
  if (!/^[ -~]+$/.test(key)) throw new Failure("Set ADMIN_KEY in the environment to the Worker's admin key.");
  return { url: (address.origin + address.pathname).replace(/\/+$/, ""), key };
}

/** A key from a deployment's file goes only to the address in that file. */
function chooseTarget(env: string | undefined, url: string | undefined): Target {
  if (env && url) throw new Failure("Give --env or --url, not both.");
  const { TALLYHOOK_URL, ADMIN_KEY } = readEnvironment(["TALLYHOOK_URL", "ADMIN_KEY"]);
  const given = env ? undefined : (url ?? TALLYHOOK_URL);
  if (given) return targetOf(given, ADMIN_KEY);

  const name = `.secrets.${env ?? "test"}`;
  const deployed = readVarsFile(join(project, name));
  if (!deployed.TALLYHOOK_URL) {
    throw new Failure(`${name} names no Worker. Deploy one, or give --url and set ADMIN_KEY in the environment.`);
  }
  return targetOf(deployed.TALLYHOOK_URL, deployed.ADMIN_KEY ?? ADMIN_KEY);
}

function timeOption(text: string): string {
  try {
    return readTime(text.trim());
  } catch (error) {
    throw error instanceof Refusal ? new Failure(`--as-of: ${error.message}`) : error;
  }
}

export function readOptions(path: string, { dryRun, asOf, decimalMark, rate, report, env, url }: ImportFlags): Options {
  const file = userPath(path);
  if (report && userPath(report) === file)
    throw new Failure("--report would overwrite the file that is being imported.");
  return {
    file,
    dryRun,
    asOf: asOf === undefined ? undefined : timeOption(asOf),
    decimalMark,
    rate,
    report: report && reportPath(report),
    target: chooseTarget(env, url),
  };
}
