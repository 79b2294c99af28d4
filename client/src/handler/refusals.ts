// All that a browser is told about a failure. Tallyhook's own messages can name settings and ids, so none is passed on.
import type { TallyhookError } from "../errors.ts";

const REFUSALS = {
  invalid_request: [400, "That request is not valid."],
  signed_out: [401, "Please sign in first."],
  cross_site: [403, "This request did not come from the app's own pages."],
  forbidden: [403, "You are not allowed to do that."],
  not_found: [404, "That could not be found."],
  not_on_sale: [404, "That plan is not on sale."],
  already_subscribed: [409, "You have this plan already, or a payment is on its way."],
  checkout_open: [409, "You have another checkout open. Please finish that one first."],
  no_customer: [409, "You have not bought anything yet."],
  subscription_ended: [409, "That plan has ended. You can buy it again."],
  unavailable: [503, "Billing is not available right now. Please try again."],
} as const;

type RefusalCode = keyof typeof REFUSALS;

export class Refusal extends Error {
  readonly code: RefusalCode;
  readonly status: number;

  constructor(code: RefusalCode) {
    const [status, detail] = REFUSALS[code];
    super(detail);
    this.code = code;
    this.status = status;
  }
}

/** Any other error is the app's to fix. A wrong API key, for one, must not look as if the user were signed out. */
export function refusalOf({ code }: TallyhookError): Refusal {
  return new Refusal(Object.hasOwn(REFUSALS, code) ? (code as RefusalCode) : "unavailable");
}
