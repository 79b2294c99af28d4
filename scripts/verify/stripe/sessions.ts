// Has the Worker open each kind of Checkout and portal session, to see that Stripe accepts what it sends.
import type { Checkout } from "../../../client/src/schema.ts";
import { type Check, Verdict } from "../checklist.ts";
import { RETURN_URL } from "../run.ts";
import { expectCheckout, FIX_OR_REPORT, openCheckout, openPage, portalCheck } from "../worker-checks.ts";
import { Buyer, DECLINING_CARD } from "./buyer.ts";
import { PRO, purchase } from "./flows.ts";
import { portalsFor, type Shop } from "./shop.ts";

const CLOCK_MARGIN_SECONDS = 60;

/** The Worker makes these customers, so they are found by the account that they name. */
async function removeCustomers({ stripe, run }: Shop, since: number): Promise<void> {
  const recent = stripe.customers.list({ created: { gte: since - CLOCK_MARGIN_SECONDS }, limit: 100 });
  for (const { id, metadata } of await recent.autoPagingToArray({ limit: 10_000 })) {
    if (!metadata.account_id?.startsWith(run.id)) continue;
    const open = await stripe.checkout.sessions.list({ customer: id, status: "open" });
    for (const session of open.data) await stripe.checkout.sessions.expire(session.id);
    await stripe.customers.del(id);
  }
}

/** An account need not have every feature, so a refusal that `cause` recognises is only a warning. */
function optional(check: Check, cause: RegExp, advice: string): Check {
  const work = (): Promise<unknown> =>
    check.work().catch((error: Error) => {
      throw cause.test(error.message) ? new Verdict("warning", error.message, advice) : error;
    });
  return { ...check, work };
}

async function checkouts(shop: Shop): Promise<void> {
  const { run, prices } = shop;
  const { pro, annual, max, pack } = prices;
  const { worker, checklist, cleanup, options } = run;
  const since = shop.now();
  cleanup.add(`Expire the checkouts and delete the customers of ${run.id}`, () => removeCustomers(shop, since));

  // An account can have only one open checkout for a subscription, so each check has its own.
  let buyers = 0;
  function checkout(name: string, request: object, expected?: Partial<Checkout>): Check {
    const account = `${run.id}-checkout-${++buyers}`;
    return {
      name: `Checkout ${name}`,
      advice: FIX_OR_REPORT,
      work: () => openCheckout(run, account, request, expected),
    };
  }
  async function replace(): Promise<void> {
    const account = `${run.id}-replace`;
    const first = await openCheckout(run, account, { price: pro });
    await openCheckout(run, account, { price: max, replace: true });
    await expectCheckout(run, account, first, { status: "expired" });
  }
  const extras = { email: "buyer@example.com", cancel_url: RETURN_URL, allow_promotion_codes: true, quantity: 3 };

  await worker.reset("stripe", shop.now());
  for (const check of [
    checkout("for a monthly plan", { price: pro }, { amount: 2000, currency: "usd" }),
    checkout("for an annual plan", { price: annual }, { amount: 20_000 }),
    checkout("for a pack", { price: pack }, { amount: 1000 }),
    checkout(
      "for a plan with an e-mail address, a quantity and promotion codes",
      { price: pro, ...extras },
      { amount: 6000 },
    ),
    checkout("for a pack with the same", { price: pack, ...extras }, { amount: 3000 }),
    checkout("for a pack that saves the card", { price: pack, save_card: true }, { amount: 1000 }),
    checkout("with a trial", { price: pro, trial_days: 14 }, { amount: 0 }),
    checkout("with a trial and no card", { price: pro, trial_days: 14, trial_without_card: true }, { amount: 0 }),
    checkout("for a plan in euros", { price: pro, currency: "eur" }, { currency: "eur" }),
    checkout("for a pack in yen", { price: pack, currency: "jpy" }, { amount: 1000, currency: "jpy" }),
    { name: "Checkout that replaces an open one", advice: FIX_OR_REPORT, work: replace },
    portalCheck(run, "Portal for a customer with no subscription", `${run.id}-checkout-1`),
  ]) {
    await checklist.check(check);
  }

  const kinds = Object.entries({ plan: pro, pack });
  await worker.reset("stripe", shop.now(), { STRIPE_MANAGED_PAYMENTS: "false" });
  for (const [kind, price] of kinds) {
    const check = checkout(`for a ${kind} with automatic tax`, { price, automatic_tax: true });
    const advice = "If you will pass `automatic_tax`, set up Stripe Tax in the dashboard.";
    await checklist.check(optional(check, /head office|origin address|Stripe Tax/i, advice));
  }
  // With the setting on, the checkouts above have already been through Managed Payments.
  if (options.settings.STRIPE_MANAGED_PAYMENTS?.toLowerCase() === "true") return;
  await worker.reset("stripe", shop.now(), { STRIPE_MANAGED_PAYMENTS: "true" });
  for (const [kind, price] of kinds) {
    const check = checkout(`for a ${kind} with Managed Payments`, { price });
    const advice = "If you will set STRIPE_MANAGED_PAYMENTS, turn Managed Payments on in the dashboard.";
    await checklist.check(optional(check, /managed.payments/i, advice));
  }
}

async function portals(shop: Shop): Promise<void> {
  const { run, prices } = shop;
  const { pro, annual, max } = prices;
  const buyer = new Buyer(shop, "portal");
  function page(name: string, kind: "plan_change" | "portal", request: object): Check {
    return { name, advice: FIX_OR_REPORT, work: () => openPage(run, buyer.account, kind, request) };
  }

  // If Stripe refuses the list of plans, the Worker opens the portal without it, and its answer does not tell.
  const listsPlans: Check = {
    name: "The portal offers the plans on sale",
    advice: `Stripe's log of failed requests names the price that it refused. ${FIX_OR_REPORT}`,
    async work(): Promise<void> {
      const configurations = await portalsFor(shop.stripe, shop.products);
      if (!configurations.some(({ listed }) => listed.length > 1)) throw new Error("It offers no change of plan.");
    },
  };

  const isSubscribed = await run.checklist.check(buyer.step(purchase(() => buyer.subscribe(pro))));
  for (const check of [
    portalCheck(run, "Portal for a subscriber", buyer.account),
    listsPlans,
    page("Confirmation of another plan", "plan_change", { price: max }),
    page("Confirmation of another interval", "plan_change", { price: annual }),
    page("Confirmation of another quantity", "plan_change", { price: pro, quantity: 2 }),
  ]) {
    if (isSubscribed) await run.checklist.check(check);
    else run.checklist.record("skipped", check.name);
  }
  if (!isSubscribed) return;
  await run.checklist.sequence([
    buyer.step({
      name: "Scheduled change",
      act: () => buyer.scheduleChange(max),
      expected: { ...PRO, scheduledPlan: "max" },
    }),
    portalCheck(run, "Portal while a change is scheduled", buyer.account),
    buyer.step({ name: "Cancellation", act: () => buyer.ask("cancel"), expected: { ...PRO, isSetToCancel: true } }),
    page("Portal to undo a cancellation", "portal", { price: pro }),
  ]);
}

function declinedPurchase(shop: Shop): Promise<boolean> {
  const { run, prices } = shop;
  const buyer = new Buyer(shop, "declined");
  return run.checklist.sequence([
    buyer.step({
      name: "A first payment is declined",
      act: () => buyer.subscribe(prices.pro, { card: DECLINING_CARD }),
      events: ["invoice.payment_failed"],
      expected: { plan: "free", credits: 0, status: "pending" },
    }),
    {
      name: "Page of the unpaid invoice",
      advice: FIX_OR_REPORT,
      work: () => openPage(run, buyer.account, "invoice", { price: prices.pro }),
    },
    {
      name: "Checkout that replaces the unpaid subscription",
      advice: FIX_OR_REPORT,
      work: () => openCheckout(run, buyer.account, { price: prices.max, replace: true }),
    },
  ]);
}

export async function sessions(shop: Shop): Promise<void> {
  await checkouts(shop);
  await portals(shop);
  await declinedPurchase(shop);
}
