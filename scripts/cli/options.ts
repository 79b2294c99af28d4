// The arguments and options that several commands share.
import { Argument, type Command, InvalidArgumentError, Option } from "commander";
import type { Mode } from "../lib/stripe-key.ts";

export const MODES = ["test", "live"] as const;
export const MOST_SHARDS = 256;
export const PROVIDERS = ["stripe", "polar"] as const;
export type ProviderName = (typeof PROVIDERS)[number];

export function environmentArgument(): Argument {
  return new Argument("[environment]", "Test mode, or real money").choices(MODES).default("test");
}

export function providerOption(description: string): Option {
  return new Option("--provider <name>", description).choices(PROVIDERS);
}

/** Without `--` before it, npm keeps the flag for itself and leaves only a variable as its trace. */
export function dryRunOption(description: string): Option {
  return new Option("--dry-run", description).default(process.env.npm_config_dry_run === "true", "no");
}

export function positiveNumber(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError("It must be a number above 0.");
  return Number(text);
}

export interface TargetFlags {
  env?: Mode;
  url?: string;
}

/** For a command that speaks to a deployed Worker. */
export function addTargetOptions(command: Command): Command {
  return command
    .addOption(new Option("--env <name>", "The Worker that you deployed, test by default").choices(MODES))
    .option("--url <url>", "Another Worker, whose key is ADMIN_KEY in the environment (default: TALLYHOOK_URL)");
}

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text: string): number => {
    if (!/^\d+$/.test(text.trim()) || Number(text) < least || Number(text) > most) {
      throw new InvalidArgumentError(`It must be from ${least} to ${most}.`);
    }
    return Number(text);
  };
}
