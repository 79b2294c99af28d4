// What a subscriber's month adds to the bill: a renewal with all its events, spends, and the daily jobs.
import { PRO } from "../../scripts/story/catalog.ts";
import { type Arena, buy } from "../lib/arena.ts";
import { inFlight, post, times } from "../lib/client.ts";
import { openBusyAccount, spend } from "../lib/operations.ts";
import { figure, table, type Verdict } from "../lib/report.ts";
import type { Size } from "../lib/section.ts";
import { databaseBytes } from "../lib/seed.ts";

export async function month(arena: Arena, size: Size): Promise<Verdict[]> {
  const [side, sharded] = [await arena.alone(), await arena.alone({ vars: { SHARD_COUNT: "8" } })];
  const [subscribers, spends] = [size(200, 20), size(2000, 200)];
  const rows: string[][] = [];
  const kept = async (): Promise<number> => {
    const [payloads] = await side.sql<{ bytes: number }>("SELECT total(length(payload)) AS bytes FROM events");
    return payloads?.bytes ?? 0;
  };
  async function measure(name: string, count: number, work: () => Promise<unknown>): Promise<void> {
    const [bytes, payloads] = [await databaseBytes(side), await kept()];
    const directoryBytes = await databaseBytes(sharded);
    const usage = await side.usage(work);
    const grown = [(await databaseBytes(side)) - bytes, (await kept()) - payloads];
    const directoryGrown = (await databaseBytes(sharded)) - directoryBytes;
    const totals = [usage.invocations, usage.rows_read, usage.rows_written, ...grown, directoryGrown];
    rows.push([name, ...totals.map((total) => figure(total / count, 1))]);
  }

  await measure("A new subscription", subscribers, () =>
    arena.hear(...times(subscribers, (n) => buy(PRO, `user_${n}`))),
  );
  await measure("A renewal", subscribers, async () => arena.deliver(await arena.renew(1)));
  await openBusyAccount(arena);
  const calls = times(spends, () => spend());
  await measure("A spend", spends, () =>
    inFlight(10, calls, (call) => Promise.all(arena.sides.map((each) => each.ok(call)))),
  );
  await measure("A reconciliation, for each of those subscribers", subscribers, async () => {
    for (const each of arena.sides) {
      await each.ok(post("/v1/admin/reconciliations", { repair: true }));
      await each.ok(post("/__dev/idle"));
    }
  });
  table(
    "What each adds, with all its events",
    ["", "Invocations", "Rows read", "Rows written", "Bytes", "Of them payloads", "Bytes in D1, with shards"],
    rows,
  );
  return [];
}
