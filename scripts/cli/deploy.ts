// The commands that reach the user's Cloudflare account.
import { Command, Option } from "commander";
import type { Mode } from "../lib/stripe-key.ts";
import { dryRunOption, environmentArgument, MOST_SHARDS, wholeNumber } from "./options.ts";

const LOCATIONS: string[] = ["weur", "eeur", "apac", "oc", "wnam", "enam"];

export interface DeployFlags {
  dryRun: boolean;
  url?: string;
  location?: string;
  keys?: string;
  shards?: boolean;
  shardCount?: number;
}

export function deployCommand(): Command {
  return new Command("deploy")
    .description("Set up or upgrade Tallyhook on your Cloudflare account")
    .addArgument(environmentArgument())
    .addOption(dryRunOption("Say what would be done. Needs no account"))
    .option("--url <url>", "The Worker's public address, if not its custom domain or the one on workers.dev")
    .addOption(new Option("--location <hint>", "Where to create the database and the shards").choices(LOCATIONS))
    .option("--shards", "Keep the accounts in Durable Objects. Needs --location, and cannot be undone")
    .option("--shard-count <number>", "How many. It can never change (default: 64)", wholeNumber(1, MOST_SHARDS))
    .option("--keys <file>", "Where generated keys are kept (default: .secrets.test or .secrets.live)")
    .addHelpText("after", "\nGive STRIPE_SECRET_KEY or POLAR_ACCESS_TOKEN in the environment, or when asked.")
    .action(async (mode: Mode, flags: DeployFlags) => (await import("../deploy/deploy.ts")).deploy(mode, flags));
}

export function wranglerCommand(): Command {
  return new Command("wrangler")
    .description("Run Wrangler on Tallyhook's Worker, as in: wrangler tail --env live")
    .argument("<arguments...>", "What Wrangler gets")
    .passThroughOptions()
    .action(async (args: string[]) => {
      const { Wrangler } = await import("../deploy/wrangler.ts");
      process.exitCode = (await Wrangler.open()).spawn(args, { stdio: "inherit" }).status ?? 1;
    });
}
