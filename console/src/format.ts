// Numbers, money, times and names as an operator reads them. Times are UTC, like the jobs and the logs.
import { decimalsOf } from "../../client/src/money.ts";

const LOCALE = "en-US";

/** `amount` is in the provider's minor units. */
export function money(amount: number | null, currency: string | null): string {
  if (amount === null) return "–";
  const code = currency?.toUpperCase() ?? "";
  if (!/^[A-Z]{3}$/.test(code)) return `${count(amount)} ${code}`.trim();
  const decimals = decimalsOf(code);
  return (amount / 10 ** decimals).toLocaleString(LOCALE, {
    style: "currency",
    currency: code,
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  });
}

/** A total for each currency, since Tallyhook knows no exchange rates. */
export function moneyTotals(parts: [amount: number, currency: string | null][]): string[] {
  const groups = Map.groupBy(parts, ([, currency]) => currency);
  return [...groups].map(([currency, group]) => money(sum(group.map(([amount]) => amount)), currency));
}

export function count(value: number): string {
  return value.toLocaleString(LOCALE);
}

export function signed(value: number): string {
  return value.toLocaleString(LOCALE, { signDisplay: "exceptZero" });
}

export function compact(value: number): string {
  return value.toLocaleString(LOCALE, { notation: "compact", maximumSignificantDigits: 3 });
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export const DEFAULT_BALANCE = "credits";

/** An amount of a balance: "1 credit", "5 credits" or "5 images". A name is the merchant's, so it is never inflected. */
export function amountOf(value: number, balance: string): string {
  return balance === DEFAULT_BALANCE ? plural(value, "credit") : `${count(value)} ${balance}`;
}

/** The amounts that are not 0, by balance: "500 credits, 20 images". */
export function amounts(byBalance: [string, number][]): string {
  const named = byBalance.filter(([, value]) => value !== 0).map(([balance, value]) => amountOf(value, balance));
  return named.join(", ") || amountOf(0, DEFAULT_BALANCE);
}

export function megabytes(bytes: number): string {
  return `${(bytes / 1e6).toLocaleString(LOCALE, { maximumFractionDigits: 1 })} MB`;
}

function inUtc(time: string | number, options: Intl.DateTimeFormatOptions): string {
  return new Date(time).toLocaleString(LOCALE, { timeZone: "UTC", hourCycle: "h23", ...options });
}

export function day(time: string | number): string {
  return inUtc(time, { month: "short", day: "numeric" });
}

export function month(time: string, length: "short" | "long" = "long"): string {
  return inUtc(time, { month: length, year: "numeric" });
}

export function date(time: string): string {
  return inUtc(time, { dateStyle: "medium" });
}

export function dateTime(time: string | number): string {
  return inUtc(time, { dateStyle: "medium", timeStyle: "short" });
}

const WRITTEN_DATE = /(?<=^|\s)\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\dZ)?(?=$|[\s.,])/g;

/** The Worker writes the dates in its sentences as 2027-05-01, and its times in RFC 3339. */
export function withDates(text: string): string {
  return text.replace(WRITTEN_DATE, (found: string, time?: string) => {
    if (Number.isNaN(Date.parse(found))) return found;
    return time ? dateTime(found) : date(found);
  });
}

/** `dead_event` becomes "Dead event". */
export function words(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
}

/** What an action does to a figure or a name: "500 → 600". */
export function change(before: number | string, after: number | string): string {
  const [from, to] = [before, after].map((value) => (typeof value === "number" ? count(value) : value));
  return from === to ? `${from}, as now` : `${from} → ${to}`;
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function every(interval: string | null, times: number | null): string {
  if (!interval) return "once";
  return `every ${times && times > 1 ? plural(times, interval) : interval}`;
}

/** How the API shows `limit_<name>=unlimited`. */
const NO_LIMIT = 1e12;

/** A plan's features and limits, as short phrases. */
export function entitlements({ features, limits }: { features: string[]; limits: Record<string, number> }): string[] {
  const phrase = ([name, limit]: [string, number]): string =>
    `${name}: ${limit === NO_LIMIT ? "unlimited" : count(limit)}`;
  return [...features, ...Object.entries(limits).map(phrase)];
}
