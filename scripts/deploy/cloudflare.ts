// Everything that is done to the Cloudflare account, all of it through wrangler.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { unstable_readConfig } from "wrangler";
import { DEFAULT_SHARD_COUNT } from "../config/shards.ts";
import { Failure } from "../lib/command.ts";
import { readEnvironment } from "../lib/input.ts";
import { commandLine } from "../lib/project.ts";
import type { Mode } from "../lib/stripe-key.ts";
import type { Wrangler } from "./wrangler.ts";

/** One environment of the config. */
export class Cloudflare {
  readonly worker: string;
  readonly database: string;
  /** Absent if `JOBS` has been taken out of the config. */
  readonly queue: string | undefined;
  /** Wrangler turns the workers.dev address off when there are routes, unless `workers_dev` keeps it. */
  readonly hasWorkersDev: boolean;
  /** The address of the first custom domain among the routes. */
  readonly customDomain: string | undefined;
  /** POLAR_API_VERSION, from the environment or else from the config. */
  readonly polarVersion: string | undefined;
  /** Absent if `SHARDS` is not bound. */
  readonly shardCount: number | undefined;
  readonly settings: Record<string, unknown>;
  readonly #wrangler: Wrangler;
  readonly #env: string[];

  constructor(wrangler: Wrangler, mode: Mode) {
    this.#wrangler = wrangler;
    const config = unstable_readConfig({ config: wrangler.configFile, env: mode });
    const database = config.d1_databases.find(({ binding }) => binding === "DB")?.database_name;
    if (!config.name || !database) throw new Failure(`The config names no Worker or database in [env.${mode}].`);
    this.worker = config.name;
    this.database = database;
    this.queue = config.queues.producers?.find(({ binding }) => binding === "JOBS")?.queue;
    const routes = config.routes ?? (config.route ? [config.route] : []);
    this.hasWorkersDev = config.workers_dev ?? routes.length === 0;
    [this.customDomain] = routes.flatMap((route) =>
      typeof route === "object" && "custom_domain" in route && route.custom_domain ? `https://${route.pattern}` : [],
    );
    const { POLAR_API_VERSION = config.vars.POLAR_API_VERSION } = readEnvironment(["POLAR_API_VERSION"]);
    this.polarVersion = POLAR_API_VERSION?.toString().trim() || undefined;
    if (this.polarVersion && !/^\d{4}-\d{2}$/.test(this.polarVersion)) {
      throw new Failure("POLAR_API_VERSION must be a year and a month, such as 2027-01.");
    }
    const hasShards = config.durable_objects.bindings.some(({ name }) => name === "SHARDS");
    this.shardCount = hasShards ? Number(config.vars.SHARD_COUNT ?? DEFAULT_SHARD_COUNT) : undefined;
    this.settings = config.vars;
    this.#env = ["--env", mode];
  }

  rehearse(): void {
    this.#wrangler.run(["deploy", "--dry-run", ...this.#env]);
  }

  logIn(): void {
    // A token may lack the permissions that `whoami` needs, and it cannot be fixed by logging in.
    if (process.env.CLOUDFLARE_API_TOKEN || this.#wrangler.attempt(["whoami", "--json"]).ok) return;
    if (!process.stdin.isTTY)
      throw new Failure(`Set CLOUDFLARE_API_TOKEN, or log in with: ${commandLine("wrangler", "login")}`);
    this.#wrangler.run(["login"]);
  }

  /** Wrangler can ask which of several accounts is meant only while it has the terminal. It remembers the answer. */
  #databaseNames(): string[] {
    const list = ["d1", "list", "--json", ...this.#env];
    const { ok, stdout, stderr } = this.#wrangler.attempt(list);
    if (stderr.includes("More than one account available")) {
      if (!process.stdin.isTTY) throw new Failure(`Set CLOUDFLARE_ACCOUNT_ID to the account to use.\n${stderr}`);
      this.#wrangler.run(["d1", "list", ...this.#env]);
    }
    const databases: { name: string }[] = JSON.parse(ok ? stdout : this.#wrangler.output(list));
    return databases.map(({ name }) => name);
  }

  /** Tells whether it had to be created. */
  ensureDatabase(location: string | undefined): boolean {
    if (this.#databaseNames().includes(this.database)) return false;
    this.#wrangler.output(["d1", "create", this.database, ...(location ? ["--location", location] : []), ...this.#env]);
    return true;
  }

  /** Tells whether it had to be created. */
  ensureQueue(name: string): boolean {
    if (this.#wrangler.attempt(["queues", "info", name, ...this.#env]).ok) return false;
    this.#wrangler.output(["queues", "create", name, ...this.#env]);
    return true;
  }

  migrate(): void {
    this.#wrangler.run(["d1", "migrations", "apply", "DB", "--remote", "--force", ...this.#env]);
  }

  /** Gives the Worker's workers.dev address, if it has one. */
  deploy(): string | undefined {
    const folder = mkdtempSync(join(tmpdir(), "tallyhook-deploy-"));
    const report = join(folder, "report.ndjson");
    try {
      const vars = this.polarVersion ? ["--var", `POLAR_API_VERSION:${this.polarVersion}`] : [];
      this.#wrangler.run(["deploy", ...vars, ...this.#env], { WRANGLER_OUTPUT_FILE_PATH: report });
      return readFileSync(report, "utf8")
        .trim()
        .split("\n")
        .flatMap((line): string[] => JSON.parse(line).targets ?? [])
        .find((target) => /^https?:\/\/[^/*\s]+$/.test(target));
    } finally {
      rmSync(folder, { recursive: true });
    }
  }

  /** A Worker that has not been deployed has none. */
  secretNames(): Set<string> {
    const list = ["secret", "list", "--format", "json", ...this.#env];
    const { ok, stdout, stderr } = this.#wrangler.attempt(list);
    if (!ok && /Worker .*not found/.test(stderr)) return new Set();
    const secrets: { name: string }[] = JSON.parse(ok ? stdout : this.#wrangler.output(list));
    return new Set(secrets.map(({ name }) => name));
  }

  /** On standard input, because any user of the machine can read a process's arguments. */
  putSecrets(secrets: Record<string, string>): void {
    this.#wrangler.output(["secret", "bulk", ...this.#env], JSON.stringify(secrets));
  }
}
