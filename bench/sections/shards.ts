// What shards add to throughput where a database is the limit, and how long a move and an export take.
import type { Arena } from "../lib/arena.ts";
import { type Call, inFlight, post, type Side, times } from "../lib/client.ts";
import { spend } from "../lib/operations.ts";
import { figure, median, ratio, table, type Verdict } from "../lib/report.ts";
import type { Size } from "../lib/section.ts";

const SHARDS = 8;
/** This is a model. Local databases commit far sooner, and all share two cores with the Worker. */
const COMMIT_MS = 20;
const CALLERS = 200;
const ACCOUNTS = 2000;

function anyAccount(index: number): string {
  return `/v1/accounts/user_${index % ACCOUNTS}`;
}

async function seconds(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

async function rate(side: Side, count: number): Promise<number> {
  const calls = times(count, (index) => spend(anyAccount(index)));
  await side.faults({ commit_ms: COMMIT_MS });
  const taken = await seconds(() => inFlight(CALLERS, calls, (call) => side.ok(call)));
  await side.faults({});
  return count / taken;
}

async function moveAll(side: Side): Promise<void> {
  while (!(await side.json<{ done: boolean }>(post("/v1/admin/shards/move"))).done);
}

/** Gives the number of rows. */
async function exportAll(side: Side): Promise<number> {
  let [rows, cursor]: [number, string | null] = [0, null];
  do {
    const call: Call = post("/v1/admin/shards/export", { cursor });
    const reply = await side.json<{ pages: { rows: unknown[] }[]; next_cursor: string | null }>(call);
    rows += reply.pages.reduce((sum, page) => sum + page.rows.length, 0);
    cursor = reply.next_cursor;
  } while (cursor);
  return rows;
}

export async function shards(arena: Arena, size: Size): Promise<Verdict[]> {
  const [single, sharded] = [await arena.alone(), await arena.alone()];
  const grants = times(ACCOUNTS, (index) => post(`${anyAccount(index)}/grants`, { amount: 1000 }));
  for (const side of [single, sharded]) await inFlight(20, grants, (call) => side.ok(call));
  await sharded.settings({ SHARD_COUNT: String(SHARDS) });
  await sharded.control("restart", {});
  const moving = await seconds(() => moveAll(sharded));

  const rates: [number[], number[]] = [[], []];
  for (let round = 0; round < size(3, 1); round++) {
    rates[0].push(await rate(single, 250));
    rates[1].push(await rate(sharded, ACCOUNTS));
  }
  let rows = 0;
  const exporting = await seconds(async () => (rows = await exportAll(sharded)));
  table(
    `${SHARDS} shards`,
    ["", "Seconds"],
    [
      [`Moving ${figure(ACCOUNTS)} small accounts`, figure(moving, 1)],
      [`Exporting ${figure(rows)} rows`, figure(exporting, 1)],
    ],
  );
  const [one, many] = rates.map(median) as [number, number];
  return [
    {
      measure: `Spends a second with ${SHARDS} shards, where each database commits one batch in ${COMMIT_MS} ms (a model)`,
      target: `6 times one D1's ${figure(one)}`,
      result: `${figure(many)}, ${ratio(many, one)}`,
      met: many >= 6 * one,
    },
  ];
}
