// The catalogue at Polar, where a product has one interval. So each price of the file is a product there.
import type { models, PolarCore } from "@polar-sh/sdk/2026-10";
import { createProductsService } from "@polar-sh/sdk/2026-10/services/products";
import { changedFields, Difference, type Existing, withoutEmpty } from "./difference.ts";
import { type Catalog, MARK, type Price, pricesOf } from "./file.ts";
import { amountsOf, describeTerms, type Terms, termsOf } from "./terms.ts";

type PolarPrice = models.Product["prices"][number];
type NewPrice = models.ProductPriceFixedCreate | models.ProductPriceSeatBasedCreate;

function amountOf(price: PolarPrice): number | null {
  if (price.amount_type === "fixed") return price.price_amount;
  const tiers = price.amount_type === "seat_based" ? price.seat_tiers.tiers : [];
  return tiers.length === 1 ? (tiers[0]?.price_per_seat ?? null) : null;
}

function actualTerms(product: models.Product): Terms {
  const prices = product.prices.filter(({ is_archived }) => !is_archived);
  const amounts: Terms["amounts"] = {};
  // Several prices in one currency are billed together, so they have no single amount.
  for (const price of prices) amounts[price.price_currency] = price.price_currency in amounts ? null : amountOf(price);
  return {
    amounts,
    interval: product.recurring_interval ?? undefined,
    intervalCount: product.recurring_interval_count ?? 1,
    perSeat: prices.some(({ amount_type }) => amount_type === "seat_based"),
  };
}

function newPrices(catalog: Catalog, price: Price): NewPrice[] {
  return Object.entries(amountsOf(catalog, price)).map(([currency, amount]) => {
    const price_currency = currency as models.PresentmentCurrency;
    return price.per_seat
      ? { amount_type: "seat_based", price_currency, seat_tiers: { tiers: [{ min_seats: 1, price_per_seat: amount }] } }
      : { amount_type: "fixed", price_currency, price_amount: amount };
  });
}

export async function compareWithPolar(polar: PolarCore, catalog: Catalog): Promise<Difference> {
  const service = createProductsService(polar);
  const difference = new Difference();
  const products: (models.Product & Existing)[] = [];
  for await (const each of service.iterList({ limit: 100 })) products.push({ ...each, isActive: !each.is_archived });

  const wanted = pricesOf(catalog.products);
  for (const { key, product, price } of wanted) {
    const fields = { name: product.name, description: product.description };
    const metadata = { ...product.metadata, ...price.metadata, [MARK]: key };
    const terms = { ...termsOf(catalog, price), perSeat: price.per_seat };
    const found = difference.find(products, key);
    if (found) {
      difference.requireSameTerms(key, actualTerms(found), terms);
      difference.prices[key] = found.id;
      const details = [...changedFields({ ...found }, fields), ...difference.changedMetadata(key, found, metadata)];
      // Polar replaces all the metadata. It leaves the prices alone as long as the update does not name them.
      const changes = { ...fields, metadata: withoutEmpty({ ...found.metadata, ...metadata }) };
      difference.update(`product ${key}`, details, () => service.update(found.id, changes));
    } else {
      difference.noteNamesakes(products, key, product.name);
      const { interval: recurring_interval, interval_count: recurring_interval_count } = price;
      const oneTime = { ...fields, metadata: withoutEmpty(metadata), prices: newPrices(catalog, price) };
      const created = recurring_interval ? { ...oneTime, recurring_interval, recurring_interval_count } : oneTime;
      difference.create(`product ${key}, ${describeTerms(terms)}`, { ...metadata, ...fields }, async () => {
        difference.prices[key] = (await service.create(created)).id;
      });
    }
  }
  difference.noteLeftovers(
    products,
    wanted.map(({ key }) => key),
  );
  return difference;
}
