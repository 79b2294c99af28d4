// Decides what a pricing table says about each plan, apart from its words.
import type { Account, Plan, Subscription } from "../schema.ts";

/**
 * - `available`: it can be bought, or the subscription can be changed to it.
 * - `current`: the user has it.
 * - `scheduled`: the subscription changes to it when its period ends.
 */
export type OfferState = "available" | "current" | "scheduled";

export interface Offer {
  plan: Plan;
  state: OfferState;
  currency: string | null;
  /** In minor units. Null where the price has no one amount. */
  amount: number | null;
}

const DAYS: Record<string, number> = { day: 1, week: 7, month: 30, year: 365 };

/** A period's length is rounded to months, and each month gets an allowance. So from 45 days it has more than one. */
export function grantsMonthly({ pass, interval, interval_count }: Plan): boolean {
  if (pass === "lifetime" || interval === "month") return true;
  const days = pass ?? (DAYS[interval ?? ""] ?? 0) * (interval_count ?? 1);
  return days >= 45;
}

function liveSubscriptions(account: Account | undefined): Subscription[] {
  const all = account?.subscription ? [account.subscription, ...account.other_subscriptions] : [];
  return all.filter(({ status }: Subscription) => status !== "ended");
}

/** A subscription that is unpaid or set to cancel leaves its plan available, since a checkout leads to the fix. */
function stateOf(plan: Plan, account: Account | undefined): OfferState {
  if (plan.pass)
    return account?.passes.some((pass) => pass.plan === plan.plan && !pass.ends_at) ? "current" : "available";
  for (const { status, price, cancel_at, scheduled_change } of liveSubscriptions(account)) {
    if (price === plan.price && !cancel_at && (status === "active" || status === "trialing")) return "current";
    if (scheduled_change?.price === plan.price) return "scheduled";
  }
  return "available";
}

/** A subscriber stays with the provider and the currency of their subscription, so other subscriptions are left out. */
export function offersOf(plans: Plan[], account: Account | undefined, preferredCurrency?: string): Offer[] {
  const [subscription] = liveSubscriptions(account);
  const offers = plans.flatMap((plan: Plan): Offer[] => {
    const bound = plan.interval ? subscription : undefined;
    if (bound && bound.provider !== plan.provider) return [];
    if (bound?.currency && !(bound.currency in plan.currency_options)) return [];
    const wanted = bound?.currency ?? preferredCurrency?.toLowerCase();
    const currency = wanted && wanted in plan.currency_options ? wanted : plan.currency;
    const amount = currency ? (plan.currency_options[currency] ?? null) : null;
    return [{ plan, state: stateOf(plan, account), currency, amount }];
  });
  return offers.sort(subscriptionsFirstThenCheapest);
}

function subscriptionsFirstThenCheapest(a: Offer, b: Offer): number {
  const byKind = Number(!a.plan.interval) - Number(!b.plan.interval);
  return byKind || (a.amount ?? Number.MAX_SAFE_INTEGER) - (b.amount ?? Number.MAX_SAFE_INTEGER);
}
