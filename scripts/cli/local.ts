// The commands that need no account anywhere.
import { Command } from "commander";
import { CATALOG_FILE, CONFIG_FILE, VARS_FILE } from "../lib/project.ts";
import { providerOption, wholeNumber } from "./options.ts";

export interface LocalFlags {
  port?: number;
  vars?: string;
  log?: boolean;
  shards?: boolean;
}

export interface DemoFlags extends LocalFlags {
  once?: boolean;
}

export interface DevFlags extends LocalFlags {
  reset?: boolean;
}

/** The last port is left for the sandbox. */
const LAST_PORT = 65_534;

function localCommand(name: string): Command {
  return new Command(name)
    .option(
      "--port <number>",
      "The Worker's port. The sandbox takes the next, and 0 picks free ones (default: 8787)",
      wholeNumber(0, LAST_PORT),
    )
    .option("--vars <file>", `Local settings and test keys (default: ${VARS_FILE})`)
    .option("--shards", "Keep the accounts in 8 Durable Objects, and not in D1")
    .option("--log", "Also print the Worker's log");
}

export function demoCommand(): Command {
  return localCommand("demo")
    .description("Play six weeks of a small shop against a local Stripe and Polar")
    .option("--once", "Exit after the story, with status 1 if anything came out wrong")
    .action(async (flags: DemoFlags) => (await import("../local/demo.ts")).demo(flags));
}

export function initCommand(): Command {
  return new Command("init")
    .description(`Write ${CONFIG_FILE} and a sample ${CATALOG_FILE}`)
    .addOption(providerOption("Where you sell").default("stripe"))
    .action(async (flags: { provider: string }) => (await import("../config/init.ts")).init(flags));
}

export function devCommand(): Command {
  return localCommand("dev")
    .description("Run the Worker, console and sandbox with your catalogue, and keep the data")
    .option("--reset", "Clear the local data first")
    .action(async (flags: DevFlags) => (await import("../local/dev.ts")).dev(flags));
}
