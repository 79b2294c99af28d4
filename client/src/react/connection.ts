// Calls the app's handler from a page.
import { PAGE_HEADER, type RefusalBody } from "../handler/protocol.ts";

const TIMEOUT_MILLISECONDS = 60_000;

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

/** Its `message` can be shown to the user. Branch on `code` to use words of your own. */
export class BillingError extends Error {
  override name = "BillingError";
  /** One of the handler's codes, `unreachable` if no reply came, or `unexpected_reply` if something else answered. */
  readonly code: string;

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** It throws only `BillingError`. */
export async function callHandler<T>(fetch: Fetch, method: "GET" | "POST", url: string): Promise<T> {
  let response: Response;
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MILLISECONDS);
    response = await fetch(url, { method, headers: { [PAGE_HEADER]: "1" }, cache: "no-store", signal });
  } catch (cause) {
    throw new BillingError("unreachable", "The server did not answer. Please try again.", { cause });
  }
  const body: unknown = await response.json().catch((): null => null);
  if (response.ok && body) return body as T;
  const { code, detail } = (body ?? {}) as Partial<RefusalBody>;
  if (code && detail) throw new BillingError(code, detail);
  const cause = new Error(`${url} answered ${response.status}, but not as tallyhook/handler does`);
  throw new BillingError("unexpected_reply", "Something went wrong. Please try again.", { cause });
}
