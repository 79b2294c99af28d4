import { api } from "../api/index.ts";
import { date, every, money, moneyTotals, plural, words } from "../format.ts";
import type { Query } from "../routes.ts";
import type { Cancellation, Resolution, Subscription } from "../types.ts";
import { input } from "../ui/controls.ts";
import { openAction, type Preview } from "../ui/dialog.ts";
import { type Child, h } from "../ui/dom.ts";
import { code, facts, lines, twoLines } from "../ui/parts.ts";
import { type Column, table } from "../ui/table.ts";
import { badge } from "../ui/tone.ts";
import { forecast, warnings } from "./effects.ts";
import { untilDone } from "./until-done.ts";

function totalRefund({ cancel }: Resolution): string {
  const refunds = cancel.flatMap(({ payments }) => payments).filter(({ refund }) => refund > 0);
  return moneyTotals(refunds.map(({ refund, currency }) => [refund, currency])).join(" and ") || "Nothing";
}

function outcome(resolution: Resolution): Record<string, Child> {
  const { ends_at, paid_through, result } = resolution;
  return {
    "Paid through": paid_through ? date(paid_through) : "Never paid",
    Ends: ends_at ? date(ends_at) : "No end is set",
    Result: forecast(result),
    Refunded: totalRefund(resolution),
  };
}

async function choice(account: string, subscription: Subscription): Promise<Child> {
  const { id, provider, plan, status, interval, interval_count } = subscription;
  const resolution = await api.resolveDuplicate(account, id);
  const name = [h("strong", {}, plan), ` ${every(interval, interval_count)} `, badge(status)];
  return h(
    "label",
    { class: "choice" },
    input("keep", { type: "radio", value: id, required: true }),
    h(
      "div",
      { class: "stack" },
      twoLines(name, [`${words(provider)} · `, code(id)]),
      warnings(resolution.warnings),
      facts(outcome(resolution)),
    ),
  );
}

async function choices(account: string): Promise<Child> {
  const live = (await api.account(account)).duplicate_subscriptions;
  if (live.length === 0) throw new Error("This account no longer has a duplicate subscription.");
  const options = await Promise.all(live.map((subscription) => choice(account, subscription)));
  return h("fieldset", {}, h("legend", {}, "The subscription to keep"), options);
}

function refunds({ payments, refunded_from: from, refunded_until: until }: Cancellation): Child {
  const each = payments.map(({ id, amount, currency, refund }) =>
    twoLines(`${money(refund, currency)} of ${money(amount, currency)}`, code(id)),
  );
  return lines([...each, from && until && `For ${date(from)} to ${date(until)}`]) || "Nothing";
}

const canceled: Column<Cancellation>[] = [
  { title: "Cancel now", cell: ({ provider, id, plan }) => twoLines(plan, [`${words(provider)} · `, code(id)]) },
  { title: "Refund", cell: refunds },
];

async function preview(account: string, keep: string): Promise<Preview> {
  const resolution = await api.resolveDuplicate(account, keep);
  const { cancel, token } = resolution;
  async function run(): Promise<string> {
    await untilDone(() => api.resolveDuplicate(account, keep, token));
    return `Kept ${keep}, and canceled ${plural(cancel.length, "subscription")}.`;
  }
  return {
    body: [
      warnings(resolution.warnings),
      facts({ Keep: code(keep), ...outcome(resolution) }),
      table(canceled, cancel, "There is no other current subscription."),
    ],
    confirm: cancel.length > 0 ? { label: "Cancel and refund", emphasis: "danger", run } : undefined,
  };
}

export function resolveDuplicate(account: string): void {
  openAction({
    title: "Resolve a duplicate",
    about: "The others are canceled, and the time that was paid for twice is refunded. This cannot be undone.",
    fields: () => choices(account),
    preview: ({ keep = "" }: Query) => preview(account, keep),
  });
}
