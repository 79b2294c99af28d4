import { Command } from "commander";
import { CATALOG_FILE } from "../lib/project.ts";
import type { Mode } from "../lib/stripe-key.ts";
import { dryRunOption, environmentArgument, type ProviderName, providerOption } from "./options.ts";

const DETAILS = `
It shows the difference first. It deletes no product or price, and never changes an amount.
Give STRIPE_SECRET_KEY or POLAR_ACCESS_TOKEN in the environment, or when asked.`;

export interface PushFlags {
  dryRun: boolean;
  yes?: boolean;
  file?: string;
  provider?: ProviderName;
}

export function catalogCommand(): Command {
  const push = new Command("push")
    .description("Create or update the catalogue's products and prices at the provider")
    .addArgument(environmentArgument())
    .addOption(dryRunOption("Only show the difference"))
    .option("-y, --yes", "Make the changes without asking")
    .option("--file <file>", `The catalogue (default: ${CATALOG_FILE})`)
    .addOption(providerOption("Push to this provider in place of the file's"))
    .addHelpText("after", DETAILS)
    .action(async (mode: Mode, flags: PushFlags) => (await import("../catalog/push.ts")).push(mode, flags));
  return new Command("catalog").description("Push your products and prices to Stripe or Polar").addCommand(push);
}
