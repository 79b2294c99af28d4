import { Command } from "commander";
import { addTargetOptions, MOST_SHARDS, type TargetFlags, wholeNumber } from "./options.ts";

export interface RestoreFlags extends TargetFlags {
  shard?: number;
  yes?: boolean;
}

function subcommand(name: string, description: string): Command {
  return addTargetOptions(new Command(name).description(description));
}

export function shardsCommand(): Command {
  const status = subcommand("status", "Show each shard's size, and how far the move has got").action(
    async (flags: TargetFlags) => (await import("../shards/move.ts")).showStatus(flags),
  );
  const move = subcommand(
    "move",
    "Move the accounts from D1 to their shards while the app runs. Safe to repeat",
  ).action(async (flags: TargetFlags) => (await import("../shards/move.ts")).move(flags));
  const save = subcommand("export", "Write every shard to a file. Each shard answers 503 while it is read")
    .argument("<FILE.ndjson>")
    .action(async (path: string, flags: TargetFlags) =>
      (await import("../shards/export.ts")).exportShards(path, flags),
    );
  const restore = subcommand("restore", "Replace what the shards hold with an export")
    .argument("<FILE.ndjson>")
    .option("--shard <number>", "Restore only this shard", wholeNumber(0, MOST_SHARDS - 1))
    .option("-y, --yes", "Restore without asking")
    .action(async (path: string, flags: RestoreFlags) => (await import("../shards/restore.ts")).restore(path, flags));
  const reindex = subcommand("reindex", "Tell a restored D1 which account has each subscription and payment").action(
    async (flags: TargetFlags) => (await import("../shards/restore.ts")).reindex(flags),
  );
  const shards = new Command("shards").description("Move to shards, and back them up. See docs/shards.md");
  for (const command of [status, move, save, restore, reindex]) shards.addCommand(command);
  return shards;
}
