// Pushing a catalogue to a sandbox that stands for the user's account at the provider.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { startSandbox } from "../../dev/sandbox.ts";
import { readCatalog } from "../../scripts/catalog/file.ts";
import { providers } from "../../scripts/catalog/providers.ts";
import { json } from "../../scripts/lib/http.ts";
import { fails, succeeds } from "../scripts/newcomer.mjs";
import { pricesIn, project } from "./support.mjs";

const FILE = "tallyhook.catalog.toml";

async function shop(t, provider) {
  const sandbox = await startSandbox({ wasm: true });
  t.after(sandbox.stop);
  const { env } = await sandbox.state();
  const user = project(t);
  await succeeds(user.tallyhook(["init", "--provider", provider]));
  const key = env[providers[provider].key];
  const get = (path) => json(`${sandbox.url}/${provider}/v1/${path}`, { headers: { authorization: `Bearer ${key}` } });

  /** All that the provider has, with each price's amount and the metadata that applies to it. */
  async function offers() {
    if (provider === "polar") {
      const { items } = await get("products/?limit=100");
      return items.map(({ id, name, metadata, prices }) => ({ id, name, metadata, amount: prices[0].price_amount }));
    }
    const { data } = await get("prices?limit=100&expand[]=data.product");
    return data.map(({ id, product, metadata, unit_amount: amount }) => {
      return { id, name: product.name, metadata: { ...product.metadata, ...metadata }, amount };
    });
  }

  const compare = () => providers[provider].compare(readCatalog(join(user.folder, FILE)), key, "test", env);
  return {
    ...user,
    sandbox,
    offers,
    offer: async (name) => (await offers()).find(({ metadata }) => metadata.tallyhook_id === name),
    push: (args, more) => user.tallyhook(["catalog", "push", ...args], { ...env, ...more }),
    compare,
    async apply() {
      const difference = await compare();
      await difference.apply();
      assert.deepEqual((await compare()).changes, [], "a second push has nothing to do");
      return difference;
    },
  };
}

for (const provider of ["stripe", "polar"]) {
  test(`${provider}: it shows the difference, and makes it only when told to`, async (t) => {
    const { push, offers } = await shop(t, provider);
    assert.match(await fails(push([]), /add --yes/), /\+ \w+ pro\.monthly, 20\.00 usd a month/);
    assert.deepEqual(await offers(), []);

    const prices = pricesIn(await succeeds(push(["--yes"])));
    const made = await offers();
    const amounts = Object.entries(prices).map(([key, id]) => [key, made.find((each) => each.id === id).amount]);
    assert.deepEqual(Object.fromEntries(amounts), {
      "pro.monthly": 2000,
      "pro.yearly": 20000,
      "max.monthly": 6000,
      "pack.once": 1000,
    });
    assert.equal(made.length, 4);
  });

  test(`${provider}: later pushes`, async (t) => {
    const { sandbox, edit, compare, apply, offer, offers } = await shop(t, provider);
    const { prices } = await apply();

    await t.test("change names and plan keys, and keep ids and the keys of others", async () => {
      await sandbox.act({ action: "set_metadata", id: prices["pro.monthly"], metadata: { crm: "17" } });
      edit(FILE, 'name = "Pro"', 'name = "Pro Plus"\ndescription = "For teams"');
      edit(FILE, "credits = 500", "credits = 600");
      edit(FILE, "limit_seats = 5", 'limit_seats = ""');
      const { changes, notes } = await apply();
      assert.deepEqual(changes[0].details, [
        "name: Pro -> Pro Plus",
        "description = For teams",
        "credits: 500 -> 600",
        "limit_seats: 5 -> (deleted)",
      ]);
      assert.match(notes.join(), /pro.monthly also has the key crm/);
      const metadata = { plan: "pro", credits: "600", features: "api_access", crm: "17", tallyhook_id: "pro.monthly" };
      assert.deepEqual(await offer("pro.monthly"), {
        id: prices["pro.monthly"],
        name: "Pro Plus",
        metadata,
        amount: 2000,
      });
    });

    await t.test("refuse another amount, interval or currency", async () => {
      const terms = 'amount = 2000, interval = "month"';
      for (const changed of [
        'amount = 2500, interval = "month"',
        'amount = 2000, interval = "week"',
        `${terms}, interval_count = 3`,
        `${terms}, other_currencies.eur = 1900`,
      ]) {
        edit(FILE, terms, changed);
        await assert.rejects(compare(), /pro.monthly costs 20.00 usd a month, and the file says .* new key/);
        edit(FILE, changed, terms);
      }
    });

    await t.test("add a price under a new key, and leave the old one on sale", async () => {
      edit(
        FILE,
        "prices.monthly = { amount = 2000,",
        "prices.quarterly = { interval_count = 3, other_currencies.chf = 4500, amount = 5000,",
      );
      assert.match((await apply()).notes.join(), /pro.monthly .* stays on sale/);
      assert.deepEqual([(await offer("pro.monthly")).amount, (await offer("pro.quarterly")).amount], [2000, 5000]);
      await sandbox.act({ action: "buy", price: prices["pro.monthly"] });
    });

    await t.test("neither revive nor copy what was archived", async () => {
      const before = await offers();
      await sandbox.act({ action: "archive", id: prices["pro.yearly"] });
      assert.match((await apply()).notes.join(), /pro.yearly is archived/);
      assert.deepEqual(await offers(), before);
    });
  });

  test(`${provider}: products from the dashboard, past the first page`, async (t) => {
    const { sandbox, compare, apply } = await shop(t, provider);
    const define = (fields) =>
      sandbox.act({ action: "define_product", provider, price: { amount: 6000, interval: "month" }, ...fields });
    const filler = () => Promise.all(Array.from({ length: 101 }, () => define({ name: "Other" })));
    await filler();
    const { product, price } = await define({ name: "Max" });
    await filler();
    assert.match((await compare()).notes.join(), new RegExp(`${product} is called "Max" too`));

    const metadata = { tallyhook_id: provider === "stripe" ? "max" : "max.monthly" };
    await sandbox.act({ action: "set_metadata", id: product, metadata });
    assert.equal((await apply()).prices["max.monthly"], price);

    await define({ name: "Max (copy)", metadata });
    await assert.rejects(compare(), /have the same tallyhook_id/);
  });

  test(`${provider}: a push that was cut off is finished by the next`, async (t) => {
    const { edit, compare, apply, offers } = await shop(t, provider);
    edit(FILE, "amount = 6000,", "amount = 6000, per_seat = true,");
    await (await compare()).changes[0].apply();
    await apply();
    assert.equal((await offers()).length, 4);
  });
}

test("nothing is made by a dry run, a wrong key, or a catalogue that would fail", async (t) => {
  const { push, edit, offers } = await shop(t, "polar");
  assert.match(await succeeds(push(["--dry-run", "--yes"])), /Nothing was changed/);
  await fails(push(["live", "--provider", "stripe"]), /sk_live_/);
  await fails(push(["--yes"], { POLAR_ACCESS_TOKEN: "" }), /Set POLAR_ACCESS_TOKEN/);
  assert.doesNotMatch(
    await fails(push(["--yes"], { POLAR_ACCESS_TOKEN: "polar_oat_wrong" }), /POLAR_ACCESS_TOKEN/),
    /oat_wrong/,
  );

  edit(FILE, "credits = 1000", 'credits = "5k"');
  await fails(push(["--yes"]), /1,000 credits.*5k/);
  edit(FILE, "amount = 1000", "amount = 10");
  await fails(push(["--yes"]), /Polar would refuse product pack.once.*: Amount must be at least 50\n$/);
  assert.deepEqual(await offers(), []);
});
