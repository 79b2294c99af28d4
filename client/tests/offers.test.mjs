// What the pricing table says about each plan.
import assert from "node:assert/strict";
import { test } from "node:test";
import { formatMoney } from "../src/index.ts";
import { amountOf } from "../src/react/amounts.ts";
import { offersOf } from "../src/react/offers.ts";
import { PRICING_LABELS } from "../src/react/pricing-labels.ts";

const plan = (fields) => ({
  price: "pro",
  plan: "pro",
  provider: "stripe",
  interval: "month",
  interval_count: 1,
  pass: null,
  valid_days: null,
  currency: "usd",
  currency_options: { usd: 2000, eur: 1800 },
  features: [],
  limits: {},
  balances: { credits: { credits: 500, daily_credits: 0, unlimited: false } },
  ...fields,
});

const subscriber = (fields) => ({
  subscription: { price: "pro", provider: "stripe", currency: "usd", status: "active", ...fields },
  other_subscriptions: [],
  passes: [],
});

test("money is written by the providers' minor units", () => {
  const written = [
    [2000, "usd"],
    [3000, "jpy"],
    [150_000, "isk"],
    [1250, "kwd"],
    [99_950, "huf"],
  ].map(([amount, currency]) => formatMoney(amount, currency, "en").replace("\u00a0", " "));
  assert.deepEqual(written.slice(0, 4), ["$20.00", "¥3,000", "ISK 1,500", "KWD 1.250"]);
  assert.match(written[4], /^HUF 999\.50?$/);
});

test("one of something is singular", () => {
  const names = ["seats", "api_calls", "images", "queries", "searches", "sms", "access", "gb"];
  assert.equal(
    names.map((name) => amountOf(1, name)).join(", "),
    "1 seat, 1 api call, 1 image, 1 query, 1 search, 1 sms, 1 access, 1 gb",
  );
});

test("a plan is offered again when its checkout would lead to a fix", () => {
  for (const [subscription, state] of [
    [{}, "current"],
    [{ status: "trialing" }, "current"],
    [{ status: "grace" }, "available"],
    [{ status: "ended" }, "available"],
    [{ cancel_at: "2027-04-10T09:00:00Z" }, "available"],
    [{ price: "max", scheduled_change: { price: "pro" } }, "scheduled"],
  ]) {
    assert.equal(offersOf([plan()], subscriber(subscription))[0].state, state);
  }
  const owner = (ends_at) => ({ subscription: null, passes: [{ plan: "pro", ends_at }] });
  const lifetime = plan({ interval: null, pass: "lifetime" });
  assert.deepEqual(
    [null, "2027-04-10T09:00:00Z"].map((end) => offersOf([lifetime], owner(end))[0].state),
    ["current", "available"],
  );
});

test("a subscriber sees only the subscriptions that they can change to, in the currency that they pay", () => {
  const plans = [
    plan({ price: "pack", interval: null }),
    plan(),
    plan({ price: "polar", provider: "polar" }),
    plan({ price: "usd_only", currency_options: { usd: 900 } }),
  ];
  const shown = (...context) =>
    offersOf(plans, ...context).map(({ plan, amount, currency }) => `${plan.price} ${amount} ${currency}`);
  assert.deepEqual(shown(undefined, "EUR"), ["usd_only 900 usd", "pro 1800 eur", "polar 1800 eur", "pack 1800 eur"]);
  assert.deepEqual(shown(subscriber({ currency: "eur" })), ["pro 1800 eur", "pack 2000 usd"]);
});

test("a plan says how often it is paid, and how often it gives credits", () => {
  for (const [fields, period, benefit] of [
    [{}, "a month", "500 credits a month"],
    [{ interval: "year" }, "a year", "500 credits a month"],
    [{ interval_count: 3 }, "every 3 months", "500 credits a month"],
    [{ interval: "week", interval_count: 2 }, "every 2 weeks", "500 credits every 2 weeks"],
    [{ interval: null }, "once", "500 credits"],
    [{ interval: null, valid_days: 90 }, "once", "500 credits, valid for 90 days"],
    [{ interval: null, pass: 44 }, "for 44 days", "500 credits"],
    [{ interval: null, pass: 50 }, "for 50 days", "500 credits a month"],
    [{ interval: null, pass: "lifetime" }, "once, for life", "500 credits a month"],
    [{ balances: {}, limits: { team_seats: 1e12 } }, "a month", "Unlimited team seats"],
  ]) {
    assert.deepEqual(
      [PRICING_LABELS.period(plan(fields)), PRICING_LABELS.benefits(plan(fields), "en")],
      [period, [benefit]],
    );
  }
});
