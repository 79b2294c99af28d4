// The pricing table's words.
import type { Plan, PlanBalance, PlanTerms } from "../schema.ts";
import { amountOf, nameOf } from "./amounts.ts";
import { grantsMonthly } from "./offers.ts";

export interface PricingLabels {
  loading: string;
  retry: string;
  /** The name of the free plan. */
  free: string;
  /** In place of a price that has no one amount. */
  noAmount: string;
  /** The button in each state of a plan. */
  available: string;
  current: string;
  scheduled: string;
  /** What follows the price, such as "a month". */
  period(plan: Plan): string;
  /** The lines that say what a plan gives. The free plan has no `price`. */
  benefits(plan: Plan | PlanTerms, locale?: string): string[];
}

/** How the API shows `limit_<name>=unlimited`. */
const NO_LIMIT = 1e12;

function period({ pass, interval, interval_count }: Plan): string {
  if (pass) return pass === "lifetime" ? "once, for life" : `for ${pass} ${pass === 1 ? "day" : "days"}`;
  if (!interval) return "once";
  return (interval_count ?? 1) === 1 ? `a ${interval}` : `every ${interval_count} ${interval}s`;
}

/** What follows an amount of credits. */
function frequency(plan: Plan | PlanTerms): string {
  if (!("price" in plan) || grantsMonthly(plan)) return " a month";
  if (plan.interval) return ` ${period(plan)}`;
  return plan.valid_days ? `, valid for ${plan.valid_days} ${plan.valid_days === 1 ? "day" : "days"}` : "";
}

function benefits(plan: Plan | PlanTerms, locale?: string): string[] {
  function balanceLines([name, { credits, daily_credits, unlimited }]: [string, PlanBalance]): string[] {
    if (unlimited) return [`Unlimited ${nameOf(name)}`];
    return [
      ...(credits > 0 ? [amountOf(credits, name, locale) + frequency(plan)] : []),
      ...(daily_credits > 0 ? [`${amountOf(daily_credits, name, locale)} a day`] : []),
    ];
  }
  function limitLine([name, limit]: [string, number]): string {
    return limit === NO_LIMIT ? `Unlimited ${nameOf(name)}` : amountOf(limit, name, locale);
  }
  return [
    ...Object.entries(plan.balances).flatMap(balanceLines),
    ...Object.entries(plan.limits).map(limitLine),
    ...plan.features.map(nameOf),
  ];
}

export const PRICING_LABELS: PricingLabels = {
  loading: "Loading the plans…",
  retry: "Try again",
  free: "Free",
  noAmount: "Priced at checkout",
  available: "Choose",
  current: "Your plan",
  scheduled: "Your next plan",
  period,
  benefits,
};
