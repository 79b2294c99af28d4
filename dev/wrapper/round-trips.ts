import { realNow } from "./clock.ts";
import type { Meter } from "./counts.ts";
import { fateOfNextBatch, faults } from "./faults.ts";

/** By database, when it will have finished the batches that are waiting for it. */
const busyUntil: Map<string, number> = new Map();

function connectionLost(): Error {
  return new Error("D1_ERROR: Network connection lost.", { cause: new Error("Network connection lost.") });
}

/** In milliseconds. */
function timeInQueue(database: string): number {
  if (!faults.commit_ms) return 0;
  const done = Math.max(realNow(), busyUntil.get(database) ?? 0) + faults.commit_ms;
  busyUntil.set(database, done);
  return done - realNow();
}

/** Sends one batch to D1 or to a shard: counted, delayed and broken on demand. */
export async function roundTrip<T>(database: string, meter: Meter, commit: () => Promise<T>): Promise<T> {
  const fate = fateOfNextBatch();
  meter.add("round_trips");
  const delay = (faults.d1_delay_ms ?? 0) + timeInQueue(database);
  if (delay) await scheduler.wait(delay);
  if (fate === "before" || faults.down?.includes(database)) throw connectionLost();
  const answer = await commit();
  if (fate === "after") throw connectionLost();
  return answer;
}
