import type { Idle, Query, QueueMode, Settings } from "../controls.ts";
import { empty, filesIn } from "./archive.ts";
import { now, realNow, setClock } from "./clock.ts";
import { clearCounts, readCounts } from "./counts.ts";
import { migrate, reset } from "./database.ts";
import { setFaults } from "./faults.ts";
import { type Env, invoke, settings, unfinished, type WorkerClass } from "./invocation.ts";
import { batchOf, captured, onTheirWay, setQueueMode } from "./queue.ts";
import { emptyShards, queryShard } from "./shards.ts";

/** Cloudflare ends `waitUntil` work after this long. */
const PATIENCE_MS = 30_000;
/** More than any real backlog needs, so only a job that feeds itself gets here. */
const MOST_MESSAGES = 200_000;

/** Polls, because workerd takes a request that only awaits another request's promise for one that has hung. */
async function backgroundWork(): Promise<void> {
  const deadline = realNow() + PATIENCE_MS;
  while (unfinished.size > 0) {
    if (realNow() > deadline) {
      unfinished.clear();
      throw new Error("The Worker's background work did not finish");
    }
    await scheduler.wait(1);
  }
}

/** Makes the Worker forget what it keeps in memory: its shim builds a new wasm instance after a constructor throws. */
function forget(Worker: WorkerClass): void {
  try {
    Reflect.construct(Worker, []);
  } catch {}
}

type Route = (body: never) => unknown;

function routes(Worker: WorkerClass, env: Env, context: ExecutionContext): Record<string, Route> {
  async function idle(): Promise<Idle> {
    for (let ran = 0; ran < MOST_MESSAGES; ran++) {
      await backgroundWork();
      while (onTheirWay.length > 0) {
        await scheduler.wait(1);
        await backgroundWork();
      }
      const [next] = captured;
      if (!next || next.due > now()) return { ran, waiting: captured.length, next_due: next?.due ?? null };
      captured.shift();
      await invoke(Worker, env, context, (worker) => worker.queue(batchOf(next)));
    }
    throw new Error(`The queue is still not empty after ${MOST_MESSAGES} messages`);
  }

  return {
    "POST clock": setClock,
    "GET clock": () => ({ now: now() }),
    "POST faults": setFaults,
    "POST idle": idle,
    "POST background": backgroundWork,
    "GET counts": readCounts,
    "DELETE counts": clearCounts,
    "POST queue": ({ mode }: { mode: QueueMode }) => setQueueMode(mode),
    "GET queue": () => captured,
    "DELETE queue": () => ({ lost: captured.splice(0).length }),
    "GET archive": () => filesIn(env.DEV_BUCKET),
    "POST migrate": () => migrate(env.DB, env.DEV_MIGRATIONS),
    "POST settings": (changes: Settings) => {
      for (const [name, value] of Object.entries(changes)) settings.set(name, value);
    },
    "POST cron": ({ cron }: { cron: string }) =>
      invoke(Worker, env, context, (worker) => worker.scheduled({ cron, scheduledTime: now(), noRetry() {} })),
    "POST sql": async ({ sql, params = [], database = "directory" }: Query) => {
      if (database !== "directory") return { rows: await queryShard(env.DEV_SHARDS, database, sql, params) };
      const { results, meta } = await env.DB.prepare(sql)
        .bind(...params)
        .all();
      return { rows: results, meta };
    },
    "POST batch": async ({ statements }: { statements: string[] }) => {
      await env.DB.batch(statements.map((sql) => env.DB.prepare(sql)));
    },
    "POST restart": () => forget(Worker),
    "POST reset": async () => {
      setFaults({});
      await backgroundWork();
      captured.length = 0;
      if (settings.has("DEV_ARCHIVE")) await empty(env.DEV_BUCKET);
      await emptyShards(env.DEV_SHARDS);
      settings.clear();
      forget(Worker);
      await reset(env.DB, env.DEV_MIGRATIONS);
      clearCounts();
    },
  };
}

export async function control(name: string, request: Request, ...target: Parameters<typeof routes>): Promise<Response> {
  // These routes have no key, and a web page must not be able to point the Worker's secrets at another host.
  if (request.headers.has("origin")) return Response.json({ error: "Not from a browser" }, { status: 403 });
  const route = routes(...target)[`${request.method} ${name}`];
  if (!route) return Response.json({ error: `No control route ${request.method} ${name}` }, { status: 404 });
  try {
    const body: unknown = JSON.parse((await request.text()) || "{}");
    return Response.json((await route(body as never)) ?? {});
  } catch (error) {
    return Response.json({ error: String(error) }, { status: 500 });
  }
}
