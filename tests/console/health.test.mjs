// The console never says that all is well when it is not. The tests share one installation, and each mends its fault.
import assert from "node:assert/strict";
import { test } from "node:test";
import { API_KEY } from "../../dev/worker.ts";
import { PACK, PRO } from "../../scripts/story/catalog.ts";
import {
  card,
  commit,
  exported,
  fact,
  fits,
  follow,
  leadsToPage,
  press,
  rows,
  shows,
  useConsole,
  visit,
} from "./harness.mjs";

const world = useConsole({ now: Date.parse("2027-03-10T09:00:00Z") });

const verdict = (page) => page.locator("main .notice").first();
const title = (page) => verdict(page).locator("strong").innerText();
const alerts = (page) => card(page, "Alerts").locator("table").first().filter({ hasText: "Dismiss" });
const alert = (page, name) => alerts(page).getByRole("row", { name });
const listed = (page) => rows(page.getByRole("main"));

/** The daily crons run too, or their silence would be a fault of its own. */
async function pass(time) {
  await world.pass(time);
  for (const cron of ["0 0 * * *", "10 0 * * *"]) await world.worker.cron(cron);
  await world.worker.idle();
}

async function reconcile(page) {
  await press(page, "Reconcile account");
  const dialog = page.getByRole("dialog");
  await world.workUntil(dialog.getByText(/^(No|\d+) differences?$/));
  return dialog;
}

test("a failed set-up check is not healthy, until it is mended", async (t) => {
  await world.buy("ada", PRO);
  const page = await world.open(t);
  assert.equal(await title(page), "Healthy");
  await world.worker.settings({ API_KEY: null });
  await commit(page, "Refresh").finally(() => world.worker.settings({ API_KEY }));
  assert.equal(await title(page), "Needs attention");
  await shows(verdict(page), "API_KEY is not set");
  await commit(page, "Refresh");
  assert.equal(await title(page), "Healthy");
});

test("a purchase that was never heard of is found, shown in dollars, and repaired from the dry run's page", async (t) => {
  await world.unheard(() => world.buy("pay", PACK, { account_in: "client_reference_id" }));
  const page = await world.open(t, "#/account?id=pay");
  assert.match((await rows(await reconcile(page))).join(), /^Missing payment \S+ pay \$10\.00 paid \$0\.00 paid$/);
  await press(page, "Close");

  const [run] = (await world.admin("/v1/admin/reconciliations")).data;
  await visit(page, `#/reconciliation?id=${run.id}`);
  await fits(page, "run");
  assert.match((await exported(card(page, "Findings")))[1], /"missing_payment"/);
  await press(card(page, "Findings"), "Repair");
  await leadsToPage(page, () => press(page.getByRole("dialog"), "Repair"));
  await world.workUntil(card(page, "Findings").getByText("Repaired"));
  assert.equal(await world.available("pay"), 1000);
});

test("a product that got its plan keys after it was bought is a difference", async (t) => {
  const { product, price } = await world.act("define_product", { name: "Late", metadata: {}, price: { amount: 700 } });
  await world.buy("lat", price);
  await world.act("set_metadata", { id: product, metadata: { credits: "70" } });
  const page = await world.open(t, "#/account?id=lat");
  await shows(await reconcile(page), "$7.00 paid");
  await commit(page, "Repair");
  await world.workUntil(card(page, "Findings").getByText("Repaired"));
  assert.equal(await world.available("lat"), 70);
});

test("a repair that succeeds opens no alert", async (t) => {
  await world.unheard(() => world.buy("rep", PACK));
  await world.admin("/v1/admin/reconciliations", { repair: true });
  await world.worker.idle();
  assert.equal(await world.available("rep"), 1000);
  assert.equal(await title(await world.open(t)), "Healthy");
});

test("events that only catching up finds raise an alert, which leads to them", async (t) => {
  for (const account of ["one", "two", "three"]) {
    await world.unheard(() => world.buy(account, PACK));
    await pass({ days: 1 });
  }
  const page = await world.open(t);
  assert.equal(await title(page), "Needs attention");
  await follow(alert(page, "Webhooks do not arrive"), "Its events");
  assert.match((await listed(page)).join("\n"), /checkout.session.completed .* Done three /);
});

test("a dismissed alert is listed, and returns when another buyer pays with no account", async (t) => {
  await world.buy(null, PACK);
  await pass({ seconds: 900 });
  const page = await world.open(t);
  await press(alert(page, "Unmatched payment"), "Dismiss");
  await commit(page, "Dismiss alert");
  assert.equal(await alert(page, "Unmatched payment").count(), 0);
  assert.equal(await title(page), "Needs attention");
  await page.getByText("1 dismissed").click();
  await shows(card(page, "Alerts").locator("details"), "Unmatched payment");
  assert.match((await exported(card(page, "Alerts"))).join("\n"), /"unmatched_payment"/);

  await world.buy(null, PACK);
  await pass({ seconds: 900 });
  await commit(page, "Refresh");
  await follow(alert(page, "Unmatched payment"), "Its events");
  assert.equal((await listed(page)).length, 2);
});

test("old dead and unmatched events still count, each figure links to what it counts, and a mended alert goes at once", async (t) => {
  const mistyped = { name: "Bulk", metadata: { credits: "5k" }, price: { amount: 4000 } };
  const { product, price } = await world.act("define_product", mistyped);
  await world.buy("fay", price);
  // An event is given up only after eight attempts, of which the first and the last are made without this.
  for (let attempt = 2; attempt < 8; attempt++) await world.pass({ seconds: 3600 });
  await pass({ seconds: 42 * 3600 });
  await pass({ days: 14 });
  await world.buy("now", PACK);

  const page = await world.open(t);
  await fits(page, "overview");
  const tiles = page.locator(".tiles");
  assert.deepEqual([await fact(tiles, "Dead"), await fact(tiles, "Unmatched")], ["1", "2"]);
  const done = page.locator(".legend li", { hasText: "Done" });
  const counted = [
    [tiles.locator("div", { hasText: "Dead" }), 1],
    [tiles.locator("div", { hasText: "Unmatched" }), 2],
    [card(page, "Failures by type"), 1],
    [alert(page, "Dead event"), 1],
    [done, Number(await done.locator(".muted").innerText())],
  ];
  const links = await Promise.all(counted.map(([scope]) => scope.getByRole("link").getAttribute("href")));
  for (const [index, address] of links.entries()) {
    await visit(page, address);
    assert.equal((await listed(page)).length, counted[index][1], address);
  }

  await world.act("set_metadata", { id: product, metadata: { credits: "5000" } });
  await visit(page, links[0]);
  await press(page, "Replay these");
  await commit(page, "Replay 1 event");
  await world.worker.idle();
  await visit(page, "#/");
  assert.equal(await fact(tiles, "Dead"), "0");
  assert.equal(await alert(page, "Dead event").count(), 0);
});

test("a database with no record of two days, as after a restore, is not healthy, and the period is named", async (t) => {
  await pass({ seconds: 900 });
  await world.act("advance", { days: 1 });
  await world.unheard(() => world.buy("lost", PACK));
  await pass({ days: 1 });
  await pass({ seconds: 900 });
  const page = await world.open(t);
  assert.equal(await title(page), "Needs attention");
  await shows(alert(page, "The database was restored"), /from about Mar 29, 2027, .* to Mar 31, 2027/);
  await shows(card(page, "Scheduled jobs"), /No run is on record from Mar 29, 2027, .* to Mar 31, 2027/);
  await fits(page, "restored");
});

test("a run that waits for a provider says so, and until when", async (t) => {
  const page = await world.open(t, "#/reconciliations");
  await world.sandbox.server({ outage: true });
  t.after(() => world.sandbox.server({ outage: false }));
  await press(page, "Reconcile now");
  await world.workUntil(page.getByRole("dialog").getByText("Waiting for a provider"));
  await shows(page.getByRole("dialog"), /The run tries again at Mar \d+, 2027, \d\d:\d\d UTC/);
  await fits(page, "waiting");
  await follow(page, "Follow the run");
  assert.equal(await fact(card(page, "Run"), "Status"), "Waiting");
});
