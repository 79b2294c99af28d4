import type { ReactNode } from "react";
import type { Credits } from "../schema.ts";
import { amountOf, nameOf } from "./amounts.ts";
import { useAccount } from "./queries.ts";

export interface UsageLabels {
  loading: string;
  /** The line above the bar, such as "475 credits left". */
  summary(credits: Credits, balance: string, locale?: string): string;
  /** What the bar shows, such as "475 of your plan's 500". */
  allowance(credits: Credits, balance: string, locale?: string): string;
  /** The sentences below the bar. */
  notes(credits: Credits, balance: string, locale?: string): string[];
}

export interface UsageBarProps {
  /** Default: `credits`. */
  balance?: string;
  /** For numbers and dates. Default: the browser's. */
  locale?: string;
  labels?: Partial<UsageLabels>;
  className?: string;
}

/** An account leaves out a balance that it has never had. */
const EMPTY: Credits = {
  available: 0,
  allowance: 0,
  bonus: 0,
  purchased: 0,
  held: 0,
  debt: 0,
  included: 0,
  resets_at: null,
  unlimited: false,
  overage: null,
};

function notes(credits: Credits, balance: string, locale?: string): string[] {
  const { included, bonus, purchased, held, debt, overage, resets_at, unlimited } = credits;
  if (unlimited) return [];
  const amount = (value: number): string => amountOf(value, balance, locale);
  const sentences: string[] = [];
  // Packs and bonuses do not reset, so they are shown beside the bar and not in it.
  if (included > 0 && bonus + purchased > 0) sentences.push(`Plus ${amount(bonus + purchased)} extra.`);
  if (held > 0) sentences.push(`${amount(held)} in use.`);
  if (debt > 0) sentences.push(`${amount(debt)} owed.`);
  if (overage?.used) sentences.push(`${amount(overage.used)} over your plan.`);
  // While a renewal is unpaid, `resets_at` stays in the past.
  if (resets_at && Date.parse(resets_at) > Date.now()) {
    sentences.push(
      `Resets on ${new Date(resets_at).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" })}.`,
    );
  }
  return sentences;
}

const USAGE_LABELS: UsageLabels = {
  loading: "Loading…",
  summary: ({ available, unlimited }, balance, locale) =>
    unlimited ? `Unlimited ${nameOf(balance)}` : `${amountOf(available, balance, locale)} left`,
  allowance: ({ allowance, included }, balance, locale) =>
    `${allowance.toLocaleString(locale)} of your plan's ${amountOf(included, balance, locale)}.`,
  notes,
};

function stateOf({ unlimited, available }: Credits): "unlimited" | "empty" | "available" {
  if (unlimited) return "unlimited";
  return available === 0 ? "empty" : "available";
}

/** What is left of one balance. It has no styles, and shows nothing while nobody is signed in. */
export function UsageBar({ balance = "credits", locale, labels: ownLabels, className }: UsageBarProps): ReactNode {
  const labels: UsageLabels = { ...USAGE_LABELS, ...ownLabels };
  const { data: account, error, loading } = useAccount();
  const root = { className, "data-tallyhook": "usage-bar", "aria-busy": loading };
  if (loading) return <div {...root}>{labels.loading}</div>;
  if (!account) {
    if (!error || error.code === "signed_out") return null;
    return (
      <div {...root}>
        <p role="alert">{error.message}</p>
      </div>
    );
  }

  const credits = account.balances[balance] ?? EMPTY;
  const allowance = credits.included > 0 && !credits.unlimited ? [labels.allowance(credits, balance, locale)] : [];
  const details = [...allowance, ...labels.notes(credits, balance, locale)].join(" ");
  return (
    <div {...root} data-state={stateOf(credits)}>
      <p data-part="summary" role="status">
        {labels.summary(credits, balance, locale)}
      </p>
      {allowance.length > 0 && (
        <meter aria-label={allowance[0]} min={0} max={credits.included} value={credits.allowance} />
      )}
      {details && <p data-part="details">{details}</p>}
    </div>
  );
}
