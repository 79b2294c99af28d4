// One installation of Tallyhook through an upgrade: a database that stays, and the Worker that is deployed on it.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Action, type RunningSandbox, type SignedEvent, startSandbox } from "../../../dev/sandbox.ts";
import { ADMIN_KEY, type RunningWorker, startWorker } from "../../../dev/worker.ts";
import type { Ids, Reply } from "./fixture.ts";
import { Network } from "./network.ts";

const DAY = 86_400;
const CRONS: string[] = ["0 0 * * *", "10 0 * * *", "*/15 * * * *"];

const SETTINGS: Record<string, string> = {
  FREE_PLAN: '{"credits": 20, "features": "basics"}',
  NOTIFY_SECRET: `whsec_${btoa("signs the notifications of a test")}`,
  // Payloads would be most of the dump, and this way it has both erased and kept ones.
  PAYLOAD_RETENTION_DAYS: "3",
};

/** Gives Unix seconds for a time such as "2027-03-20T12:00", in UTC. */
export function time(text: string): number {
  return Date.parse(`${text}Z`) / 1000;
}

/** Events are delivered one at a time and only when asked for, so that every run takes the same course. */
export class Installation {
  readonly sandbox: RunningSandbox;
  readonly network: Network;
  readonly #vars: Record<string, string>;
  readonly #storage: string = mkdtempSync(join(tmpdir(), "tallyhook-release-"));
  #worker: RunningWorker | undefined;

  private constructor(sandbox: RunningSandbox, network: Network, vars: Record<string, string>) {
    this.sandbox = sandbox;
    this.network = network;
    this.#vars = vars;
  }

  static async open(now: number): Promise<Installation> {
    const sandbox = await startSandbox({ now });
    const network = new Network(sandbox.url);
    const { env } = await sandbox.state();
    return new Installation(sandbox, network, { ...env, ...(await network.open()), ...SETTINGS });
  }

  get worker(): RunningWorker {
    assert.ok(this.#worker, "no Worker is deployed");
    return this.#worker;
  }

  /** Replaces the Worker with the one in `build`, or with the current one. It applies no migration. */
  async deploy(build?: string): Promise<void> {
    await this.#worker?.stop();
    const options = { build, vars: this.#vars, persist: this.#storage, migrate: false, console: false };
    const worker = await startWorker(options);
    // A request that reached it before this would get the free credits of the real month.
    await worker.clock((await this.now()) * 1000);
    this.#worker = worker;
  }

  /** The next deploy has the `SHARDS` binding. */
  addShards(count: number): void {
    this.#vars.SHARD_COUNT = String(count);
  }

  async close(): Promise<void> {
    await Promise.all([this.#worker?.stop(), this.sandbox.stop()]);
    this.network.close();
    rmSync(this.#storage, { recursive: true, force: true });
  }

  async now(): Promise<number> {
    return (await this.sandbox.state()).now;
  }

  /** Calls a route with the admin key, which opens the app's routes too. */
  async send(method: string, path: string, body?: unknown, key?: string): Promise<Reply & { replayed: boolean }> {
    const headers = { authorization: `Bearer ${ADMIN_KEY}`, "idempotency-key": key ?? crypto.randomUUID() };
    const response = await fetch(this.worker.url + path, { method, headers, body: JSON.stringify(body) });
    const replayed = response.headers.get("idempotent-replayed") === "true";
    const reply = { status: response.status, body: await response.json(), replayed };
    await this.worker.control("background", {});
    return reply;
  }

  /** The same, for a call that must succeed. It gives the reply's body. */
  async call<T>(method: string, path: string, body?: unknown, key?: string): Promise<T> {
    const reply = await this.send(method, path, body, key);
    assert.equal(reply.status, 200, `${method} ${path}: ${JSON.stringify(reply.body)}`);
    return reply.body as T;
  }

  /** Plays an action at the providers. Its events wait for `deliver`. */
  async actUnheard(action: Action): Promise<Ids> {
    const { now, deliveries: _, ...ids } = await this.sandbox.act(action);
    const made: Ids = Object.fromEntries(Object.entries(ids).filter(([, id]) => id));
    this.network.steps.push({ action, made });
    await this.#worker?.clock(now * 1000);
    return made;
  }

  async act(action: Action): Promise<Ids> {
    const made = await this.actUnheard(action);
    await this.deliver();
    return made;
  }

  async deliverOne({ path, headers, body, kind }: SignedEvent): Promise<void> {
    const response = await fetch(this.worker.url + path, { method: "POST", headers, body });
    assert.equal(response.status, 200, `${kind}: ${await response.text()}`);
    await this.worker.control("background", {});
  }

  /** Delivers the waiting events, and runs the queue messages that are due. */
  async deliver(): Promise<void> {
    for (const event of await this.sandbox.take()) await this.deliverOne(event);
    await this.worker.idle();
  }

  /** Lets time pass, at most a day at once, so that no event is heard much later than it happened. */
  async waitUntil(end: number): Promise<void> {
    for (let now = await this.now(); now < end; now += DAY) {
      await this.act({ action: "advance_to", time: Math.min(end, now + DAY) });
    }
  }

  async runCrons(): Promise<void> {
    for (const cron of CRONS) {
      await this.worker.cron(cron);
      await this.worker.idle();
    }
  }
}
