import { AsyncLocalStorage } from "node:async_hooks";
import type { Migration, Settings } from "../controls.ts";
import { Meter } from "./counts.ts";
import { watched } from "./database.ts";
import { faults } from "./faults.ts";
import { signedForRealTime } from "./notifications.ts";
import { jobs } from "./queue.ts";
import { type Shards, watchedShards } from "./shards.ts";

export interface Env {
  DB: D1Database;
  JOBS?: Queue;
  DEV_BUCKET: R2Bucket;
  DEV_SHARDS: Shards;
  DEV_MIGRATIONS: Migration[];
}

export interface Handlers {
  fetch(request: Request): Promise<Response>;
  scheduled(controller: ScheduledController): Promise<void>;
  queue(batch: MessageBatch): Promise<void>;
}

export type WorkerClass = new (context: Pick<ExecutionContext, "waitUntil">, env: object) => Handlers;

/** Laid over the Worker's variables; null hides one. */
export const settings: Map<string, Settings[string]> = new Map();
/** The work that `idle` waits for. */
export const unfinished: Set<Promise<unknown>> = new Set();

const meters: AsyncLocalStorage<Meter> = new AsyncLocalStorage();
const realFetch: typeof fetch = fetch;
/** NOTIFY_SECRET, if the app that takes the notifications runs on the real clock. */
let realTimeSecret: unknown;

globalThis.fetch = async (...args: Parameters<typeof fetch>): Promise<Response> => {
  meters.getStore()?.add("fetches");
  if (faults.fetch_delay_ms) await scheduler.wait(faults.fetch_delay_ms);
  if (typeof realTimeSecret !== "string") return realFetch(...args);
  return realFetch(await signedForRealTime(new Request(...args), realTimeSecret));
};

export function tracked<T>(work: Promise<T>): Promise<T> {
  unfinished.add(work);
  return work.finally(() => unfinished.delete(work));
}

/** Calls one handler of the Worker, with bindings of its own so that what it uses can be counted. */
export function invoke<T>(Worker: WorkerClass, env: Env, context: ExecutionContext, call: (worker: Handlers) => T): T {
  const meter = new Meter();
  const bindings: Record<string, unknown> = { ...env, DB: watched(env.DB, meter), JOBS: jobs(env.JOBS, meter) };
  for (const [name, value] of settings) bindings[name] = value ?? undefined;
  if (bindings.DEV_ARCHIVE) bindings.ARCHIVE = env.DEV_BUCKET;
  if (bindings.SHARD_COUNT) bindings.SHARDS = watchedShards(env.DEV_SHARDS, meter);
  realTimeSecret = bindings.DEV_APP_HAS_REAL_TIME && bindings.NOTIFY_SECRET;
  const waitUntil = (work: Promise<unknown>): void => context.waitUntil(tracked(work));
  return meters.run(meter, () => call(new Worker({ waitUntil }, bindings)));
}
