import type { Tallyhook } from "../client.ts";
import type { TallyhookError } from "../errors.ts";
import type { CheckoutRequest, Plan } from "../schema.ts";
import type { UsageGrouping } from "./protocol.ts";

type Awaitable<T> = T | Promise<T>;

/** The fields of a checkout that the app may set. The price is the one that the user chose from the list. */
export type CheckoutOptions = Partial<Omit<CheckoutRequest, "price" | "provider" | "allow_unlisted">>;

export interface HandlerOptions {
  billing: Tallyhook;
  /**
   * Where the app's pages are, such as `https://app.example.com`. Requests from anywhere else are refused. It is not
   * taken from the request, whose address is wrong behind many proxies.
   */
  origin: string;
  /** Gives the account of the signed-in user, from your session, or null if nobody is signed in. */
  account(request: Request): Awaitable<string | null | undefined>;
  /** Whether this user may buy, cancel and open the portal, where an account has several users. Default: yes. */
  canManage?(context: { request: Request; account: string }): Awaitable<boolean>;
  /** Which of the listed plans are shown and sold. Default: all. A price with `unlisted=true` never is. */
  sells?(plan: Plan, request: Request): Awaitable<boolean>;
  /** Adds to a checkout what only the server may decide, such as `email`, `quantity` or `trial_days`. */
  checkout?(context: { request: Request; account: string; plan: Plan }): Awaitable<CheckoutOptions>;
  /** The page that a buyer comes to after paying, with `checkout=<id>` added. Default: `returnPath`. */
  successPath?: string;
  /** The page that a user comes to from the portal, or from a checkout that they left. Default: `/`. */
  returnPath?: string;
  /** How a page may group usage. Default: by `day` and `reason`, since `spender` shows the ids of members and keys. */
  usageBy?: UsageGrouping[];
  /** Gets the errors whose cause the browser is not told. Default: `console.error`. */
  onError?(error: TallyhookError): void;
}
