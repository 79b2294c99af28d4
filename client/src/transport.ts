// Sends a request until it has an answer that trying again would not change.
import { headerValue, json } from "./encoding.ts";
import { CapReachedError, type Circumstances, InsufficientCreditsError, TallyhookError } from "./errors.ts";
import type { Problem } from "./schema.ts";

/** A service binding, or anything else with its `fetch`. */
export interface Binding {
  fetch(request: Request): Promise<Response>;
}

export type Address = { binding: Binding; url?: string } | { url: string; binding?: Binding };

export interface Retrying {
  /** How many times a request is sent again. Default 3. */
  retries?: number;
  /** For each try, in milliseconds. Default 30,000. */
  timeout?: number;
}

export type Options = Address &
  Retrying & {
    apiKey: string;
    /**
     * Sends the `spend` calls that are made within 2 ms of each other in one request. Each keeps its own key and result.
     * In a Worker, do not share such a client between requests.
     */
    batchSpends?: boolean;
  };

export interface Call {
  method: "GET" | "POST" | "PUT" | "DELETE";
  path: string;
  body?: object;
  idempotencyKey?: string;
  /** The request is not retried, because a second one would do its work again. */
  once?: boolean;
}

export interface Answer<T> {
  body: T;
  replayed: boolean;
}

interface Failure {
  error: TallyhookError;
  passing: boolean;
  retryAfter?: string | null;
}

const FIRST_WAIT = 200;
/** A server that asks for more is not waited for, since somebody is usually waiting for us. */
const LONGEST_WAIT = 10_000;

/** In milliseconds. `Retry-After` is a number of seconds, or a date. */
export function waitBefore(retry: number, retryAfter?: string | null): number {
  const backoff = Math.min(FIRST_WAIT * 2 ** retry, LONGEST_WAIT) * (1 - Math.random() / 2);
  if (!retryAfter) return backoff;
  const asked = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return Math.max(backoff, asked || 0);
}

export function sleep(milliseconds: number): Promise<void> {
  return new Promise<void>((resolve) => setTimeout(resolve, milliseconds));
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function errorOf(problem: Problem, circumstances: Circumstances): TallyhookError {
  const { code, detail = "", available, spender, resets_at } = problem;
  switch (code) {
    case "insufficient_credits":
      return new InsufficientCreditsError(available ?? 0, detail, circumstances);
    case "cap_reached":
      return new CapReachedError(spender ?? "", resets_at ?? "", detail, circumstances);
    default:
      return new TallyhookError(code, detail, circumstances);
  }
}

function refusal({ status, headers }: Response, body: unknown, idempotencyKey?: string): Failure {
  const circumstances: Circumstances = { status, idempotencyKey };
  const retryAfter = headers.get("retry-after");
  const problem = body as Problem | null | undefined;
  if (!problem?.code || !headers.get("content-type")?.startsWith("application/problem+json")) {
    const error = new TallyhookError("unexpected_reply", `a ${status} came, but not from Tallyhook`, circumstances);
    return { error, passing: status === 408 || status === 429 || status >= 500, retryAfter };
  }
  return { error: errorOf(problem, circumstances), passing: problem.code === "unavailable", retryAfter };
}

export class Transport {
  readonly retries: number;
  readonly #binding: Binding;
  readonly #base: string;
  readonly #authorization: string;
  readonly #timeout: number;

  constructor({ binding, url, apiKey, retries = 3, timeout = 30_000 }: Options) {
    if (!binding && !url) throw new TypeError("Tallyhook needs a `binding` or a `url`");
    if (!Number.isInteger(retries) || retries < 0) throw new TypeError("`retries` must be a whole number from 0");
    this.#binding = binding ?? { fetch: (request: Request): Promise<Response> => fetch(request) };
    // A service binding does not look at the host.
    this.#base = new URL(url ?? "https://tallyhook").href.replace(/\/+$/, "");
    this.#authorization = `Bearer ${headerValue("`apiKey`", apiKey?.trim())}`;
    this.retries = retries;
    this.#timeout = timeout;
  }

  /** Unless it is sent `once`, a call must be safe to repeat, by its idempotency key or by its nature. */
  async send<T>({ method, path, body, idempotencyKey, once }: Call): Promise<Answer<T>> {
    const headers: Record<string, string> = { authorization: this.#authorization };
    if (body) headers["content-type"] = "application/json";
    if (idempotencyKey !== undefined) headers["idempotency-key"] = headerValue("`idempotencyKey`", idempotencyKey);
    // A redirect would turn a POST into a GET.
    const init: RequestInit = { method, headers, body: body && json(body), redirect: "manual" };

    for (let retry = 0; ; retry++) {
      const outcome = await this.#try<T>(this.#base + path, init, idempotencyKey);
      if (!("error" in outcome)) return outcome;
      const wait = waitBefore(retry, outcome.retryAfter);
      if (once || !outcome.passing || retry >= this.retries || wait > LONGEST_WAIT) throw outcome.error;
      await sleep(wait);
    }
  }

  async #try<T>(url: string, init: RequestInit, idempotencyKey?: string): Promise<Answer<T> | Failure> {
    const controller = new AbortController();
    const request = new Request(url, { ...init, signal: controller.signal });
    const timer = setTimeout(() => controller.abort(new Error(`no reply in ${this.#timeout} ms`)), this.#timeout);
    try {
      const response = await this.#binding.fetch(request);
      const body = parse(await response.text());
      if (response.status !== 200 || !body) return refusal(response, body, idempotencyKey);
      return { body: body as T, replayed: response.headers.get("idempotent-replayed") === "true" };
    } catch (cause) {
      const error = new TallyhookError("unreachable", `Tallyhook did not answer: ${cause}`, { cause, idempotencyKey });
      return { error, passing: true };
    } finally {
      clearTimeout(timer);
    }
  }
}
