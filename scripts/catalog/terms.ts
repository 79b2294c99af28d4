// What a buyer pays, and how often. This is the part of a price that never changes.
import { decimalsOf } from "../../client/src/money.ts";
import type { Catalog, Price } from "./file.ts";

export interface Terms {
  /** In minor units, by currency. Null stands for a price with no single amount, such as one with tiers. */
  amounts: Record<string, number | null>;
  interval: string | undefined;
  intervalCount: number;
  /** Only Polar has a kind of price for seats. Stripe sells any price in a quantity. */
  perSeat?: boolean;
}

export function amountsOf({ currency }: Catalog, price: Price): Record<string, number> {
  return { [currency]: price.amount, ...price.other_currencies };
}

export function termsOf(catalog: Catalog, price: Price): Terms {
  return { amounts: amountsOf(catalog, price), interval: price.interval, intervalCount: price.interval_count };
}

/** Currencies that were added in the provider's dashboard do not count. */
export function meets(actual: Terms, wanted: Terms): boolean {
  return (
    Object.entries(wanted.amounts).every(([currency, amount]) => actual.amounts[currency] === amount) &&
    actual.interval === wanted.interval &&
    actual.intervalCount === wanted.intervalCount &&
    actual.perSeat === wanted.perSeat
  );
}

function money(currency: string, amount: number | null): string {
  if (amount === null) return `a variable amount of ${currency}`;
  const decimals = decimalsOf(currency.toUpperCase());
  return `${(amount / 10 ** decimals).toFixed(decimals)} ${currency}`;
}

/** Such as "20.00 usd or 19.00 eur every 3 months". */
export function describeTerms({ amounts, interval, intervalCount, perSeat }: Terms): string {
  const cost = Object.entries(amounts).map(([currency, amount]) => money(currency, amount));
  const period = intervalCount === 1 ? `a ${interval}` : `every ${intervalCount} ${interval}s`;
  return `${cost.join(" or ")}${perSeat ? " per seat" : ""} ${interval ? period : "once"}`;
}
