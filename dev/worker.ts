// Starts the built Worker in workerd, inside the development wrapper, on a local D1.
import { cpSync, existsSync, globSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { buildSync } from "esbuild";
import { convertV4MiniflareOptions, Miniflare, type V4ModuleDefinition, type V4WorkerOptions } from "miniflare";
import { type Unstable_Config, unstable_readConfig, unstable_splitSqlQuery } from "wrangler";
import { buildFolder, withSteadyBuild } from "../scripts/lib/build.ts";
import { Failure, root } from "../scripts/lib/command.ts";
import { Controls } from "./control-client.ts";
import type { Migration, QueueMode } from "./controls.ts";

export { Controls };

export const API_KEY = "local_api_key_for_development";
export const ADMIN_KEY = "local_admin_key_for_development";

/** The key to call with, if these are the Worker's settings. A setting may be a list. */
export function localKey(vars: Record<string, string>, name: "API_KEY" | "ADMIN_KEY"): string {
  return vars[name]?.split(",")[0]?.trim() ?? { API_KEY, ADMIN_KEY }[name];
}

/** Another Worker in the same workerd, with a database of its own and the service binding `TALLYHOOK`. */
export interface Neighbour {
  name: string;
  /** Its TypeScript or JavaScript entry. */
  entry: string;
  vars?: Record<string, string>;
  /** A folder of .sql files. A Worker that has one must export `wrap(...)`, which applies them. */
  migrations?: string;
}

export interface WorkerOptions {
  /** Settings, over the two local keys. */
  vars?: Record<string, string>;
  /** Default: a free one. */
  port?: number;
  /** A folder that keeps the database between runs. */
  persist?: string;
  /** Default `captured`. */
  queue?: QueueMode;
  /** `false` leaves out the console, and with it the router that miniflare puts in front of every request. */
  console?: boolean;
  /** The folder with the Worker's script and wasm. Default: build/. */
  build?: string;
  /** `false` leaves the database as it is, until `migrate` is called. */
  migrate?: boolean;
  beside?: Neighbour[];
  onLog?(line: string): void;
}

export interface RunningWorker extends Controls {
  /** By name, a socket straight to each Worker (`tallyhook` too). */
  direct: Record<string, string>;
  /** Kills workerd at once, as a crash would. */
  stop(): Promise<void>;
}

export function migrationsIn(folder: string): Migration[] {
  return globSync("*.sql", { cwd: folder })
    .sort()
    .map((name) => ({ name, statements: unstable_splitSqlQuery(readFileSync(join(folder, name), "utf8")) }));
}

function bundle(entry: string, build: string): V4ModuleDefinition {
  const { outputFiles } = buildSync({
    entryPoints: [entry],
    bundle: true,
    write: false,
    format: "esm",
    conditions: ["workerd", "worker"],
    alias: { "built-worker": join(build, "index.js") },
    external: ["cloudflare:*", "node:*", "*.wasm"],
  });
  return { type: "ESModule", path: join(root, "index.js"), contents: outputFiles[0]?.text };
}

function describe(config: Unstable_Config, neighbour: Neighbour, build: string = buildFolder): V4WorkerOptions {
  const { name, entry, vars, migrations } = neighbour;
  return {
    name,
    modules: [bundle(entry, build)],
    modulesRoot: root,
    compatibilityDate: config.compatibility_date,
    compatibilityFlags: [...config.compatibility_flags, "nodejs_als"],
    bindings: { ...vars, DEV_MIGRATIONS: migrations ? migrationsIn(migrations).map((each) => ({ ...each })) : [] },
    d1Databases: { DB: name },
    serviceBindings: { TALLYHOOK: "tallyhook" },
    unsafeDirectSockets: [{ host: "127.0.0.1" }],
  };
}

/** Everything is copied out of build/, so that a new build does not disturb a running Worker. */
function describeTallyhook(config: Unstable_Config, options: WorkerOptions, assets: string): V4WorkerOptions {
  const { vars, build = buildFolder } = options;
  const wasm = join(build, "index_bg.wasm");
  if (!existsSync(wasm)) throw new Failure("The Worker is not built yet. Run: npm run build");
  mkdirSync(join(buildFolder, "console"), { recursive: true });
  cpSync(join(buildFolder, "console"), assets, { recursive: true });

  const wrapped: Neighbour = {
    name: "tallyhook",
    entry: join(root, "dev/wrapper/entry.ts"),
    vars: { API_KEY, ADMIN_KEY, ...(vars?.LEDGER_RETENTION_DAYS && { DEV_ARCHIVE: "true" }), ...vars },
    migrations: join(root, "migrations"),
  };
  const worker = describe(config, wrapped, build);
  const [consumer] = config.queues.consumers ?? [];
  return {
    ...worker,
    modules: [
      ...(worker.modules as V4ModuleDefinition[]),
      { type: "CompiledWasm", path: join(root, basename(wasm)), contents: readFileSync(wasm) },
    ],
    r2Buckets: ["DEV_BUCKET"],
    durableObjects: { DEV_SHARDS: { className: "Shard", useSQLite: true } },
    queueProducers: { JOBS: "jobs" },
    queueConsumers: { jobs: { maxBatchSize: consumer?.max_batch_size, maxBatchTimeout: consumer?.max_batch_timeout } },
    versionMetadata: "CF_VERSION_METADATA",
    assets: { directory: assets, binding: "ASSETS", routerConfig: { has_user_worker: true } },
  };
}

export async function startWorker(options: WorkerOptions = {}): Promise<RunningWorker> {
  const { beside = [], onLog } = options;
  const config = unstable_readConfig({ config: join(root, "wrangler.toml") }, { hideWarnings: true });
  const assets = mkdtempSync(join(tmpdir(), "tallyhook-assets-"));
  const removeAssets = (): void => rmSync(assets, { recursive: true, force: true });
  process.once("exit", removeAssets);

  const tallyhook = await withSteadyBuild(() => describeTallyhook(config, options, assets));
  if (options.console === false) delete tallyhook.assets;
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      host: "127.0.0.1",
      port: options.port ?? 0,
      cf: false,
      telemetry: { enabled: false },
      resourcePersistencePath: options.persist,
      handleStructuredLogs: ({ message }: { message: string }): void => onLog?.(message),
      workers: [tallyhook, ...beside.map((neighbour) => describe(config, neighbour))],
    }),
  );
  async function stop(): Promise<void> {
    await miniflare.dispose();
    process.off("exit", removeAssets);
    removeAssets();
  }

  try {
    const worker = new Controls((await miniflare.ready).origin);
    if (options.migrate !== false) await worker.migrate();
    await worker.queue(options.queue ?? "captured");
    const direct: Record<string, string> = {};
    for (const { name, migrations } of [{ name: "tallyhook", migrations: undefined }, ...beside]) {
      const { origin } = await miniflare.unsafeGetDirectURL(name);
      direct[name] = origin;
      if (migrations) await new Controls(origin).migrate();
    }
    return Object.assign(worker, { direct, stop });
  } catch (error) {
    await stop();
    throw error;
  }
}
