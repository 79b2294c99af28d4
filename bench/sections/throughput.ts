// Many callers spending from one account.
import type { Arena } from "../lib/arena.ts";
import { type Call, get, inFlight, type Side, times } from "../lib/client.ts";
import { BUSY, manySpends, openBusyAccount, spend } from "../lib/operations.ts";
import { figure, median, ratio, spread, table, type Verdict } from "../lib/report.ts";
import type { Size } from "../lib/section.ts";
import { rotated } from "../lib/turns.ts";

const CALLERS = 50;
const WARMING_ROUNDS = 3;
const BATCH = 100;
const BATCHES = 20;
const BATCHING_CALLERS = 5;

/** One way of spending, on one Worker. */
class Load {
  readonly rates: number[] = [];
  spent = 0;
  errors = 0;
  readonly name: string;
  readonly side: Side;
  readonly #perCall: number;

  constructor(name: string, side: Side, perCall: 1 | typeof BATCH) {
    this.name = name;
    this.side = side;
    this.#perCall = perCall;
  }

  async run(singles: number, isMeasured: boolean): Promise<void> {
    const isBatched = this.#perCall > 1;
    const calls: Call[] = isBatched ? times(BATCHES, () => manySpends(BATCH)) : times(singles, () => spend());
    const started = performance.now();
    const replies = await inFlight(isBatched ? BATCHING_CALLERS : CALLERS, calls, (call) => this.side.send(call));
    if (isMeasured) this.rates.push((calls.length * this.#perCall * 1000) / (performance.now() - started));
    this.spent += calls.length * this.#perCall;
    this.errors += replies.filter(({ status }) => status !== 200).length;
  }
}

async function available(side: Side): Promise<number> {
  return (await side.json<{ credits: { available: number } }>(get(BUSY))).credits.available;
}

export async function throughput(arena: Arena, size: Size): Promise<Verdict[]> {
  const [{ tallyhook, baseline, floor }, sharded] = [
    await arena.trio(),
    await arena.alone({ vars: { SHARD_COUNT: "8" } }),
  ];
  await openBusyAccount(arena);
  const before = await available(tallyhook);
  const goals: [Load, number][] = [
    [new Load("one D1", tallyhook, 1), 1],
    [new Load(`one D1, in batches of ${BATCH}`, tallyhook, BATCH), 5],
    [new Load("shards", sharded, 1), 1],
    [new Load(`shards, in batches of ${BATCH}`, sharded, BATCH), 5],
  ];
  const theirs = new Load("baseline", baseline, 1);
  const loads = [...goals.map(([load]) => load), theirs, new Load("floor", floor, 1)];
  for (let round = 0; round < WARMING_ROUNDS + size(15, 6); round++) {
    for (const load of rotated(loads, round)) await load.run(size(500, 250), round >= WARMING_ROUNDS);
  }
  table(
    `Spends a second on one account, ${CALLERS} callers or ${BATCHING_CALLERS} with batches, no delay`,
    ["", "Median", "Interquartile range", "Errors"],
    loads.map(({ name, rates, errors }) => [name, figure(median(rates)), figure(spread(rates)), errors]),
  );
  const verdicts: Verdict[] = [];
  for (const [{ name, side, rates, errors }, factor] of goals) {
    const spent = loads.filter((load) => load.side === side).reduce((sum, load) => sum + load.spent, 0);
    const [ours, isExact] = [median(rates), before - (await available(side)) === spent];
    verdicts.push({
      measure: `No delay: spends a second on one account, ${name}`,
      target: `at least ${factor}× the baseline's ${figure(median(theirs.rates))} single ones, with no errors`,
      result: `${figure(ours)}, ${ratio(ours, median(theirs.rates))}; ${errors} errors${isExact ? "" : "; a wrong balance"}`,
      met: ours >= factor * median(theirs.rates) && errors === 0 && isExact,
    });
  }
  return verdicts;
}
