// Many callers spending from one account.
import type { Arena, Trio } from "../lib/arena.ts";
import { get, inFlight, times } from "../lib/client.ts";
import { BUSY, manySpends, openBusyAccount, spend } from "../lib/operations.ts";
import { figure, median, ratio, spread, table, type Verdict } from "../lib/report.ts";
import type { Size } from "../lib/section.ts";
import { rotated } from "../lib/turns.ts";

const CALLERS = 50;
const WARMING_ROUNDS = 3;
const BATCH = 100;
const BATCHES = 20;
const BATCHING_CALLERS = 5;

export async function throughput(arena: Arena, size: Size): Promise<Verdict[]> {
  const sides = await arena.trio();
  await openBusyAccount(arena);
  const available = async (): Promise<number> =>
    (await sides.tallyhook.json<{ credits: { available: number } }>(get(BUSY))).credits.available;
  const [before, rounds, spends] = [await available(), WARMING_ROUNDS + size(15, 6), size(500, 250)];
  const rates: Trio<number[]> = { tallyhook: [], baseline: [], floor: [] };
  const errors: Trio<number> = { tallyhook: 0, baseline: 0, floor: 0 };
  const batched: number[] = [];
  const names = Object.keys(sides) as (keyof typeof sides)[];
  for (let round = 0; round < rounds; round++) {
    for (const name of rotated(names, round)) {
      const [calls, started] = [times(spends, () => spend()), performance.now()];
      const replies = await inFlight(CALLERS, calls, (call) => sides[name].send(call));
      if (round >= WARMING_ROUNDS) rates[name].push((spends * 1000) / (performance.now() - started));
      errors[name] += replies.filter(({ status }) => status !== 200).length;
    }
    const [batches, started] = [times(BATCHES, () => manySpends(BATCH)), performance.now()];
    await inFlight(BATCHING_CALLERS, batches, (call) => sides.tallyhook.ok(call));
    if (round >= WARMING_ROUNDS) batched.push((BATCHES * BATCH * 1000) / (performance.now() - started));
  }
  table(
    `Spends a second on one account, ${CALLERS} callers, no delay`,
    ["", "Median", "Interquartile range", "Errors"],
    names.map((name) => [name, figure(median(rates[name])), figure(spread(rates[name])), errors[name]]),
  );
  const [ours, theirs] = [median(rates.tallyhook), median(rates.baseline)];
  const exact = before - (await available()) === rounds * (spends + BATCHES * BATCH);
  return [
    {
      measure: `No delay: spends a second on one account, ${CALLERS} callers`,
      target: `at least the baseline's ${figure(theirs)}, with no errors`,
      result: `${figure(ours)}, ${ratio(ours, theirs)}; ${errors.tallyhook} errors${exact ? "" : "; a wrong balance"}`,
      met: ours >= theirs && errors.tallyhook === 0 && exact,
    },
    {
      measure: `No delay: spends a second in batches of ${BATCH}, ${BATCHING_CALLERS} callers`,
      target: `5 times the baseline's single ones`,
      result: `${figure(median(batched))}, ${ratio(median(batched), theirs)}`,
      met: median(batched) >= 5 * theirs && exact,
    },
  ];
}
