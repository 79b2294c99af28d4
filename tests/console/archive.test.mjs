// An account's page when its older entries are in the archive.
import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { card, exported, press, rows, shows, useConsole } from "./harness.mjs";

const world = useConsole({ now: Date.parse("2027-03-10T09:00:00Z") });
const bind = (isBound) => world.worker.control("settings", { DEV_ARCHIVE: isBound ? "true" : null });

describe("with an archive", () => {
  before(async () => {
    await world.worker.control("settings", { LEDGER_RETENTION_DAYS: "35" });
    await bind(true);
    await world.api("/v1/accounts/ada/grants", { amount: 100 });
    for (const amount of [1, 2, 3]) await world.api("/v1/accounts/ada/spends", { amount });
    await world.pass({ days: 36 });
    assert.deepEqual(await world.rowsEverywhere("SELECT seq FROM ledger"), [{ seq: 1 }, { seq: 4 }]);
  });

  test("the ledger is shown and exported whole", async (t) => {
    const ledger = card(await world.open(t, "#/account?id=ada"), "Ledger");
    assert.deepEqual(await ledger.locator("[data-title=Balance]").allTextContents(), ["94", "97", "99", "100"]);
    assert.equal((await exported(ledger)).length, 5);
  });

  test("a first page that is empty is not taken for the end", async (t) => {
    const page = await world.open(t);
    // The Worker answers so when a filter matches nothing in ten files.
    await page.route(/\/ledger\?(?!.*cursor)/, (route) => route.fulfill({ json: { data: [], next: "entry_4" } }));
    await page.goto(new URL("#/account?id=ada", page.url()).href);
    const ledger = card(page, "Ledger");
    await press(ledger, "Show more");
    await ledger.locator("tbody tr").first().waitFor();
    assert.equal((await rows(ledger)).length, 3);
    assert.equal((await exported(ledger)).length, 4);
  });

  test("the rest of the page is shown when the archive cannot be read", async (t) => {
    await bind(false);
    t.after(() => bind(true));
    const page = await world.open(t, "#/account?id=ada");
    await shows(card(page, "Ledger"), "Could not load the ledger");
    await shows(card(page, "Plan and credits"), "94");
  });
});
