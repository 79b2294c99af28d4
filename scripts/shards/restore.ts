// tallyhook shards restore, and tallyhook shards reindex.
import type { TallyhookAdmin } from "../../client/src/admin.ts";
import type { RestoreRequest } from "../../client/src/schema.ts";
import type { TargetFlags } from "../cli/options.ts";
import type { RestoreFlags } from "../cli/shards.ts";
import { Failure, step } from "../lib/command.ts";
import { withProgress } from "../lib/progress.ts";
import { userPath } from "../lib/project.ts";
import { askYesOrNo } from "../lib/prompts.ts";
import { withAdmin } from "./connection.ts";
import { readShards } from "./export.ts";
import { inspect, type Page, pagesOf } from "./file.ts";

/** The other tables' rows would only be sent for nothing. */
const WITHOUT_STUBS: string[] = ["ledger", "holds", "grants", "usage_totals"];
/** A page of the export can be larger than the Worker takes in one request, if its entries have much metadata. */
const ROWS_IN_A_REQUEST = 400;

async function sendPage(
  admin: TallyhookAdmin,
  kind: RestoreRequest["step"],
  { shard, table, rows }: Page,
): Promise<void> {
  for (let first = 0; first < rows.length; first += ROWS_IN_A_REQUEST) {
    await admin.restoreShard({ step: kind, shard, table, rows: rows.slice(first, first + ROWS_IN_A_REQUEST) });
  }
}

async function untilDone(admin: TallyhookAdmin, request: RestoreRequest): Promise<void> {
  while (!(await admin.restoreShard(request)).done);
}

async function confirm(question: string, { yes }: RestoreFlags): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY) throw new Failure("Nothing was changed. Run this again with --yes to restore.");
  if (!(await askYesOrNo(question))) throw new Failure("Nothing was changed.");
}

export async function restore(name: string, flags: RestoreFlags): Promise<void> {
  const path = userPath(name);
  const exported = await inspect(path);
  const all = [...exported.handovers.keys()];
  const shards = all.filter((shard) => shard === (flags.shard ?? shard));
  if (shards.length === 0) throw new Failure(`The export has the shards 0 to ${all.length - 1}.`);
  const total = shards.reduce((sum, shard) => sum + (exported.rows[shard] ?? 0), 0);
  const counted = (shard: number): { shard: number; handovers?: number } => ({
    shard,
    handovers: exported.handovers[shard],
  });
  // When all shards go back together, it does not matter what has been handed over between them.
  const alone = (shard: number): { shard: number } => (shards.length < all.length ? counted(shard) : { shard });

  await withAdmin(flags, async (admin) => {
    const sendPages = (kind: "check" | "write"): Promise<void> =>
      withProgress(total, async (advance) => {
        for await (const page of pagesOf(path)) {
          if (!shards.includes(page.shard)) continue;
          await sendPage(admin, kind, page);
          advance(page.rows.length);
        }
      });

    const count = (await admin.getShards()).shards.length;
    if (count !== all.length) throw new Failure(`The export has ${all.length} shards, and the Worker has ${count}.`);
    step(`Checking the export of ${exported.exported_at}`);
    for (const shard of shards) await admin.restoreShard({ step: "check", ...alone(shard) });
    await sendPages("check");
    await confirm(
      `Every spend and grant since then will be lost in ${shards.length} of ${count} shards. Restore?`,
      flags,
    );

    step("Restoring. The shards answer 503 until it is done. If it stops, run the same command again");
    for (const shard of shards) await untilDone(admin, { step: "clear", ...alone(shard) });
    await sendPages("write");
    for (const shard of shards) await untilDone(admin, { step: "open", ...counted(shard) });
    console.log(`Restored ${total} rows. Do not restore again: the shards are in use.`);
    const { id } = await admin.startReconciliation({ repair: true }).catch(() => {
      throw new Failure(
        "Start a reconciliation with repair in the console, to bring back the payments since the export.",
      );
    });
    console.log(`Reconciliation ${id} is bringing back the payments since the export.`);
  });
}

export function reindex(flags: TargetFlags): Promise<void> {
  return withAdmin(flags, async (admin) => {
    step("Reading the shards. Each answers 503 while it is read");
    await readShards(admin, async ({ pages }) => {
      for (const page of pages.filter(({ table }) => !WITHOUT_STUBS.includes(table))) {
        await sendPage(admin, "index", page);
      }
    });
    console.log("D1 knows every subscription, payment and checkout in the shards.");
  });
}
