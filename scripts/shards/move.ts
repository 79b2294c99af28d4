// tallyhook shards status, and tallyhook shards move.
import type { TargetFlags } from "../cli/options.ts";
import { Failure, step } from "../lib/command.ts";
import { withProgress } from "../lib/progress.ts";
import { withAdmin } from "./connection.ts";

export function showStatus(flags: TargetFlags): Promise<void> {
  return withAdmin(flags, async (admin) => {
    const { move, shards } = await admin.getShards();
    for (const { shard, bytes, problem } of shards) {
      console.log(`Shard ${shard}: ${problem ?? `${((bytes ?? 0) / 1e6).toFixed(1)} MB`}`);
    }
    console.log(move.done ? "Every account lives in a shard." : `Accounts still in D1: ${move.accounts_left}.`);
    if (shards.some(({ problem }) => problem)) throw new Failure("Not every shard can be used.");
  });
}

/** The Worker remembers how far the move has got, so the same command resumes it from any machine. */
export function move(flags: TargetFlags): Promise<void> {
  return withAdmin(flags, async (admin) => {
    let progress = (await admin.getShards()).move;
    if (!progress.done) step(`Moving ${progress.accounts_left} accounts. You can stop with Ctrl-C, and run this again`);
    // The last step may have no account in it, and must be taken all the same.
    await withProgress(progress.done ? 0 : Math.max(progress.accounts_left, 1), async (advance) => {
      while (!progress.done) {
        const { accounts_moved: before } = progress;
        progress = await admin.moveToShards();
        advance(progress.accounts_moved - before);
      }
    });
    console.log(`Every account lives in a shard. Accounts moved from D1: ${progress.accounts_moved}.`);
  });
}
