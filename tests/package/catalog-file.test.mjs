// The catalogue's file, as people type and save it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readCatalog } from "../../scripts/catalog/file.ts";
import { root } from "../../scripts/lib/command.ts";
import { project } from "./support.mjs";

const SAMPLE = readFileSync(join(root, "templates/tallyhook.catalog.toml"), "utf8");

function read(t, contents) {
  const { folder, write } = project(t);
  write("catalog.toml", contents);
  return readCatalog(join(folder, "catalog.toml"));
}

test("Windows' line ends and encodings, capitals and spaces change nothing", (t) => {
  const windows = `\uFEFF${SAMPLE.replaceAll("\n", "\r\n")}`;
  const typed = SAMPLE.replace('"usd"', '"USD "').replace('"stripe"', '"Stripe"').replace("20000", "20_000");
  for (const saved of [windows, Buffer.from(windows, "utf16le"), typed])
    assert.deepEqual(read(t, saved), read(t, SAMPLE));
});

test("a balance's name works with and without quotes", (t) => {
  for (const key of ["credits.images", '"credits.images"']) {
    const { products } = read(t, SAMPLE.replace("credits = 1000", `${key} = 7`));
    assert.deepEqual(products.pack.metadata, { "credits.images": "7" });
  }
});

test("the example in the docs is a catalogue", (t) => {
  const [, example] = /```toml\n(.*?)```/s.exec(readFileSync(join(root, "docs/catalog.md"), "utf8"));
  assert.equal(read(t, example).products.pro.prices.monthly.amount, 2000);
});

for (const [before, after, message] of [
  ["amount = 2000,", "amount = 20.00,", /products.pro.prices.monthly.amount: Give a whole number of cents/],
  ["amount = 2000,", 'amount = "$20",', /amount: Give a whole number of cents/],
  ["amount = 2000,", "amount = -1,", /amount: Give a whole number of cents/],
  ["amount = 2000,", "amont = 2000,", /products.pro.prices.monthly: .*"amont"/],
  ["credits = 1000", "credits = 1.000", /products.pack.metadata.credits: .*whole number/],
  ["credits = 1000", "credits = 1, credits.images = 2", /line \d+: .*needs quotes/],
  ["credits = 1000", 'tallyhook_id = "x"', /sets this key itself/],
  ['"month"', '"monthly"', /interval: .*"month"/],
  ['"Pro"', "“Pro”", /line 9: /],
  ["amount = 1000", "amount = 1000, interval_count = 3", /needs an interval/],
  ["amount = 1000", "amount = 1000, other_currencies.usd = 900", /own currency/],
  ["prices.once = { amount = 1000 }", "", /products.pack.prices: Add a price/],
  [SAMPLE, "", /provider: Name one/],
]) {
  test(`it is refused in one line: ${after || message}`, (t) => {
    assert.throws(
      () => read(t, SAMPLE.replace(before, after)),
      (error) => /^catalog\.toml.*$/.test(error.message) && message.test(error.message),
    );
  });
}
