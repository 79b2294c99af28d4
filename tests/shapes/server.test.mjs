// The sandbox's server: delivery, the clock, faults, and its pages in Chromium.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { launchBrowser } from "../../scripts/lib/browser.ts";
import { openShop } from "./support.mjs";

/** An app that keeps what is posted to it. */
async function openApp(t, { sandbox }) {
  const posts = [];
  const server = createServer(async (request, response) => {
    if (request.method === "POST") posts.push({ headers: request.headers, ...JSON.parse(await text(request)) });
    response.end("the app");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  await sandbox.server({ webhook_base: url, deliver: true, clock_url: `${url}/clock` });
  return { url, posts };
}

/** The native build and the wasm build have different sockets and timers. */
function testBothBuilds(name, body) {
  for (const wasm of [false, true]) {
    test(`${wasm ? "wasm" : "native"}: ${name}`, async (t) => body(t, await openShop(t, "stripe", { wasm })));
  }
}

function callStripe({ env }, path, form) {
  const headers = { authorization: `Bearer ${env.STRIPE_SECRET_KEY}` };
  const post = form && { method: "POST", body: new URLSearchParams(form) };
  return fetch(`${env.STRIPE_API_BASE}/v1${path}`, { headers, ...post });
}

testBothBuilds("each event is delivered at its own time, after the clock URL has been told", async (t, shop) => {
  const { posts } = await openApp(t, shop);
  await shop.act("buy", { price: shop.pro.price });
  const { deliveries, now } = await shop.act("advance", { months: 2, days: 1 });
  const renewal = ["customer.subscription.updated 200", "invoice.paid 200"];
  assert.deepEqual(
    deliveries.map(({ kind, status }) => `${kind} ${status}`),
    [...renewal, ...renewal],
  );
  let told;
  for (const post of posts) {
    if (post.now) told = post.now / 1000;
    else assert.ok(post.created === told && post.headers["stripe-signature"].startsWith(`t=${told},`));
  }
  assert.equal(told, now);
});

testBothBuilds("delayed calls wait side by side, and an outage answers 503", async (_, shop) => {
  // One after another, these would outlast the test's time limit.
  await shop.sandbox.server({ delay_ms: 2000 });
  const replies = await Promise.all(Array.from({ length: 400 }, () => callStripe(shop, "/prices?limit=1")));
  assert.deepEqual([...new Set(replies.map((reply) => reply.status))], [200]);
  await shop.sandbox.server({ delay_ms: 0, outage: true });
  assert.equal((await callStripe(shop, "/prices")).status, 503);
});

testBothBuilds("a buyer is declined, pays, changes plan, fixes the card and cancels", async (t, shop) => {
  const app = await openApp(t, shop);
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const page = await browser.newPage();
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const sees = (words) => page.getByText(words).first().waitFor();
  const create = async (path, form) => (await callStripe(shop, path, form)).json();

  const customer = (await create("/customers", {})).id;
  const session = await create("/checkout/sessions", {
    customer,
    mode: "subscription",
    "line_items[0][price]": shop.pro.price,
    "line_items[0][quantity]": 1,
    success_url: `${app.url}/done?id={CHECKOUT_SESSION_ID}`,
  });
  await page.goto(session.url);
  await sees("Pro <b>é</b>");
  await press("Decline");
  await sees("Your card was declined.");
  await press("Pay");
  await page.waitForURL(`${app.url}/done?id=${session.id}`);
  assert.equal(app.posts.at(-1).type, "checkout.session.completed");

  const configuration = await create("/billing_portal/configurations", {
    "features[subscription_update][enabled]": true,
    "features[subscription_update][proration_behavior]": "always_invoice",
    "features[subscription_update][products][0][product]": shop.max.product,
    "features[subscription_update][products][0][prices][0]": shop.max.price,
  });
  const portal = await create("/billing_portal/sessions", {
    customer,
    configuration: configuration.id,
    return_url: `${app.url}/billing`,
  });
  await page.goto(portal.url);
  await press("Switch to Max, $80.00 a month");
  await page.getByRole("heading", { name: "Max, $80.00 a month" }).waitFor();
  await press("Make the card fail");
  await page.getByRole("link", { name: "Tallyhook sandbox" }).click();
  await press("+1 month");
  await press("+1 hour");
  await sees("past due");
  await page.goto(portal.url);
  await press("Fix the card");
  await sees("Status: active");
  await press("Cancel now");
  await sees("Status: canceled");
  assert.equal(app.posts.at(-1).type, "customer.subscription.deleted");
  await page.getByRole("link", { name: "Back to the app" }).click();
  await page.waitForURL(`${app.url}/billing`);
});
