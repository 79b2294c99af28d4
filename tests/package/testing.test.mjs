// What an app's own tests can do with tallyhook-server/testing.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { startTallyhook } from "../../dev/testing.ts";
import { root } from "../../scripts/lib/command.ts";
import { json } from "../../scripts/lib/http.ts";
import { project } from "./support.mjs";

test("the clock brings renewals, an annual plan's months and the end of grace", async (t) => {
  const catalog = join(root, "templates/tallyhook.catalog.toml");
  const tallyhook = await startTallyhook({ catalog, vars: { GRACE_DAYS: "2" }, now: new Date("2027-01-31T09:00:00Z") });
  t.after(tallyhook.stop);
  const call = (path, body) => {
    const headers = { authorization: `Bearer ${tallyhook.apiKey}`, "idempotency-key": crypto.randomUUID() };
    return json(`${tallyhook.url}/v1/accounts/${path}`, { headers, body });
  };
  const balances = () => Promise.all(["ada", "ben", "cy"].map(async (id) => (await call(id)).credits.available));

  const { url } = await call("ada/checkouts", {
    price: tallyhook.prices["pro.monthly"],
    success_url: "https://example.com",
  });
  await tallyhook.pay(url);
  await tallyhook.buy("ben", "pro.yearly");
  const { customer } = await tallyhook.buy("cy", "max.monthly");
  await tallyhook.act({ action: "set_card", customer, works: false });
  for (const id of ["ada", "ben"]) await call(`${id}/spends`, { amount: 120 });
  assert.deepEqual(await balances(), [380, 380, 2000]);

  await tallyhook.advance({ months: 1, hours: 1 });
  assert.deepEqual(await tallyhook.now(), new Date("2027-02-28T10:00:00Z"));
  assert.deepEqual(await balances(), [500, 500, 2000]);
  await tallyhook.advanceTo(new Date("2027-03-03T00:00:00Z"));
  assert.deepEqual(await balances(), [500, 500, 0]);

  for (const duration of [{ days: -1 }, { days: 0.5 }, { weeks: 1 }, 1000])
    await assert.rejects(tallyhook.advance(duration), /advance takes/);
  await assert.rejects(tallyhook.advanceTo(new Date("2027-01-01")), /cannot go back/);
});

test("a Polar catalogue in euros sells too, and a setting that cannot be read is named", async (t) => {
  const { folder, write } = project(t);
  write(
    "catalog.toml",
    `provider = "polar"
    currency = "eur"
    products.pack = { name = "Pack", metadata.credits = 70, prices.once.amount = 900 }`,
  );
  const catalog = join(folder, "catalog.toml");
  await assert.rejects(startTallyhook({ catalog, vars: { GRACE_DAYS: "soon" } }), /GRACE_DAYS/);

  const { url, apiKey, prices, pay, stop } = await startTallyhook({ catalog });
  t.after(stop);
  const headers = { authorization: `Bearer ${apiKey}` };
  const body = { price: prices["pack.once"], success_url: "https://example.com" };
  await pay((await json(`${url}/v1/accounts/dee/checkouts`, { headers, body })).url);
  assert.equal((await json(`${url}/v1/accounts/dee`, { headers })).credits.available, 70);
});
