// Every command of `tallyhook`. Each loads its code only when it runs, so that help and mistakes are answered at once.
import { Command } from "commander";
import { version } from "../lib/project.ts";
import { catalogCommand } from "./catalog.ts";
import { deployCommand, wranglerCommand } from "./deploy.ts";
import { importCommand } from "./import.ts";
import { demoCommand, devCommand, initCommand } from "./local.ts";
import { runCommand } from "./run.ts";
import { shardsCommand } from "./shards.ts";
import { verifyCommand } from "./verify.ts";

const COMMANDS: (() => Command)[] = [
  demoCommand,
  initCommand,
  devCommand,
  catalogCommand,
  verifyCommand,
  deployCommand,
  importCommand,
  shardsCommand,
  wranglerCommand,
];

export function runProgram(): Promise<void> {
  const program = new Command("tallyhook")
    .description("Turns Stripe and Polar payments into plans and credits, on a Cloudflare Worker and D1.")
    .version(version)
    .enablePositionalOptions();
  for (const command of COMMANDS) program.addCommand(command());
  return runCommand(program);
}
