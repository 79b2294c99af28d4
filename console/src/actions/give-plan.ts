import { api } from "../api/index.ts";
import { DAY_MS } from "../calendar.ts";
import { amountOf, change, dateTime, entitlements, every, money, words } from "../format.ts";
import type { Query } from "../routes.ts";
import type { PassRequest, Plan } from "../types.ts";
import { checkbox, field, input, select } from "../ui/controls.ts";
import { openAction, type Preview } from "../ui/dialog.ts";
import type { Child } from "../ui/dom.ts";
import { chips, facts, lines, twoLines } from "../ui/parts.ts";
import { notice } from "../ui/tone.ts";
import { accountWarning, forecast, holdings, runningPlans } from "./effects.ts";
import { once } from "./once.ts";

function describe({ name, provider, amount, currency, interval, interval_count }: Plan): string {
  return `${name} (${words(provider)}, ${money(amount, currency)} ${every(interval, interval_count)})`;
}

function allowances({ balances }: Plan, trial: boolean): Child {
  const each = Object.entries(balances).flatMap(([name, { credits, daily_credits, unlimited }]) => [
    unlimited && `Unlimited ${name}`,
    credits > 0 && `${amountOf(credits, name)} ${trial ? "once" : "now, and each month"}`,
    daily_credits > 0 && `${amountOf(daily_credits, name)} a day`,
  ]);
  return twoLines(lines(each) || "None", trial && "If the plan sets trial_credits, it gets those in their place.");
}

/** `now` is the Worker's time, from which the days count. */
async function preview(id: string, offer: Plan, now: string, values: Query): Promise<Preview> {
  const { provider, price, plan } = offer;
  const [days, trial] = [values.days ? Number(values.days) : undefined, Boolean(values.trial)];
  if (trial && !days) throw new Error("A trial needs a number of days.");
  const gift: PassRequest = { provider, price, days, trial, reason: values.reason };
  const [detail, result] = await Promise.all([api.account(id), api.forecast(id, { give_pass: gift })]);
  const { account } = detail;
  const running = runningPlans(account);
  const body = [
    accountWarning(detail),
    account.subscription?.has_access &&
      notice("warn", "The subscription continues, and is still charged", "Each plan gives its own credits."),
    facts({
      Account: twoLines(id, `Now with ${holdings(account)}`),
      Plan: running.length > 0 ? `${plan}, beside ${running.join(" and ")}` : change(account.plan, plan),
      Includes: chips(entitlements(offer)),
      Credits: allowances(offer, trial),
      Ends: days ? `${dateTime(Date.parse(now) + days * DAY_MS)} UTC` : "Never",
      Afterwards: forecast(result),
      Money: "Nothing is charged",
      Reason: gift.reason,
    }),
  ];
  return once(api.givePass(id, gift), body, { label: `Give ${plan}`, done: `Gave the ${plan} plan.` });
}

export function givePlan(account: string): void {
  let offers: Plan[] = [];
  let now = "";
  async function fields(): Promise<Child> {
    const { data, fetched_at } = await api.plans();
    [offers, now] = [data.filter(({ interval, pass }) => interval || pass), fetched_at];
    if (offers.length === 0) throw new Error("No plan is on sale, so there is none to give.");
    return [
      field("Plan", select("offer", Object.fromEntries(offers.map(describe).entries()))),
      field("Days (optional)", input("days", { type: "number", min: 1, max: 36_500, placeholder: "Without end" })),
      checkbox("trial", "Make it the account's one trial"),
      field("Reason (optional)", input("reason", { maxlength: 200 })),
    ];
  }
  openAction({
    title: "Give a plan",
    about: "The account gets the plan's features, limits and monthly credits, with no subscription.",
    fields,
    preview: (values: Query) => preview(account, offers[Number(values.offer)] as Plan, now, values),
  });
}
