// The local shards. The Worker gets them as `SHARDS` only while `SHARD_COUNT` is set.
import type { Answer, Shard } from "../../shard/shard.ts";
import type { Meter } from "./counts.ts";
import { roundTrip } from "./round-trips.ts";

export type Shards = DurableObjectNamespace<Shard>;

/** The shards that this isolate has reached since they were last emptied. */
const used: Set<string> = new Set();

async function send(
  shards: Shards,
  name: string,
  batch: Parameters<Shard["batch"]>,
  options?: DurableObjectNamespaceGetDurableObjectOptions,
): Promise<string> {
  used.add(name);
  return await shards.getByName(name, options).batch(...batch);
}

/** The shards as one invocation sees them. */
export function watchedShards(shards: Shards, meter: Meter): object {
  const getByName = (name: string, options?: DurableObjectNamespaceGetDurableObjectOptions): object => ({
    batch: (...batch: Parameters<Shard["batch"]>): Promise<string> => {
      meter.add("shard_calls");
      return roundTrip(name, meter, async () => {
        const answer = await send(shards, name, batch, options);
        const { rows_read, rows_written }: Answer = JSON.parse(answer);
        meter.add("rows_read", rows_read);
        meter.add("rows_written", rows_written);
        return answer;
      });
    },
  });
  return { getByName };
}

/** Runs a test's own statement, and gives its rows. */
export async function queryShard(
  shards: Shards,
  name: string,
  sql: string,
  params: unknown[] = [],
): Promise<unknown[]> {
  const answer: Answer = JSON.parse(await send(shards, name, [0, [sql], JSON.stringify([[0, params]])]));
  return answer.rows[0] ?? [];
}

export async function emptyShards(shards: Shards): Promise<void> {
  const ours =
    "SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'shard_migrations' AND name NOT GLOB '_*'";
  for (const name of [...used]) {
    const tables = (await queryShard(shards, name, ours)) as { name: string }[];
    await queryShard(shards, name, tables.map((table) => `DELETE FROM ${table.name}`).join(";"));
  }
  used.clear();
}
