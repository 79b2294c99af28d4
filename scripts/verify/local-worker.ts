// The Worker under test, with a database that goes when the run ends.
import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Account, Event } from "../../client/src/schema.ts";
import { Controls } from "../../dev/control-client.ts";
import { Failure, programFile } from "../lib/command.ts";
import type { Vars } from "../lib/input.ts";
import { withinRateLimit } from "../lib/retry.ts";

/** The Worker passes a provider's rate limit on to its caller, and one run is enough to meet that of Polar's sandbox. */
async function metRateLimit(response: Response): Promise<boolean> {
  return response.status === 502 && (await response.clone().text()).includes("is limiting our calls");
}

export class LocalWorker {
  /** Signs the events of both providers, so the user's own webhook secrets are not needed. */
  readonly webhookSecret: string = `whsec_${randomBytes(32).toString("base64")}`;
  readonly #adminKey: string = randomBytes(32).toString("hex");
  readonly #apiKey: string = randomBytes(32).toString("hex");
  readonly secrets: string[] = [this.webhookSecret, this.#adminKey, this.#apiKey];
  readonly #child: ChildProcess;
  readonly #controls: Controls;
  readonly #settings: Vars;

  private constructor(child: ChildProcess, url: string, settings: Vars) {
    this.#child = child;
    this.#controls = new Controls(url);
    this.#settings = settings;
  }

  /**
   * It runs in a process group of its own, because on Ctrl-C miniflare would end this process before the clean-up.
   * It exits when its standard input closes, so it cannot outlive this process.
   */
  static async start(settings: Vars): Promise<LocalWorker> {
    const args = [programFile("dev/serve"), "--no-console"];
    const child = spawn(process.execPath, args, { detached: true, stdio: ["pipe", "pipe", "inherit"] });
    const [url] = await Promise.race([
      once(createInterface(child.stdout), "line"),
      once(child, "close").then(() => []),
    ]);
    if (!url) throw new Failure("The local Worker did not start.");
    return new LocalWorker(child, url, settings);
  }

  async stop(): Promise<void> {
    if (this.#child.exitCode !== null || this.#child.signalCode !== null) return;
    this.#child.stdin?.end();
    await once(this.#child, "close");
  }

  /** Empties the database, and gives the Worker one provider's key. The keys never appear in a command line. */
  async reset(provider: "stripe" | "polar", time: number, changes: Vars = {}): Promise<void> {
    const prefix = `${provider.toUpperCase()}_`;
    const own = Object.entries({ ...this.#settings, ...changes }).filter(([name]) => name.startsWith(prefix));
    await this.#controls.reset();
    await this.#controls.settings({
      ...Object.fromEntries(own),
      [`${prefix}WEBHOOK_SECRET`]: this.webhookSecret,
      API_KEY: this.#apiKey,
      ADMIN_KEY: this.#adminKey,
    });
    await this.setTime(time);
  }

  /** Times are in Unix seconds, and the clock runs on. */
  setTime(time: number): Promise<void> {
    return this.#controls.clock(time * 1000, true);
  }

  async time(): Promise<number> {
    return Math.floor((await this.#controls.control<{ now: number }>("clock")).now / 1000);
  }

  async runJobs(): Promise<void> {
    await this.#controls.idle();
  }

  async #send<T>(path: string, init: RequestInit): Promise<T> {
    const response = await withinRateLimit(() => fetch(this.#controls.url + path, init), metRateLimit);
    const body = (await response.json()) as T & { code?: string; detail?: string };
    if (!response.ok) throw new Error(`The Worker answered ${response.status} ${body.code}: ${body.detail}`);
    await this.#controls.control("background", {});
    return body;
  }

  get<T>(path: string): Promise<T> {
    return this.#send(path, { headers: { authorization: `Bearer ${this.#adminKey}` } });
  }

  post<T>(path: string, body: object = {}): Promise<T> {
    const headers = { authorization: `Bearer ${this.#adminKey}`, "idempotency-key": crypto.randomUUID() };
    return this.#send(path, { method: "POST", headers, body: JSON.stringify(body) });
  }

  put<T>(path: string, body: object): Promise<T> {
    const headers = { authorization: `Bearer ${this.#adminKey}` };
    return this.#send(path, { method: "PUT", headers, body: JSON.stringify(body) });
  }

  account(id: string): Promise<Account> {
    return this.get(`/v1/accounts/${id}`);
  }

  /** Posts a signed event, and gives what kept the Worker from finishing it, if anything did. */
  async deliver(provider: string, id: string, headers: Vars, body: string): Promise<string | undefined> {
    await this.#send(`/webhooks/${provider}`, { method: "POST", headers, body });
    const { type, status, last_error } = await this.get<Event>(`/v1/admin/events/${provider}/${id}`);
    if (status !== "done" && status !== "ignored") return `The event ${type} is ${status}. ${last_error ?? ""}`.trim();
  }
}
