// The React example in Chromium, on the real Worker and the sandbox.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { API_KEY } from "../dev/worker.ts";
import { launchBrowser } from "../scripts/lib/browser.ts";
import { startExample, startReactExample } from "./stack.ts";

let stack;
let app;
let browser;

before(async () => {
  stack = await startExample({ beside: [], console: false });
  [app, browser] = await Promise.all([startReactExample(stack), launchBrowser()]);
});
after(() => Promise.all([browser?.close(), app?.stop(), stack?.stop()]));

async function arrive(t, name) {
  const page = await browser.newPage({ viewport: { width: 1050, height: 800 }, locale: "en-US" });
  page.setDefaultTimeout(60_000);
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => {
    if (message.type() === "error" && !message.text().startsWith("Failed to load")) complaints.push(message.text());
  });
  t.after(async () => {
    await page.close();
    assert.deepEqual(complaints, []);
  });
  const visitor = {
    page,
    button: (name) => page.getByRole("button", { name, exact: true }),
    press: (name) => visitor.button(name).click(),
    sees: (words) => page.getByText(words).first().waitFor(),
    async signIn(user) {
      await page.getByLabel("Your name").fill(user);
      await visitor.press("Sign in");
      await visitor.button("Sign out").waitFor();
    },
    async shoot(name) {
      const folder = process.env.SCREENSHOTS;
      if (folder) await page.screenshot({ path: join(folder, `shouter-${name}.png`), fullPage: true });
    },
  };
  await page.goto(app.url);
  if (name) await visitor.signIn(name);
  return visitor;
}

test("a visitor signs in, buys a plan, spends, upgrades and cancels", async (t) => {
  const { page, button, press, sees, signIn, shoot } = await arrive(t);
  await press("Choose Pro $20.00 a month");
  assert.equal(await page.evaluate(() => document.activeElement.id), "name");
  await shoot("signed-out");
  await signIn("Zoë <b>");
  await sees("10 credits left");

  // With no webhook delivered, the success page alone must bring the plan.
  await stack.sandbox.server({ deliver: false });
  await press("Choose Max $60.00 a month");
  await button("Pay").waitFor();
  await page.goBack();
  await button("Choose Pro $20.00 a month").press("Enter");
  await press("Pay");
  await sees("Thank you.");
  await sees("You are on the pro plan");
  assert.ok(await button("Your plan Pro $20.00 a month").isDisabled());
  await stack.sandbox.server({ deliver: true });

  await page.getByLabel("Your text").fill("élan <b>bites</b> dog");
  await press("Shout");
  await sees("Credits used this month: 3");
  await sees("497 credits left");
  const meter = page.getByRole("meter", { name: "497 of your plan's 500 credits." });
  assert.deepEqual(await meter.evaluate(({ value, max }) => [value, max]), [497, 500]);
  await shoot("pro");

  await press("Choose Max $60.00 a month");
  await press("Confirm");
  await sees("Unlimited posters");
  await press("Choose 1,000 credits $10.00 once");
  await press("Pay");
  await sees("Plus 1,000 credits extra.");

  await press("Cancel");
  await sees("It ends on");
  await page.setViewportSize({ width: 375, height: 700 });
  await shoot("phone");
  await press("Keep this plan");
  await button("Cancel").waitFor();
  await press("Cards and invoices");
  await page.getByRole("link", { name: "Back to the app" }).click();
  await sees("2,997 credits left");
});

test("the success page waits for a payment that is not there yet", async (t) => {
  const { page, sees } = await arrive(t, "slow");
  const request = { price: "price_pack", success_url: app.url };
  const { id, url } = await stack.api("/v1/accounts/slow/checkouts", request);
  await page.goto(`${app.url}/?checkout=${id}`);
  await sees("We are waiting for your payment.");
  await stack.sandbox.act({ action: "complete_checkout", checkout: url.split("/").pop(), payment: "pay" });
  await sees("1,010 credits left");
});

test("the next user of a page never sees what the last one had, even from a late reply", async (t) => {
  await stack.api("/v1/accounts/rich/grants", { amount: 7000 });
  const { page, press, sees, signIn } = await arrive(t, "rich");
  await sees("7,010 credits left");

  const replies = [];
  let arrived = Promise.withResolvers();
  await page.route("**/api/billing/account", async (route) => {
    const response = await route.fetch();
    replies.push(() => route.fulfill({ response }));
    arrived.resolve();
  });
  await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
  await arrived.promise;
  arrived = Promise.withResolvers();
  await press("Sign out");
  await signIn("poor");
  await arrived.promise;
  const showsRich = async () => (await page.locator("body").innerText()).includes("7,0");
  assert.equal(await showsRich(), false);

  const [late, ...own] = replies;
  for (const send of own) await send();
  await sees(/^10 credits left/);
  await Promise.all([page.waitForEvent("requestfinished"), late()]);
  await page.evaluate(() => new Promise(requestAnimationFrame));
  assert.equal(await showsRich(), false);
});

test("what was shown goes when the session has ended in another tab", async (t) => {
  const { page, sees } = await arrive(t, "leaver");
  await sees("10 credits left");
  await page.context().clearCookies();
  await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
  await page.getByText("10 credits left").waitFor({ state: "detached" });
  assert.equal(await page.getByRole("meter").count(), 0);
});

test("failures are announced, and can be tried again", async (t) => {
  const { page, button, press, shoot } = await arrive(t, "unlucky");
  const alert = page.locator("[data-tallyhook=pricing-table]").getByRole("alert");
  await page.route("**/api/billing/**", (route) => route.abort());
  await page.reload();
  assert.equal(await alert.textContent(), "The server did not answer. Please try again.");
  await shoot("failure");
  await page.unrouteAll();
  await press("Try again");
  await button("Choose Pro $20.00 a month").waitFor();

  await stack.sandbox.act({ action: "buy", price: "price_pro_monthly", account: "unlucky" });
  await stack.worker.idle();
  await press("Choose Pro $20.00 a month");
  assert.equal(await alert.textContent(), "You have this plan already, or a payment is on its way.");
  assert.match(await page.evaluate(() => document.activeElement.textContent), /Choose/);
});

test("the page holds no key, and a form on another origin cannot use the session", async (t) => {
  const { page } = await arrive(t, "careful");
  assert.ok(!(await (await fetch(`${app.url}/page.js`)).text()).includes(API_KEY));

  // Another port is the same site, so the browser does send the cookie.
  const form = `<form method="post" action="${app.url}/api/billing/checkout?price=price_pack"><button>Go</button></form>`;
  const other = createServer((_, response) => response.setHeader("content-type", "text/html").end(form));
  await once(other.listen(0, "127.0.0.1"), "listening");
  t.after(() => other.close().closeAllConnections());
  await page.goto(`http://127.0.0.1:${other.address().port}`);
  const [response] = await Promise.all([page.waitForResponse("**/checkout?*"), page.getByRole("button").click()]);
  assert.match(await response.request().headerValue("cookie"), /careful/);
  assert.equal(response.status(), 403);
  assert.deepEqual((await stack.admin("/v1/admin/accounts/careful")).checkouts, []);
});
