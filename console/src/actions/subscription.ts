// Canceling a subscription at the end of its period, and undoing that.
import { api } from "../api/index.ts";
import { dateTime, every, money, words } from "../format.ts";
import type { AccountDetail, Subscription } from "../types.ts";
import { openAction, type Preview } from "../ui/dialog.ts";
import type { Child } from "../ui/dom.ts";
import { code, facts, twoLines } from "../ui/parts.ts";
import { planWithout } from "./effects.ts";

/** The subscription is read again, since it may have renewed while the page stood open. */
async function read(account: string, shown: Subscription): Promise<[AccountDetail, Subscription]> {
  const detail = await api.account(account);
  return [detail, detail.subscriptions.find(({ id }) => id === shown.id) ?? shown];
}

function basics({ payments }: AccountDetail, subscription: Subscription): Record<string, Child> {
  const { id, plan, provider, interval, interval_count } = subscription;
  const last = payments.find((payment) => payment.subscription === id);
  return {
    Subscription: twoLines(`${plan}, billed ${every(interval, interval_count)}`, [`${words(provider)} · `, code(id)]),
    "Last payment": last ? `${money(last.amount, last.currency)} on ${dateTime(last.paid_at)} UTC` : "None",
  };
}

export function cancelSubscription(account: string, shown: Subscription): void {
  async function run(): Promise<string> {
    await api.cancel(account, shown.id);
    return `Canceled ${shown.id}.`;
  }
  async function preview(): Promise<Preview> {
    const [detail, subscription] = await read(account, shown);
    const { status, current_period_end } = subscription;
    const end = status === "paused" || status === "pending" ? null : current_period_end;
    const unpaid = status === "grace" || status === "suspended";
    return {
      body: facts({
        ...basics(detail, subscription),
        Ends: end ? `${dateTime(end)} UTC` : "Now, since no period is running",
        "Plan then": planWithout(detail.account, subscription.id),
        Credits: "Its remaining allowance is removed when it ends. Packs and bonuses stay.",
        Money: `Nothing is refunded, and it does not renew.${unpaid ? " The unpaid invoice is still collected." : ""}`,
      }),
      confirm: { label: "Cancel subscription", emphasis: "danger", run },
    };
  }
  openAction({
    title: "Cancel a subscription",
    about: "It runs to the end of its period. Until then you can resume it.",
    preview,
  });
}

export function resumeSubscription(account: string, shown: Subscription): void {
  async function run(): Promise<string> {
    await api.resume(account, shown.id);
    return `Resumed ${shown.id}.`;
  }
  async function preview(): Promise<Preview> {
    const [detail, subscription] = await read(account, shown);
    const renewal = subscription.current_period_end;
    return {
      body: facts({
        ...basics(detail, subscription),
        Money: `The buyer is charged again ${renewal ? `on ${dateTime(renewal)} UTC` : "when it renews"}.`,
      }),
      confirm: { label: "Resume subscription", run },
    };
  }
  openAction({
    title: "Resume a subscription",
    about: "Undoes its cancellation, and any scheduled change of plan.",
    preview,
  });
}
