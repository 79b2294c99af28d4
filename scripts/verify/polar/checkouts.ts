// Has the Worker open each kind of checkout, to see that Polar accepts what it sends.
import type { Checkout, Plans } from "../../../client/src/schema.ts";
import { type Check, Verdict } from "../checklist.ts";
import { RETURN_URL } from "../run.ts";
import { FIX_OR_REPORT, openCheckout, REPORT_OTHERWISE } from "../worker-checks.ts";
import { CURRENCIES, fixedPrices, type Shop } from "./shop.ts";

/** An address that is kept for documentation, and so is nobody's. */
const IP_ADDRESS = "192.0.2.1";

/** Tells whether products could be made. */
export async function checkouts(shop: Shop): Promise<boolean> {
  const { run } = shop;
  let [pro, pack, buyers] = ["", "", 0];

  const hasProducts = await run.checklist.check({
    name: "The Worker lists this run's products",
    advice: `The organization needs one of ${CURRENCIES.join(", ")} as its default currency. ${REPORT_OTHERWISE}`,
    async work(): Promise<void> {
      pro = await shop.addPlan("Pro", fixedPrices(2000));
      pack = await shop.add("Pack", { metadata: { credits: "1000" }, prices: fixedPrices(1000) });
      const { data } = await run.worker.get<Plans>("/v1/plans");
      if (![pro, pack].every((id) => data.some(({ price }) => price === id)))
        throw new Error("GET /v1/plans lacks some of them.");
    },
  });
  if (!hasProducts) return false;

  const open = (request: object, expected?: Partial<Checkout>): Promise<unknown> =>
    openCheckout(run, `${run.id}-polar-${++buyers}`, request, expected);
  function checkout(name: string, request: object, expected?: Partial<Checkout>): Check {
    return { name: `Checkout ${name}`, advice: FIX_OR_REPORT, work: () => open(request, expected) };
  }
  async function sellSeats(): Promise<void> {
    const seat_tiers = { tiers: [{ min_seats: 1, price_per_seat: 2000 }] };
    const prices = CURRENCIES.map((price_currency) => ({
      amount_type: "seat_based" as const,
      price_currency,
      seat_tiers,
    }));
    const price = await shop.addPlan("Team", prices).catch((error: Error) => {
      throw new Verdict("warning", error.message, "If you will sell seats, turn on seat-based pricing at Polar.");
    });
    await open({ price, quantity: 3 });
  }

  for (const check of [
    checkout("for a monthly plan", { price: pro }),
    checkout("for a pack", { price: pack }),
    checkout("with a way back and no discount codes", {
      price: pro,
      cancel_url: RETURN_URL,
      allow_promotion_codes: false,
    }),
    checkout("with an e-mail address whose domain takes no mail", { price: pro, email: "buyer@example.com" }),
    checkout("with a trial", { price: pro, trial_days: 14 }),
    checkout(
      "in yen, with the buyer's IP address",
      { price: pro, currency: "jpy", customer_ip_address: IP_ADDRESS },
      { currency: "jpy" },
    ),
    { name: "Checkout for seats", advice: FIX_OR_REPORT, work: sellSeats },
  ]) {
    await run.checklist.check(check);
  }
  return true;
}
