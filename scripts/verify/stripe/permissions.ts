// Tries each permission that docs/stripe.md asks for, without changing anything.

import Stripe from "stripe";
import { commandLine } from "../../lib/project.ts";
import { type Checklist, Verdict } from "../checklist.ts";

export interface Permission {
  name: string;
  /** What is lost without it, if Tallyhook can sell all the same. */
  onlyFor?: string;
  probe(stripe: Stripe): Promise<unknown>;
}

const ONE = { limit: 1 };

/** Stripe checks a permission before it looks for the object, so a write is tried on an id that does not exist. */
export const PERMISSIONS: Permission[] = [
  { name: "checkout_session_write", probe: (stripe) => stripe.checkout.sessions.expire("cs_test_missing") },
  { name: "customer_write", probe: (stripe) => stripe.customers.update("cus_missing") },
  { name: "customer_portal_write", probe: (stripe) => stripe.billingPortal.configurations.update("bpc_missing") },
  { name: "product_read", probe: (stripe) => stripe.products.list(ONE) },
  { name: "plan_read", probe: (stripe) => stripe.prices.list(ONE) },
  { name: "subscription_read", probe: (stripe) => stripe.subscriptions.list(ONE) },
  { name: "subscription_write", probe: (stripe) => stripe.subscriptions.update("sub_missing") },
  { name: "invoice_read", probe: (stripe) => stripe.invoices.list(ONE) },
  { name: "payment_intent_read", probe: (stripe) => stripe.paymentIntents.retrieve("pi_missing") },
  { name: "charge_read", probe: (stripe) => stripe.refunds.list(ONE) },
  { name: "dispute_read", probe: (stripe) => stripe.disputes.list(ONE) },
  { name: "event_read", probe: (stripe) => stripe.events.list(ONE) },
  { name: "webhook_read", probe: (stripe) => stripe.webhookEndpoints.list(ONE) },
  {
    name: "credit_note_read",
    onlyFor: "counting a credit note as a refund",
    probe: (stripe) => stripe.creditNotes.list(ONE),
  },
  {
    name: "invoice_write",
    onlyFor: "recharges and overage",
    probe: (stripe) => stripe.invoices.update("in_missing"),
  },
  {
    name: "payment_method_read",
    onlyFor: "recharges and overage",
    probe: (stripe) => stripe.paymentMethods.list({ customer: "cus_missing" }),
  },
  {
    name: "charge_write",
    onlyFor: "refunding a duplicate subscription",
    probe: (stripe) => stripe.refunds.create({ payment_intent: "pi_missing" }),
  },
  {
    name: "webhook_write",
    onlyFor: `\`${commandLine("deploy")}\``,
    probe: (stripe) => stripe.webhookEndpoints.update("we_missing"),
  },
];

async function isAllowed(call: Promise<unknown>): Promise<boolean> {
  try {
    await call;
  } catch (error) {
    if (error instanceof Stripe.errors.StripePermissionError) return false;
    if (!(error instanceof Stripe.errors.StripeInvalidRequestError)) throw error;
  }
  return true;
}

/** Tells whether Stripe knows the key. A missing permission does not end the run, which then shows what it breaks. */
export async function checkKey(checklist: Checklist, key: string, stripe: Stripe): Promise<boolean> {
  const isAccepted = await checklist.check({
    name: "Stripe accepts STRIPE_SECRET_KEY",
    advice: "Copy a test key from Stripe's dashboard.",
    work: () => isAllowed(stripe.products.list(ONE)),
  });
  if (!isAccepted || !key.startsWith("rk_")) return isAccepted;

  for (const { name, onlyFor, probe } of PERMISSIONS) {
    await checklist.check({
      name: `Permission ${name}`,
      advice: `Add ${name} to the key in Stripe's dashboard${onlyFor ? `, if you need it for ${onlyFor}` : ""}.`,
      async work(): Promise<void> {
        if (!(await isAllowed(probe(stripe)))) throw new Verdict(onlyFor ? "warning" : "FAILED", "The key lacks it.");
      },
    });
  }
  return true;
}
