// Rows are what D1 bills for, and they are exact. After changing a figure here, run `npm run bench -- costs`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Arena } from "../../bench/lib/arena.ts";
import { operations } from "../../bench/lib/operations.ts";
import { everyRoute, populate } from "../../bench/lib/routes.ts";

/** Round trips, rows read and rows written, indexes included. */
const PINNED = {
  "admin events": [1, 113, 0],
  "admin events?status=done": [1, 113, 0],
  "admin events?status=failed": [1, 1, 0],
  "admin events?status=pending": [1, 2, 0],
  "admin events?type=invoice.paid": [2, 117, 0],
  "admin events?provider=polar": [1, 1, 0],
  "admin events?account_id=busy": [1, 4, 0],
  "admin events?object=sub_none": [1, 1, 0],
  "admin events?until=2026-12-01T00:00:00Z": [1, 113, 0],
  "admin alerts": [3, 42, 0],
  "admin reconciliations": [1, 1, 0],
  "admin search?q=seed@example.com": [2, 50, 0],
  "admin accounts/busy": [3, 106, 0],
  read: [1, 13, 0],
  "read, a different account each time": [1, 12, 0],
  spend: [1, 48, 3],
  "spend, a different account each time": [1, 46, 4],
  "100 spends at once": [1, 4800, 300],
  refund: [1, 161, 5],
  capture: [1, 113, 6],
  release: [1, 97, 5],
  hold: [1, 60, 5],
  "read a hold": [1, 14, 0],
  grant: [1, 43, 6],
  revoke: [1, 68, 6],
  "give a pass": [3, 84, 10],
  checkout: [5, 60, 8],
  "read a checkout": [5, 111, 0],
  portal: [1, 84, 0],
  plans: [0, 0, 0],
  delete: [10, 339, 6],
  "webhook: Stripe subscription": [2, 92, 26],
  "webhook: duplicate": [1, 87, 0],
  "webhook: Stripe pack": [2, 93, 25],
  "webhook: Stripe refund": [2, 107, 18],
  "webhook: Stripe change": [2, 81, 10],
  "webhook: Stripe renewal": [2, 127, 21],
  "webhook: Polar subscription": [2, 95, 29],
  "webhook: Polar pack": [2, 93, 24],
};

/** No job has added the seeded events to the totals, so it counts them itself. `reports.test.mjs` has it after the job. */
const STATS = { small: [1, 654, 0], large: [1, 6291, 0] };
/** It looks for the entry that would fill the archive's first file, which only a long ledger has. */
const LEDGER = { small: [1, 55, 0], large: [1, 56, 0] };
const BY_SIZE = { "admin stats": STATS, ledger: LEDGER, "ledger, an old page": LEDGER };

test("every route costs what it did, whatever the size of the database", async (t) => {
  const arena = await Arena.open();
  t.after(() => arena.close());
  const [small, large] = [await arena.alone(), await arena.alone()];
  await populate(
    arena,
    new Map([
      [small, 200],
      [large, 2000],
    ]),
  );

  for await (const [name, route] of everyRoute(arena, 2)) {
    const cost = async (side) => {
      await side.ok(await route(side, 0));
      const { round_trips, rows_read, rows_written } = await side.cost(await route(side, 1));
      return [round_trips, rows_read, rows_written];
    };
    const costs = { small: await cost(small), large: await cost(large) };
    const expected = BY_SIZE[name] ?? { small: PINNED[name], large: PINNED[name] };
    await t.test(name, () => assert.deepEqual(costs, expected));
  }
});

// The renewal that is pinned above follows a change of plan, and writes fewer rows than this one.
test("the renewal of an unchanged plan takes 2 round trips and writes 24 rows", async (t) => {
  const arena = await Arena.open();
  t.after(() => arena.close());
  const worker = await arena.alone();
  const { renewal } = await operations(arena, 1, 1);
  const { round_trips, rows_written } = await worker.cost((await renewal()).at(-1));
  assert.deepEqual({ round_trips, rows_written }, { round_trips: 2, rows_written: 24 });
});
