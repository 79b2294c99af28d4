// Follows a subscription to a free product, which is the only kind that Polar makes without a person paying.
import { createCustomersService } from "@polar-sh/sdk/2026-10/services/customers";
import { createSubscriptionsService } from "@polar-sh/sdk/2026-10/services/subscriptions";
import { Webhook } from "standardwebhooks";
import type { Check } from "../checklist.ts";
import { REPORT_IT } from "../run.ts";
import {
  difference,
  type Expected,
  FIX_OR_REPORT,
  openCheckout,
  openPage,
  portalCheck,
  reconciliationCheck,
  titled,
} from "../worker-checks.ts";
import { fixedPrices, type Shop } from "./shop.ts";

const PRO: Expected = { plan: "pro", credits: 500, status: "active" };

export function freeSubscription(shop: Shop): Promise<boolean> {
  const { run, client } = shop;
  const { worker, waiting, cleanup, checklist } = run;
  const [customers, subscriptions] = [createCustomersService(client), createSubscriptionsService(client)];
  const account = `${run.id}-polar`;
  let [subscription, paid] = ["", ""];

  async function subscribe(): Promise<void> {
    const product_id = await shop.addPlan("Free", fixedPrices(0));
    paid = await shop.addPlan("Paid", fixedPrices(2000));
    // Polar refuses a domain that takes no mail. Its sandbox writes only to the organization's own members.
    const { id } = await customers.create({ email: `${run.id}@polar.sh`, external_id: account });
    cleanup.add(`Delete the Polar customer ${account}`, () => customers.delete(id));
    subscription = (await subscriptions.create({ product_id, customer_id: id, metadata: { account_id: account } })).id;
  }

  /** Polar lists events only for a public endpoint, so the subscription that its API shows is sent as an event. */
  async function sendEvent(): Promise<string | undefined> {
    const data = await subscriptions.get(subscription);
    const [id, time] = [crypto.randomUUID(), await worker.time()];
    const body = JSON.stringify({ type: "subscription.updated", timestamp: new Date().toISOString(), data });
    const signature = new Webhook(worker.webhookSecret).sign(id, new Date(time * 1000), body);
    const headers = { "webhook-id": id, "webhook-timestamp": String(time), "webhook-signature": signature };
    return worker.deliver("polar", id, headers, body);
  }

  function step(name: string, act: () => Promise<unknown>, expected: Expected): Check {
    async function work(): Promise<void> {
      await act();
      await waiting.until(async () => (await sendEvent()) ?? difference(await worker.account(account), expected));
    }
    return { name: titled(name, expected), advice: REPORT_IT, work };
  }
  const ask = (action: string) => (): Promise<unknown> =>
    worker.post(`/v1/accounts/${account}/subscriptions/${subscription}/${action}`);

  return checklist.sequence([
    step("Subscription to a free product", subscribe, PRO),
    portalCheck(run, "Portal for a subscriber", account),
    {
      name: "Portal to change the plan",
      advice: FIX_OR_REPORT,
      work: () => openPage(run, account, "portal", { price: paid }),
    },
    step("Cancellation", ask("cancel"), { ...PRO, isSetToCancel: true }),
    step("Resumption", ask("resume"), PRO),
    reconciliationCheck(run, account),
    step("Revocation", () => subscriptions.revoke(subscription), { plan: "free", credits: 0, status: "ended" }),
    {
      name: "Checkout for a known customer",
      advice: FIX_OR_REPORT,
      work: () => openCheckout(run, account, { price: paid }),
    },
  ]);
}
