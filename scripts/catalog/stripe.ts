// The catalogue at Stripe, where a product has several prices.
import type Stripe from "stripe";
import { changedFields, Difference, type Existing, withoutEmpty } from "./difference.ts";
import { type Catalog, MARK, type Price, type Product, pricesOf } from "./file.ts";
import { describeTerms, meets, type Terms, termsOf } from "./terms.ts";

type StripeProduct = Stripe.Product & Existing;
type StripePrice = Stripe.Price & Existing;

interface Comparison {
  stripe: Stripe;
  catalog: Catalog;
  difference: Difference;
  /** The ids by the file's keys. A new product gets its id when its change is applied, which is before its prices'. */
  productIds: Map<string, string>;
}

async function everything<T extends { active: boolean }>(
  list: AsyncIterable<T>,
): Promise<(T & { isActive: boolean })[]> {
  const objects = [];
  for await (const object of list) objects.push({ ...object, isActive: object.active });
  return objects;
}

function actualTerms({
  currency,
  unit_amount,
  currency_options = {},
  recurring,
  transform_quantity,
}: Stripe.Price): Terms {
  const isPlain = recurring?.usage_type !== "metered" && !transform_quantity;
  const others = Object.entries(currency_options).map(([code, option]) => [code, option.unit_amount]);
  return {
    amounts: isPlain ? { [currency]: unit_amount, ...Object.fromEntries(others) } : { [currency]: null },
    interval: recurring?.interval,
    intervalCount: recurring?.interval_count ?? 1,
  };
}

function compareProduct(comparison: Comparison, key: string, product: Product, found?: StripeProduct): void {
  const { stripe, difference, productIds } = comparison;
  const { name, description, tax_code } = product;
  const fields = { name, description, tax_code };
  const metadata = { ...product.metadata, [MARK]: key };
  if (found) {
    productIds.set(key, found.id);
    const details = [...changedFields({ ...found }, fields), ...difference.changedMetadata(key, found, metadata)];
    difference.update(`product ${key}`, details, () => stripe.products.update(found.id, { ...fields, metadata }));
    return;
  }
  difference.create(`product ${key}`, { ...metadata, ...fields }, async () => {
    productIds.set(key, (await stripe.products.create({ ...fields, metadata: withoutEmpty(metadata) })).id);
  });
}

function newPrice({ currency }: Catalog, price: Price): Stripe.PriceCreateParams {
  const { amount, interval, interval_count, other_currencies } = price;
  const options = Object.entries(other_currencies).map(([code, unit_amount]) => [code, { unit_amount }]);
  return {
    currency,
    unit_amount: amount,
    recurring: interval && { interval, interval_count },
    currency_options: options.length > 0 ? Object.fromEntries(options) : undefined,
  };
}

function comparePrice(
  comparison: Comparison,
  productKey: string,
  key: string,
  price: Price,
  existing: StripePrice[],
): void {
  const { stripe, catalog, difference, productIds } = comparison;
  const terms = termsOf(catalog, price);
  const metadata = { ...price.metadata, [MARK]: key };
  // A price that the dashboard made for this very product, on the same terms, is used in place of a twin.
  const isFree = ({ id, isActive, metadata }: StripePrice): boolean =>
    isActive && !(MARK in metadata) && !Object.values(difference.prices).includes(id);
  const found =
    difference.find(existing, key) ?? existing.find((each) => isFree(each) && meets(actualTerms(each), terms));
  if (found) {
    difference.requireSameTerms(key, actualTerms(found), terms);
    difference.prices[key] = found.id;
    const details = difference.changedMetadata(key, found, metadata);
    difference.update(`price ${key}`, details, () => stripe.prices.update(found.id, { metadata }));
    return;
  }
  difference.create(`price ${key}, ${describeTerms(terms)}`, metadata, async () => {
    const fields = {
      ...newPrice(catalog, price),
      product: productIds.get(productKey),
      metadata: withoutEmpty(metadata),
    };
    difference.prices[key] = (await stripe.prices.create(fields)).id;
  });
}

export async function compareWithStripe(stripe: Stripe, catalog: Catalog): Promise<Difference> {
  const difference = new Difference();
  const comparison: Comparison = { stripe, catalog, difference, productIds: new Map() };
  const products = await everything(stripe.products.list({ limit: 100 }));
  const priceKeys = pricesOf(catalog.products).map(({ key }) => key);
  const pricesAt = (product: string): Promise<StripePrice[]> =>
    everything(stripe.prices.list({ product, limit: 100, expand: ["data.currency_options"] }));

  for (const [key, product] of Object.entries(catalog.products)) {
    const found = difference.find(products, key);
    if (!found) difference.noteNamesakes(products, key, product.name);
    compareProduct(comparison, key, product, found);
    const prices = found ? await pricesAt(found.id) : [];
    for (const [name, price] of Object.entries(product.prices))
      comparePrice(comparison, key, `${key}.${name}`, price, prices);
    difference.noteLeftovers(prices, priceKeys);
  }
  difference.noteLeftovers(products, Object.keys(catalog.products));
  return difference;
}
