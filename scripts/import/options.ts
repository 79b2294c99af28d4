// The command line.
import type { ImportFlags } from "../cli/import.ts";
import { Failure } from "../lib/command.ts";
import { reportPath, userPath } from "../lib/project.ts";
import { chooseTarget, type Target } from "../lib/target.ts";
import type { Mark } from "./amounts.ts";
import { readTime } from "./cells.ts";
import { Refusal } from "./problems.ts";

export interface Options {
  file: string;
  dryRun: boolean;
  asOf: string | undefined;
  decimalMark: Mark | undefined;
  rate: number | undefined;
  report: string | undefined;
  target: Target;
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
