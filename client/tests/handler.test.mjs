// What a browser can and cannot get from the handler, against the real Worker.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { getRequestListener } from "@hono/node-server";
import { API_KEY } from "../../dev/worker.ts";
import { MAX, PACK, POLAR_PRO, PRO } from "../../scripts/story/catalog.ts";
import { createHandler } from "../src/handler/index.ts";
import { Tallyhook } from "../src/index.ts";
import { useStack } from "./support.mjs";

const ORIGIN = "https://app.test";
const world = useStack({ console: false });

/** A handler, and the requests that it has made. `ask("POST portal")` is a request from one of the app's pages. */
function mount({ apiKey = API_KEY, ...options } = {}) {
  const [sent, errors] = [[], []];
  async function send(request) {
    sent.push({
      path: new URL(request.url).pathname,
      body: await request
        .clone()
        .json()
        .catch(() => null),
    });
    return fetch(request);
  }
  const handler = createHandler({
    billing: new Tallyhook({ url: world.worker.url, binding: { fetch: send }, apiKey }),
    origin: ORIGIN,
    account: (request) => request.headers.get("cookie"),
    onError: (error) => errors.push(error.code),
    ...options,
  });
  async function ask(route, { user = "ada", headers = { "x-tallyhook-page": "1" }, body } = {}) {
    const [method, path] = route.split(" ");
    // Behind a proxy, a server sees another address than the browser does.
    const url = `http://localhost:3000/api/billing/${path}`;
    const response = await handler(
      new Request(url, { method, body, headers: { ...headers, ...(user && { cookie: user }) } }),
    );
    assert.equal(response.headers.get("cache-control"), "private, no-store");
    return { ...(await response.json()), http: response.status };
  }
  return { handler, ask, sent, errors };
}

const WRITES = [
  `POST checkout?price=${PRO}`,
  "POST portal",
  "POST cancel?subscription=sub_1",
  "POST resume?subscription=sub_1",
];
const PRIVATE = ["GET account", "GET usage", "GET checkout?id=chk_1", ...WRITES];

test("the account is the session's, whatever the request names", async () => {
  const [ann, bob, { ask }] = [await world.funded(10), await world.funded(99), mount()];
  await world.billing.spend(bob, { amount: 9 });
  const naming = `?account=${bob}&account_id=${bob}&id=${bob}&user=${bob}`;
  const [own, other] = await Promise.all([ann, bob].map((user) => ask(`GET account${naming}`, { user })));
  assert.deepEqual([own.id, own.credits.available, other.credits.available], [ann, 10, 90]);
  assert.equal((await ask(`GET usage${naming}`, { user: ann })).total, 0);
  assert.equal((await ask("GET usage", { user: bob })).total, 9);
});

test("without a session there are only the plans, and no route moves credits", async () => {
  const { ask, sent } = mount();
  for (const route of PRIVATE) assert.equal((await ask(route, { user: null })).code, "signed_out");
  for (const route of [
    "POST spends",
    "POST grants",
    "POST holds",
    "POST passes",
    "DELETE account",
    "GET cancel",
    "GET ledger",
    "GET constructor",
    "OPTIONS checkout",
    "GET ",
  ]) {
    assert.equal((await ask(route)).http, 404, route);
  }
  assert.deepEqual(sent, []);
  assert.deepEqual(Object.keys(await ask("GET plans", { user: null })), ["data", "free", "http"]);
});

test("requests from other sites are refused before anything is asked", async () => {
  const { ask, sent } = mount();
  const page = { "x-tallyhook-page": "1" };
  for (const headers of [
    {},
    { origin: ORIGIN },
    ...[
      "https://other.test",
      "https://app.test.other.test",
      "https://blog.app.test",
      "http://app.test",
      "http://localhost:3000",
      "null",
      "",
    ].map((origin) => ({ ...page, origin })),
    ...["cross-site", "same-site", "none"].map((site) => ({ ...page, "sec-fetch-site": site })),
  ]) {
    for (const route of ["GET plans", ...PRIVATE]) assert.equal((await ask(route, { headers })).code, "cross_site");
  }
  assert.deepEqual(sent, []);
  for (const own of [{ "sec-fetch-site": "same-origin" }, { origin: ORIGIN, "sec-fetch-site": "same-site" }]) {
    assert.equal((await ask("GET account", { headers: { ...page, ...own } })).http, 200);
  }
});

test("a checkout takes only its price from the browser", async () => {
  const wishes = {
    success_url: "https://other.test/",
    cancel_url: "https://other.test/",
    return_url: "https://other.test/",
    trial_days: 700,
    quantity: 9,
    allow_unlisted: true,
    provider: "polar",
    currency: "jpy",
  };
  const checkout = ({ account, plan }) => ({ email: `${account}@app.test`, trial_days: plan.plan === "pro" ? 7 : 0 });
  const { ask, sent } = mount({ origin: `${ORIGIN}/`, successPath: "/thanks", returnPath: "/pricing", checkout });
  const [query, request] = [new URLSearchParams(wishes), { user: "cy", body: JSON.stringify(wishes) }];
  assert.ok((await ask(`POST checkout?price=${PRO}&${query}`, request)).url.startsWith(world.sandbox.url));
  assert.deepEqual(sent.at(-1), {
    path: "/v1/accounts/cy/checkouts",
    body: {
      price: PRO,
      provider: "stripe",
      success_url: `${ORIGIN}/thanks`,
      cancel_url: `${ORIGIN}/pricing`,
      replace: true,
      email: "cy@app.test",
      trial_days: 7,
    },
  });
  await ask(`POST portal?${query}`, request);
  assert.deepEqual(sent.at(-1).body, { return_url: `${ORIGIN}/pricing` });
});

test("a price that is unlisted, or that the app does not sell, is neither shown nor sold", async () => {
  const price = { id: "price_secret", amount: 1, interval: "month", metadata: { unlisted: "true" } };
  await world.sandbox.act({ action: "define_price", product: "prod_max", price });
  await world.billing.listPlans({ fresh: true });
  const { ask, sent } = mount({ sells: async (plan) => plan.provider === "stripe" && plan.price !== MAX });
  const shown = (await ask("GET plans")).data.map((plan) => plan.price);
  assert.deepEqual(shown.sort(), [PACK, "price_pro_annual", PRO]);
  for (const hidden of [price.id, MAX, POLAR_PRO, "price_unknown"]) {
    assert.equal((await ask(`POST checkout?price=${hidden}`)).code, "not_on_sale");
  }
  assert.ok(sent.every(({ path }) => path === "/v1/plans"));
});

test("another account's checkout and subscription cannot be reached by their ids", async () => {
  const { ask } = mount();
  const { id } = await world.billing.openCheckout("dee", { price: PACK, success_url: ORIGIN });
  const { subscription } = await world.sandbox.act({ action: "buy", price: PRO, account: "dee" });
  await world.sandbox.act({ action: "buy", price: PRO, account: "eve" });
  await world.worker.idle();
  const routes = [
    `GET checkout?id=${id}`,
    ...["cancel", "resume", "portal"].map((route) => `POST ${route}?subscription=${subscription}`),
  ];
  for (const route of routes) {
    assert.equal((await ask(route, { user: "eve" })).code, "not_found", route);
    assert.equal((await ask(route, { user: "dee" })).http, 200, route);
  }
  assert.equal((await ask(`GET checkout?id=../../dee/checkouts/${id}`, { user: "eve" })).code, "not_found");
});

test("the app decides who may manage billing, and whether spenders are shown", async () => {
  const { ask } = mount({ canManage: async ({ account }) => account === "owner" });
  for (const route of [...WRITES, "GET usage?by=spender"]) assert.equal((await ask(route)).code, "forbidden");
  for (const route of ["GET account", "GET usage?by=reason"]) assert.equal((await ask(route)).http, 200);
  assert.equal((await ask(WRITES[0], { user: "owner" })).http, 200);
  assert.equal((await mount({ usageBy: ["spender"] }).ask("GET usage?by=spender")).http, 200);
});

test("bad input gets 400, and the cause of a failure goes to the app and not to the browser", async () => {
  const { ask } = mount();
  for (const route of ["POST checkout", "GET checkout?id=..", "POST cancel?subscription=.", "GET usage?since=soon"]) {
    assert.equal((await ask(route)).http, 400, route);
  }
  const broken = mount({ apiKey: "wrong" });
  const detail = "Billing is not available right now. Please try again.";
  assert.deepEqual(
    [await broken.ask("GET account"), broken.errors],
    [{ code: "unavailable", detail, http: 503 }, ["unauthorized"]],
  );

  const failure = new Error("the session store is down");
  await assert.rejects(mount({ account: () => Promise.reject(failure) }).ask("GET account"), failure);
  for (const origin of [undefined, "", "app.test", "localhost:3000"])
    assert.throws(() => mount({ origin }), /`origin`/);
});

test("it runs on node:http", async (t) => {
  const server = createServer(getRequestListener(mount().handler));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const headers = { "x-tallyhook-page": "1", cookie: await world.funded(10) };
  const response = await fetch(`http://127.0.0.1:${server.address().port}/api/billing/account`, { headers });
  assert.equal((await response.json()).credits.available, 10);
});
