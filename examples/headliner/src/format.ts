// Numbers, dates and prices as a visitor reads them.
import type { html } from "hono/html";
import { formatMoney, type Plan } from "tallyhook";

export type Html = ReturnType<typeof html>;

export const count = (number: number): string => number.toLocaleString("en");

export function day(time: string): string {
  return new Date(time).toLocaleDateString("en", { dateStyle: "long", timeZone: "UTC" });
}

export function moment(time: string): string {
  const options = { month: "long", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
  return `${new Date(time).toLocaleString("en", { ...options, timeZone: "UTC" })} UTC`;
}

/** The balances' names are plural nouns. */
export const amountOf = (number: number, name: string): string =>
  `${count(number)} ${number === 1 ? name.replace(/s$/, "") : name}`;

/** A subscriber pays in the currency of their subscription, so that one is shown where the plan has it. */
export function cost(plan: Plan, preferred?: string | null): string {
  const currency = preferred && preferred in plan.currency_options ? preferred : plan.currency;
  const amount = currency ? plan.currency_options[currency] : null;
  if (!currency || typeof amount !== "number") return "Priced at checkout";
  return formatMoney(amount, currency, "en");
}

export function period({ interval, interval_count }: Pick<Plan, "interval" | "interval_count">): string {
  if (!interval) return "once";
  return interval_count === 1 ? `a ${interval}` : `every ${interval_count} ${interval}s`;
}
