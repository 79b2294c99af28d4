// The catalogue's file: what the user sells, whichever the provider.
import { join } from "node:path";
import { z } from "zod";
import { PROVIDERS } from "../cli/options.ts";
import { planKeys } from "../config/plan-keys.ts";
import { CATALOG_FILE, project } from "../lib/project.ts";
import { readChecked } from "../lib/toml.ts";

/** The metadata key by which a product or a price at the provider is known as one of the file's. */
export const MARK = "tallyhook_id";

export type Metadata = Record<string, string>;

const metadata = planKeys.refine((keys) => !(MARK in keys), `${MARK}: Tallyhook sets this key itself`).default({});

/** A number with a point is refused, because `20.00` would be 20 cents. */
const AMOUNT = "Give a whole number of cents, such as 2000 for 20.00";
const amount = z.bigint(AMOUNT).min(0n, AMOUNT).max(99_999_999n, "An amount is 99,999,999 at most").transform(Number);
const currency = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z]{3}$/, "Use a currency's three letters, such as usd");
const key = z.string().regex(/^[\w-]{1,40}$/, "Use up to 40 letters, digits, dashes and underscores");
const text = z.string("Give a text in quotes").trim().min(1, "It cannot be empty");
const isFilled = (table: object): boolean => Object.keys(table).length > 0;

const price = z
  .strictObject({
    amount,
    other_currencies: z.record(currency, amount).default({}),
    interval: z
      .string()
      .trim()
      .toLowerCase()
      .pipe(z.enum(["day", "week", "month", "year"]))
      .optional(),
    interval_count: z.bigint("Give a whole number").min(1n).transform(Number).default(1),
    per_seat: z.boolean().default(false),
    metadata,
  })
  .refine((each) => each.interval || each.interval_count === 1, "interval_count needs an interval");

const NO_PRICE = 'Add a price, such as prices.monthly = { amount = 2000, interval = "month" }';
const product = z.strictObject({
  name: text,
  description: text.optional(),
  tax_code: text.optional(),
  metadata,
  prices: z.record(key, price, NO_PRICE).refine(isFilled, NO_PRICE),
});

const NO_PRODUCT = "Add a product, such as [products.pro]";
const schema = z
  .strictObject({
    provider: z.string("Name one: stripe or polar").trim().toLowerCase().pipe(z.enum(PROVIDERS)),
    currency: currency.default("usd"),
    products: z.record(key, product, NO_PRODUCT).refine(isFilled, NO_PRODUCT),
  })
  .refine(
    (catalog) => pricesOf(catalog.products).every(({ price }) => !(catalog.currency in price.other_currencies)),
    "other_currencies cannot name the catalogue's own currency",
  );

export type Catalog = z.infer<typeof schema>;
export type Product = z.infer<typeof product>;
export type Price = z.infer<typeof price>;

/** Every price, with a key such as `pro.monthly`. */
export function pricesOf(products: Record<string, Product>): { key: string; product: Product; price: Price }[] {
  return Object.entries(products).flatMap(([productKey, product]) =>
    Object.entries(product.prices).map(([priceKey, price]) => ({ key: `${productKey}.${priceKey}`, product, price })),
  );
}

export function readCatalog(path: string = join(project, CATALOG_FILE)): Catalog {
  return readChecked(path, schema);
}
