// tallyhook/handler: what the app mounts on its own server, so that its pages need no key.
import { TallyhookError } from "../errors.ts";
import type { HandlerOptions } from "./options.ts";
import { PAGE_HEADER, type RefusalBody } from "./protocol.ts";
import { Refusal, refusalOf } from "./refusals.ts";
import { Routes } from "./routes.ts";

export type { CheckoutOptions, HandlerOptions } from "./options.ts";

export type Handler = (request: Request) => Promise<Response>;

function originOf(address: string): string {
  if (!/^https?:\/\//i.test(address?.trim()) || !URL.canParse(address)) {
    throw new TypeError("`origin` must be the address of the app's pages, such as https://app.example.com");
  }
  return new URL(address).origin;
}

/** The header alone would do, unless the app's CORS allows every site. So the browser's own word is checked too. */
function comesFrom(origin: string, { headers }: Request): boolean {
  if (!headers.has(PAGE_HEADER)) return false;
  if (headers.has("origin")) return headers.get("origin") === origin;
  // Browsers leave `Origin` out of a GET to the page's own origin, and old ones send no `Sec-Fetch-Site`.
  return (headers.get("sec-fetch-site") ?? "same-origin") === "same-origin";
}

/** All users ask for the same URLs, so no cache may keep a reply. */
function reply(body: object, status: number): Response {
  const headers = { "cache-control": "private, no-store", "x-content-type-options": "nosniff" };
  return Response.json(body, { status, headers });
}

function refuse({ code, message, status }: Refusal): Response {
  return reply({ code, detail: message } satisfies RefusalBody, status);
}

/**
 * Gives a function that answers the hooks of `tallyhook/react`. Mount it for GET and POST under one path, such as
 * `/api/billing/*`. It keeps nothing between requests. An error thrown by one of your own functions is thrown on.
 */
export function createHandler(options: HandlerOptions): Handler {
  const origin = originOf(options.origin);
  if (typeof options.account !== "function") throw new TypeError("`account` must be a function that names the user");
  const { onError = console.error } = options;

  return async (request: Request): Promise<Response> => {
    try {
      if (!comesFrom(origin, request)) throw new Refusal("cross_site");
      return reply(await new Routes({ ...options, origin }, request).answer(), 200);
    } catch (error) {
      if (error instanceof Refusal) return refuse(error);
      if (!(error instanceof TallyhookError)) throw error;
      const refusal = refusalOf(error);
      // An invalid request may come from the app's own checkout options.
      if (refusal.code === "unavailable" || refusal.code === "invalid_request") onError(error);
      return refuse(refusal);
    }
  };
}
