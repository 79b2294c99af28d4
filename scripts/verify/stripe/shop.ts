// The products that a run sells. They are its own, so that the figures are known.
import type Stripe from "stripe";
import { Verdict } from "../checklist.ts";
import type { Run } from "../run.ts";
import { REPORT_OTHERWISE } from "../worker-checks.ts";

export interface Shop {
  run: Run;
  /** Plays the merchant and the buyers. */
  stripe: Stripe;
  products: string[];
  prices: { pro: string; annual: string; max: string; pack: string; withOverage: string };
  /** Stripe's time in Unix seconds, which this machine's clock may differ from. */
  now(): number;
}

interface Portal {
  id: string;
  isDefault: boolean;
  listed: string[];
}

/** Managed Payments refuses a product with no tax code. This one is for software as a service, for business use. */
const TAX_CODE = "txcd_10103001";

/** The portal configurations that a Worker has made and that list any of these products, each with all that it lists. */
export async function portalsFor(stripe: Stripe, products: string[]): Promise<Portal[]> {
  const expand = ["data.features.subscription_update.products"];
  const active = stripe.billingPortal.configurations.list({ active: true, limit: 100, expand });
  return (await active.autoPagingToArray({ limit: 10_000 }))
    .filter(({ metadata }) => metadata?.tallyhook_portal)
    .map(({ id, is_default, features }) => {
      const listed = features.subscription_update.products?.map(({ product }) => product) ?? [];
      return { id, isDefault: is_default, listed };
    })
    .filter(({ listed }) => listed.some((product) => products.includes(product)));
}

/** Stripe can only deactivate a configuration, and not the default one. */
async function deactivatePortals(stripe: Stripe, products: string[]): Promise<void> {
  for (const { id, isDefault } of await portalsFor(stripe, products)) {
    if (!isDefault) await stripe.billingPortal.configurations.update(id, { active: false });
  }
}

async function makeProducts(run: Run, stripe: Stripe): Promise<Shop> {
  const products: string[] = [];
  let skew = 0;

  async function product(title: string, metadata: Record<string, string>): Promise<string> {
    const name = `Tallyhook ${run.id} ${title}`;
    const { id, created } = await stripe.products.create({ name, metadata, tax_code: TAX_CODE });
    skew = created - Date.now() / 1000;
    products.push(id);
    // Stripe deletes neither a price nor a product that has one.
    run.cleanup.add(`Archive the Stripe product "${name}"`, async () => {
      const { data } = await stripe.prices.list({ product: id, active: true });
      for (const price of data) await stripe.prices.update(price.id, { active: false });
      await stripe.products.update(id, { active: false });
    });
    return id;
  }

  async function price(product: string, amount: number, interval?: "month" | "year"): Promise<string> {
    const tax_behavior = "exclusive";
    const currency_options = {
      eur: { unit_amount: amount, tax_behavior },
      jpy: { unit_amount: amount, tax_behavior },
    } as const;
    const recurring = interval && { interval };
    return (
      await stripe.prices.create({
        product,
        currency: "usd",
        unit_amount: amount,
        tax_behavior,
        currency_options,
        recurring,
      })
    ).id;
  }

  const pro = await product("Pro", { plan: "pro", credits: "500" });
  const overage_price = await price(await product("Overage", {}), 200);
  const overage = { plan: "pro", credits: "500", overage: "1000", overage_unit: "100", overage_price };
  const prices = {
    pro: await price(pro, 2000, "month"),
    annual: await price(pro, 20_000, "year"),
    max: await price(await product("Max", { plan: "max", credits: "2000" }), 6000, "month"),
    pack: await price(await product("Pack", { credits: "1000" }), 1000),
    withOverage: await price(await product("Pro with overage", overage), 2000, "month"),
  };
  run.cleanup.add("Deactivate the portal configurations that list these products", () =>
    deactivatePortals(stripe, products),
  );
  return { run, stripe, products, prices, now: () => Math.floor(Date.now() / 1000 + skew) };
}

/** Gives undefined if there is nothing that the Worker could sell. */
export async function openShop(run: Run, stripe: Stripe): Promise<Shop | undefined> {
  let shop: Shop | undefined;
  const isOpen = await run.checklist.check({
    name: "The Worker lists this run's products",
    advice: `Fix what the message names. ${REPORT_OTHERWISE}`,
    async work(): Promise<void> {
      shop = await makeProducts(run, stripe);
      await run.worker.reset("stripe", shop.now());
      const { data } = await run.worker.get<{ data: { price: string }[] }>("/v1/plans");
      if (!Object.values(shop.prices).every((id) => data.some(({ price }) => price === id))) {
        const advice = `Check that STRIPE_SETUP_KEY and STRIPE_SECRET_KEY are of one account. ${REPORT_OTHERWISE}`;
        throw new Verdict("FAILED", "GET /v1/plans lacks some of them.", advice);
      }
    },
  });
  return isOpen ? shop : undefined;
}
