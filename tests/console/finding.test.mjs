// Finding things: search, the filters of events, one's place in a list, and what a row says.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PACK, PRO } from "../../scripts/story/catalog.ts";
import {
  card,
  commit,
  exported,
  fact,
  fits,
  follow,
  heading,
  leadsToPage,
  press,
  preview,
  rows,
  search,
  shows,
  useConsole,
  visit,
} from "./harness.mjs";

const world = useConsole({ now: Date.parse("2027-03-10T09:57:30Z") });

test("search finds every kind of buyer by e-mail, and a charge by its id, and says what each result is", async (t) => {
  await world.buy("ign", await world.define("Mug", {}), { email: "ignored@example.com" });
  await world.buy("gue", PACK, { email: "guest@example.com", guest: true });
  await world.buy("deb", PACK, { email: "debit@example.com", payment: "delay" });
  await world.buy("eli", PRO, { email: "Élise@example.com" });
  const { payment } = await world.buy("cha", PACK);
  await world.act("refund", { payment, amount: 100 });
  const [refund] = (await world.admin("/v1/admin/events?account_id=cha&type=refund")).data;
  const { object } = (await world.admin(`/v1/admin/events/stripe/${refund.id}`)).payload.data;

  const page = await world.open(t, "#/search?q=x");
  for (const [text, found] of [
    ["ignored@example.com", /ignored@example.com/],
    ["guest@example.com", /guest@example.com.* gue On free/],
    ["debit@example.com", /debit@example.com/],
    [object.charge ?? object.id, / cha On free/],
    ["élise@example.com", /lise@example.com.* eli On pro/],
  ]) {
    await search(page, text);
    assert.match((await rows(page)).join("\n"), found);
  }
  await fits(page, "search");
  assert.match((await exported(heading(page)))[1], /"eli"/);
});

test("events are filtered by words of their type and up to the end of a minute, and a replay states its filters", async (t) => {
  await world.buy("min", PRO);
  const page = await world.open(t, "#/events");
  await page.getByLabel("Account id").fill("min");
  await page.getByLabel("Type").fill("Invoice paid");
  await page.getByLabel("Until").fill("2027-03-10T09:57");
  await commit(page, "Filter");
  assert.match((await rows(page)).join("\n"), /^invoice\.paid [^\n]+ min Mar 10, 2027, 09:57 1$/);
  assert.equal((await exported(heading(page))).length, 2);
  await fits(page, "events");

  await press(page, "Replay these");
  const stated = await Promise.all(["Account", "Type", "Until"].map((name) => fact(page.getByRole("dialog"), name)));
  assert.deepEqual(stated, ["min", "Invoice paid", "Mar 10, 2027, 09:57 UTC"]);
  await fits(page, "replay");
  await press(page.getByRole("dialog"), "Close");
  await follow(page.getByRole("table"), "invoice.paid");
  await fits(page, "event");
  await visit(page, "#/reconciliations");
  await fits(page, "runs");
});

test("Back returns to the same place in a long list", async (t) => {
  for (let buyer = 0; buyer < 10; buyer++) await world.buy(`buyer-${buyer}`, PRO);
  const page = await world.open(t, "#/events");
  await press(page, "Show more");
  const link = page.locator("tbody tr").nth(29).getByRole("link").first();
  await link.scrollIntoViewIfNeeded();
  const [address, top] = [await link.getAttribute("href"), await page.evaluate(() => scrollY)];
  assert.ok(top > 500);
  await leadsToPage(page, () => link.click());
  assert.equal(await page.evaluate(() => scrollY), 0);
  await leadsToPage(page, () => page.goBack());
  assert.equal(await link.getAttribute("href"), address);
  await page.waitForFunction((wanted) => scrollY === wanted, top);
});

test("the ledger shows a bonus's expiry and names a refund's spend, and a refusal is in plain words", async (t) => {
  await world.api("/v1/accounts/led/grants", { amount: 50, expires_at: "2027-06-01T00:00:00Z" });
  const { entry } = await world.api("/v1/accounts/led/spends", { amount: 10, reason: "export" });
  await world.api(`/v1/accounts/led/spends/${entry.id}/refund`, {});
  const page = await world.open(t, "#/account?id=led");
  const [refund, spend, bonus] = await rows(card(page, "Ledger"));
  assert.ok(refund.includes(`Of the spend ${entry.id} (export, Mar 10, 2027, 09:57)`), refund);
  assert.ok(spend.includes(entry.id), spend);
  assert.match(bonus, /Bonus Expires Jun 1, 2027, 00:00/);
  assert.match((await exported(card(page, "Packs and bonuses")))[1], /2027-06-01T00:00:00Z/);

  await press(page, "Grant credits");
  await page.getByRole("spinbutton").fill("5");
  await preview(page, { Expires: "2020-01-01T00:00" });
  await press(page, "Grant 5 credits");
  await shows(page.getByRole("alert"), /^The expiry [^`_]+\.$/);
});

test("Refresh reads the plans anew, and a typo is put down to its price or its product by name", async (t) => {
  const page = await world.open(t, "#/audit");
  await visit(page, "#/plans");
  const typo = { amount: 500, interval: "month", metadata: { credits: "5k" } };
  const { price } = await world.act("define_product", { name: "Team", metadata: { plan: "team" }, price: typo });
  await world.act("define_product", {
    provider: "polar",
    name: "Bulk",
    metadata: { credits: "9k" },
    price: { amount: 900 },
  });
  await commit(page, "Refresh");
  await shows(page.locator(".notice", { hasText: "Stripe: cannot read a price of Team" }), `On the price ${price}`);
  await shows(page, "Polar: cannot read Bulk");
});
