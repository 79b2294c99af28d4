// The built console in Chromium, on the real Worker and the sandbox.
import assert from "node:assert/strict";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { after, before } from "node:test";
import { startStack } from "../../dev/stack.ts";
import { ADMIN_KEY } from "../../dev/worker.ts";
import { launchBrowser } from "../../scripts/lib/browser.ts";
import { openShop } from "../../scripts/story/catalog.ts";

export const PHONE = { viewport: { width: 320, height: 640 }, isMobile: true, hasTouch: true };

const SHARDS = Number(process.env.TALLYHOOK_SHARDS ?? 0);

/** Starts everything before the file's tests, and stops it after them. */
export function useConsole({ now = Date.now() } = {}) {
  let browser;
  const world = {
    async buy(account, price, more = {}) {
      const made = await world.sandbox.act({ action: "buy", price, account, ...more });
      await world.worker.idle();
      return made;
    },

    account: (id) => world.api(`/v1/accounts/${encodeURIComponent(id)}`),

    available: async (id) => (await world.account(id)).credits.available,

    /** A query's rows from D1 and from every shard, so that a test need not know where an account lives. */
    async rowsEverywhere(sql) {
      const databases = ["directory", ...Array.from({ length: SHARDS }, (_, shard) => `shard-${shard}`)];
      const answers = await Promise.all(databases.map((database) => world.worker.control("sql", { sql, database })));
      return answers.flatMap((answer) => answer.rows);
    },

    /** Makes a Stripe product of $30, and gives its price. */
    async define(name, metadata, interval, more) {
      const price = { amount: 3000, interval };
      return (await world.sandbox.act({ action: "define_product", name, metadata, price, ...more })).price;
    },

    /** Plays an action at the provider, and lets the Worker finish with its events. */
    async act(action, more) {
      const made = await world.sandbox.act({ action, ...more });
      await world.worker.idle();
      return made;
    },

    /** Does something at the provider whose webhooks never arrive. */
    async unheard(work) {
      await world.sandbox.server({ deliver: false });
      const made = await work();
      await world.sandbox.take();
      await world.sandbox.server({ deliver: true });
      return made;
    },

    /** Moves the clock on, and runs the cron of every quarter hour. */
    async pass(time) {
      await world.act("advance", time);
      await world.worker.cron("*/15 * * * *");
      await world.worker.idle();
    },

    /** A new tab. The test fails if the page throws, opens an alert or breaks its content security policy. */
    async open(t, address = "", { signedIn = true, ...options } = {}) {
      const page = await browser.newPage(options);
      page.setDefaultTimeout(60_000);
      const faults = [];
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
      await page.exposeFunction("reportViolation", (directive) => faults.push(`violated ${directive}`));
      await page.addInitScript(() =>
        addEventListener("securitypolicyviolation", (event) => window.reportViolation(event.violatedDirective)),
      );
      t.after(async () => {
        await page.close();
        assert.deepEqual(faults, []);
      });
      await page.goto(`${world.worker.url}/admin${address}`);
      if (signedIn) await signIn(page);
      return page;
    },

    /** Runs the queue's messages, as Cloudflare would, until `locator` shows. */
    async workUntil(locator) {
      let waiting = true;
      const shown = locator.waitFor().finally(() => {
        waiting = false;
      });
      while (waiting) await Promise.race([shown, world.worker.idle().then(() => locator.page().waitForTimeout(200))]);
      await shown;
    },
  };

  before(async () => {
    const vars = SHARDS > 0 ? { SHARD_COUNT: String(SHARDS) } : {};
    Object.assign(world, await startStack({ now: Math.floor(now / 1000), vars }));
    await openShop(world.sandbox);
    browser = await launchBrowser();
  });
  after(() => Promise.all([browser?.close(), world.stop?.()]));
  return world;
}

export async function signIn(page, key = ADMIN_KEY) {
  await page.getByLabel("Admin key").fill(key);
  await page.keyboard.press("Enter");
  await page.getByRole("navigation").waitFor();
  await loaded(page);
}

export function loaded(page) {
  return page.locator("[aria-busy]").first().waitFor({ state: "detached" });
}

/** Does something that draws a page, and waits until that page has loaded. */
export async function leadsToPage(page, act) {
  const heading = await page.locator("h1").elementHandle();
  await act();
  await heading.waitForElementState("hidden");
  await loaded(page);
}

export function visit(page, address) {
  return leadsToPage(page, () => page.goto(new URL(address, page.url()).href));
}

export function follow(scope, name) {
  const link = scope.getByRole("link", { name, exact: true }).first();
  return leadsToPage(link.page(), () => link.click());
}

export function press(scope, name) {
  return scope.getByRole("button", { name, exact: true }).click();
}

/** Presses a button that draws the page again: a dialog's confirm, or Refresh. */
export function commit(page, name) {
  return leadsToPage(page, () => press(page, name));
}

export async function search(page, text) {
  await page.getByRole("searchbox").fill(text);
  await leadsToPage(page, () => page.keyboard.press("Enter"));
}

export function card(page, name) {
  return page.getByRole("region", { name, exact: true });
}

/** The five steps of the latest purchase, each as "how it stands: what it says". */
export async function journey(page) {
  const steps = await card(page, "Latest purchase").getByRole("listitem").all();
  const read = async (step) =>
    `${await step.getByRole("img").getAttribute("aria-label")}: ${await step.locator("strong").textContent()}`;
  return Promise.all(steps.map(read));
}

export async function shows(locator, text) {
  await locator.getByText(text).first().waitFor();
}

/** A table's rows, each as one line. */
export async function rows(scope) {
  const texts = await scope.locator("tbody tr").allInnerTexts();
  return texts.map((line) => line.replace(/\s+/g, " ").trim());
}

/** The value beside a name, in a list of facts or on a tile. */
export function fact(scope, name) {
  return scope.locator(`dt:text-is("${name}") + dd`).innerText();
}

/** Fills in a dialog's fields by their labels, and waits for its preview. */
export async function preview(page, fields = {}) {
  const dialog = page.getByRole("dialog");
  for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label).fill(value);
  await press(dialog, "Preview");
  await loaded(page);
  return dialog;
}

/** Presses a confirm whose request is carried out, and whose reply is lost. */
export async function loseReply(page, route, label) {
  await page.route(route, (request) => request.fetch().then(() => request.abort()), { times: 1 });
  await press(page.getByRole("dialog"), label);
  await shows(page.getByRole("alert"), "It may have gone through");
}

/** The lines of the file that the "Export CSV" button in `scope` saves. */
export async function exported(scope) {
  const [download] = await Promise.all([scope.page().waitForEvent("download"), press(scope, "Export CSV")]);
  return (await text(await download.createReadStream())).trimEnd().split(/\r?\n/);
}

export function heading(page) {
  return page.locator("main > header");
}

/** Checks that what is open fits a phone. With SCREENSHOTS set to a folder, it also leaves pictures there. */
export async function fits(page, name) {
  const desk = page.viewportSize();
  const folder = process.env.SCREENSHOTS;
  const fullPage = (await page.getByRole("dialog").count()) === 0;
  for (const [viewport, colorScheme] of [
    [PHONE.viewport, "dark"],
    [desk, "light"],
  ]) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    if (folder) await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`), fullPage });
    const overflows = (boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.tagName);
    assert.deepEqual(await page.locator("html, dialog").evaluateAll(overflows), [], name);
  }
}
