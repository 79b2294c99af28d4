// The commands that need no account anywhere.
import { Command, InvalidArgumentError } from "commander";
import { CATALOG_FILE, CONFIG_FILE, VARS_FILE } from "../lib/project.ts";
import { providerOption } from "./options.ts";

export interface LocalFlags {
  port?: number;
  vars?: string;
  log?: boolean;
}

export interface DemoFlags extends LocalFlags {
  once?: boolean;
}

export interface DevFlags extends LocalFlags {
  reset?: boolean;
}

/** The last port is left for the sandbox. */
function port(text: string): number {
  if (!/^\d+$/.test(text.trim()) || Number(text) > 65_534)
    throw new InvalidArgumentError("It must be from 0 to 65534.");
  return Number(text);
}

function localCommand(name: string): Command {
  return new Command(name)
    .option(
      "--port <number>",
      "The Worker's port. The sandbox takes the next, and 0 picks free ones (default: 8787)",
      port,
    )
    .option("--vars <file>", `Local settings and test keys (default: ${VARS_FILE})`)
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
