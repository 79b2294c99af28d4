// The arguments and options that several commands share.
import { Argument, InvalidArgumentError, Option } from "commander";

export const MODES = ["test", "live"] as const;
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
