import { subscriptionOf } from "../../deploy/endpoint.ts";
import { stripeClient } from "../../lib/stripe-client.ts";
import type { Part } from "../parts.ts";
import type { Run } from "../run.ts";
import { checkSetup } from "../worker-checks.ts";
import { overage, recharge } from "./charges.ts";
import { annualPlan, dispute, failedPayment, refund, subscription } from "./flows.ts";
import { checkKey } from "./permissions.ts";
import { sessions } from "./sessions.ts";
import { openShop, type Shop } from "./shop.ts";

const PARTS: [Part, string, (shop: Shop) => Promise<unknown>][] = [
  ["sessions", "checkout and portal sessions", sessions],
  ["subscription", "a subscription from purchase to cancellation", subscription],
  ["annual", "an annual plan", annualPlan],
  ["failed-payment", "a failed payment", failedPayment],
  ["refund", "refunds", refund],
  ["dispute", "a dispute", dispute],
  ["recharge", "a recharge", recharge],
  ["overage", "overage", overage],
];

export async function verifyStripe(run: Run): Promise<void> {
  const { checklist, options, notes } = run;
  const { STRIPE_SECRET_KEY: key = "", STRIPE_API_BASE: base } = options.settings;
  notes["Stripe key"] = key.startsWith("rk_") ? "restricted" : "secret";
  notes["Stripe API version"] = subscriptionOf("stripe").api_version;

  checklist.section("Stripe: the key and the set-up");
  const isAccepted = await checkKey(checklist, key, stripeClient(key, base));
  const shop = isAccepted ? await openShop(run, stripeClient(options.setupKey ?? key, base)) : undefined;
  if (shop) await checkSetup(run, "stripe");

  for (const [part, title, play] of PARTS) {
    if (!options.parts.has(part)) continue;
    if (!shop) {
      checklist.record("skipped", `Stripe: ${title}`);
      continue;
    }
    checklist.section(`Stripe: ${title}`);
    await play(shop);
  }
}
