// Sends many spends in few requests, and gives each its own result.
import { headerValue, json, segment } from "./encoding.ts";
import { TallyhookError } from "./errors.ts";
import type { AccountSpend, Booked, SpendResult, SpendResults } from "./schema.ts";
import { errorOf, sleep, type Transport, waitBefore } from "./transport.ts";

export type Spent = Booked & { replayed: boolean };

/** A spend that has no result yet. */
interface Pending extends PromiseWithResolvers<Spent> {
  spend: AccountSpend;
  bytes: number;
}

const MOST_SPENDS = 100;
/** The route takes 256 KiB, and the rest is for the brackets and commas. */
const MOST_BYTES = 255 * 1024;
/** In milliseconds. */
const GATHERING_TIME = 2;

/** It throws what a single spend would, so that one bad argument cannot spoil a request for the others. */
function pending(spend: AccountSpend): Pending {
  segment(spend.account_id);
  headerValue("`idempotencyKey`", spend.idempotency_key);
  // It is copied, because the caller may change its `spenders` or `metadata` before it is sent.
  const text = json(spend);
  return { spend: JSON.parse(text), bytes: new TextEncoder().encode(text).length, ...Promise.withResolvers<Spent>() };
}

/** Takes as many as one request holds, and at least one. */
function takeRequest(queue: Pending[]): Pending[] {
  let bytes = 0;
  const firstLeftOut = queue.findIndex((next, index) => {
    bytes += next.bytes;
    return index === MOST_SPENDS || (index > 0 && bytes > MOST_BYTES);
  });
  return queue.splice(0, firstLeftOut < 0 ? queue.length : firstLeftOut);
}

function takeOfAccount(queue: Pending[], account: string): Pending[] {
  const [taken, all]: [Pending[], Pending[]] = [[], queue.splice(0)];
  for (const one of all) (one.spend.account_id === account ? taken : queue).push(one);
  return taken;
}

/** The error of a whole request knows no key, and each spend needs its own in order to be repeated. */
function withKey(error: unknown, idempotencyKey: string): unknown {
  if (!(error instanceof TallyhookError)) return error;
  return new TallyhookError(error.code, error.message, { status: error.status, cause: error.cause, idempotencyKey });
}

function mayPass(result: SpendResult | undefined): boolean {
  return result !== undefined && "code" in result && result.code === "unavailable";
}

function settle({ spend, resolve, reject }: Pending, result: SpendResult | undefined): void {
  const idempotencyKey = spend.idempotency_key;
  if (!result) reject(new TallyhookError("unexpected_reply", "the reply has no result for it", { idempotencyKey }));
  else if ("code" in result) reject(errorOf(result, { status: result.status, idempotencyKey }));
  else resolve({ entry: result.entry, credits: result.credits, replayed: result.replayed });
}

export class SpendBatches {
  readonly #transport: Transport;
  readonly #gathered: Pending[] = [];

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** Sends nothing if any of them cannot be sent as it is. */
  async sendAll(spends: AccountSpend[]): Promise<PromiseSettledResult<Spent>[]> {
    const queue = spends.map(pending);
    const results = Promise.allSettled(queue.map(({ promise }) => promise));
    await this.#sendInTurn(queue);
    return results;
  }

  /** Waits a moment for other spends to go with this one. */
  async gather(spend: AccountSpend): Promise<Spent> {
    const own = pending(spend);
    if (this.#gathered.push(own) === 1) setTimeout(() => this.#sendInTurn(this.#gathered.splice(0)), GATHERING_TIME);
    return own.promise;
  }

  /** One request follows another, so that an account's spends keep their order. */
  async #sendInTurn(queue: Pending[]): Promise<void> {
    while (queue.length > 0) {
      const request = takeRequest(queue);
      await this.#send(request, queue).catch((error: unknown) => {
        // Any failure but that of its size would meet the next request too. A spend that has a result keeps it.
        const rest = error instanceof TallyhookError && error.code === "too_large" ? [] : queue.splice(0);
        for (const { spend, reject } of [...request, ...rest]) reject(withKey(error, spend.idempotency_key));
      });
    }
  }

  /** `later` are the spends of the next requests. */
  async #send(request: Pending[], later: Pending[], retry = 0): Promise<void> {
    const body = { spends: request.map(({ spend }) => spend) };
    const { results } = (await this.#transport.send<SpendResults>({ method: "POST", path: "/v1/spends", body })).body;
    const again: Pending[] = [];
    for (const [index, one] of request.entries()) {
      const result = results[index];
      if (!mayPass(result)) settle(one, result);
      else if (retry < this.#transport.retries) again.push(one);
      else for (const unsent of [one, ...takeOfAccount(later, one.spend.account_id)]) settle(unsent, result);
    }
    if (again.length === 0) return;
    await sleep(waitBefore(retry));
    return this.#send(again, later, retry + 1);
  }
}
