// The Workers under measurement and the provider that they share. Events are taken and delivered by hand.
import { join } from "node:path";
import type { Faults } from "../../dev/controls.ts";
import { type Action, type Made, type RunningSandbox, type SignedEvent, startSandbox } from "../../dev/sandbox.ts";
import { API_KEY, type RunningWorker, startWorker, type WorkerOptions } from "../../dev/worker.ts";
import { json } from "../../scripts/lib/http.ts";
import { openShop } from "../../scripts/story/catalog.ts";
import { inFlight, Side, webhook } from "./client.ts";

export const START: number = Date.UTC(2027, 0, 10, 9) / 1000;
export const DELAY: Required<Pick<Faults, "d1_delay_ms" | "fetch_delay_ms">> = { d1_delay_ms: 10, fetch_delay_ms: 100 };

export type Trio<T> = Record<"tallyhook" | "baseline" | "floor", T>;

export interface Happening {
  made: Made[];
  events: SignedEvent[];
}

export function buy(price: string, account: string, more: object = {}): Action {
  return { action: "buy", price, account, email: `${account}@example.com`, ...more };
}

export function ofKind(events: SignedEvent[], kind: string): SignedEvent[] {
  return events.filter((event) => event.kind === kind);
}

export class Arena {
  readonly sandbox: RunningSandbox;
  /** Every Worker that has been started, all on the sandbox's clock. */
  readonly sides: Side[] = [];
  readonly #running: RunningWorker[] = [];

  private constructor(sandbox: RunningSandbox) {
    this.sandbox = sandbox;
  }

  static async open(): Promise<Arena> {
    const sandbox = await startSandbox({ now: START });
    await openShop(sandbox);
    await sandbox.take();
    return new Arena(sandbox);
  }

  /** Tallyhook in a workerd of its own. */
  async alone(options: WorkerOptions = {}): Promise<Side> {
    return this.#enter(await this.#start(options), "tallyhook");
  }

  /** Tallyhook, the baseline and the floor in one workerd. */
  async trio(): Promise<Trio<Side>> {
    const workers = join(import.meta.dirname, "../workers");
    const vars = { API_KEY, ...(await this.sandbox.state()).env };
    const migrations = join(workers, "baseline/migrations");
    const worker = await this.#start({
      beside: [
        { name: "baseline", entry: join(workers, "baseline/index.ts"), vars, migrations },
        { name: "floor", entry: join(workers, "floor.ts") },
      ],
    });
    return {
      tallyhook: await this.#enter(worker, "tallyhook"),
      baseline: await this.#enter(worker, "baseline"),
      floor: await this.#enter(worker, "floor"),
    };
  }

  /** Plays actions at the provider, and gives the events that no Worker has heard yet. */
  async happen(...actions: Action[]): Promise<Happening> {
    const made = await json<Made[]>(`${this.sandbox.url}/sandbox/actions`, { body: actions });
    const { now } = await this.sandbox.state();
    for (const side of this.sides) await side.clock(now * 1000);
    return { made, events: await this.sandbox.take() };
  }

  /** Plays actions, and delivers their events to every Worker in order. */
  async hear(...actions: Action[]): Promise<Happening> {
    const happening = await this.happen(...actions);
    await this.deliver(happening.events);
    return happening;
  }

  async deliver(events: SignedEvent[]): Promise<void> {
    for (const side of this.sides) await inFlight(1, events, (event) => side.ok(webhook(event)));
  }

  /**
   * Moves to the end of the given month of the plans bought at the start. Stripe's new periods are heard, and the
   * payments that follow an hour later are given.
   */
  async renew(month: number): Promise<SignedEvent[]> {
    const end = new Date(START * 1000).setUTCMonth(month) / 1000;
    await this.hear({ action: "advance_to", time: end });
    return ofKind((await this.happen({ action: "advance", seconds: 3600 })).events, "invoice.paid");
  }

  async delay(delayed: boolean): Promise<void> {
    for (const side of this.sides) await side.faults(delayed ? DELAY : {});
  }

  /** Kills every workerd. The provider lives on. */
  async kill(): Promise<void> {
    this.sides.length = 0;
    await Promise.all(this.#running.splice(0).map((worker) => worker.stop()));
  }

  async close(): Promise<void> {
    await this.kill();
    await this.sandbox.stop();
  }

  async #start(options: WorkerOptions): Promise<RunningWorker> {
    const vars = { ...(await this.sandbox.state()).env, ...options.vars };
    const worker = await startWorker({ ...options, vars, console: false });
    this.#running.push(worker);
    return worker;
  }

  async #enter(worker: RunningWorker, name: string): Promise<Side> {
    const side = new Side(worker.direct[name] as string);
    await side.clock((await this.sandbox.state()).now * 1000);
    this.sides.push(side);
    return side;
  }
}
