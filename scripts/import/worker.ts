// The Worker's admin API, as far as an import needs it.
import type { Imported, ImportRequest, Problem, Setup } from "../../client/src/schema.ts";
import { Failure } from "../lib/command.ts";
import type { Mode } from "../lib/stripe-key.ts";
import type { Target } from "../lib/target.ts";
import type { Turn } from "./pace.ts";
import { Refusal } from "./problems.ts";

/** This is twice the window of Polar's limit. */
const PATIENCE_MS = 120_000;
const LONGEST_PAUSE_SECONDS = 30;
const TIMEOUT_MS = 60_000;

/** No answer, or one that may be different the next time. */
class Setback extends Failure {}

async function call<T>({ url, key }: Target, path: string, body?: object): Promise<T> {
  let status: number;
  let reply: unknown;
  try {
    const response = await fetch(url + path, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
      body: JSON.stringify(body),
      // A redirect would turn a POST into a GET.
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    status = response.status;
    reply = await response.json().catch(() => undefined);
  } catch (error) {
    throw new Setback(`${url} did not answer: ${((error as Error).cause as Error | undefined)?.message ?? error}`);
  }
  if (status === 200 && reply) return reply as T;

  const { code, detail } = (reply ?? {}) as Partial<Problem>;
  if (!code) throw new Setback(`${url} answered ${status}, and not as Tallyhook does.`);
  if (code === "unauthorized") throw new Failure(`${url} refuses this ADMIN_KEY.`);
  if (code === "not_configured") throw new Failure(`The Worker is not set up for this: ${detail}.`);
  if (code === "unavailable" || code === "provider_error")
    throw new Setback(`The Worker answered ${status}: ${detail}.`);
  throw new Refusal(detail);
}

export class Worker {
  readonly mode: Mode;
  readonly #target: Target;

  private constructor(target: Target, mode: Mode) {
    this.#target = target;
    this.mode = mode;
  }

  /** Tries the address and the key, and learns the mode, on which the providers' limits depend. */
  static async reach(target: Target): Promise<Worker> {
    const { mode } = await call<Setup>(target, "/v1/admin/setup").catch((error: unknown) => {
      throw error instanceof Refusal
        ? new Failure(`${target.url} is not the Worker's address: ${error.message}.`)
        : error;
    });
    return new Worker(target, mode === "live" ? "live" : "test");
  }

  /** Sending an import again is safe, so one whose reply is lost is simply repeated. */
  async send(request: ImportRequest, dryRun: boolean, turn: Turn): Promise<Imported> {
    await turn();
    const deadline = performance.now() + PATIENCE_MS;
    for (let pause = 1; ; pause = Math.min(2 * pause, LONGEST_PAUSE_SECONDS)) {
      try {
        return await call<Imported>(this.#target, "/v1/admin/imports", { ...request, dry_run: dryRun });
      } catch (error) {
        if (!(error instanceof Setback)) throw error;
        if (performance.now() > deadline) {
          throw new Failure(`${error.message}\nIt has failed for two minutes. Run the same command later.`);
        }
        await turn(pause);
      }
    }
  }
}
