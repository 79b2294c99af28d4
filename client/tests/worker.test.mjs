// The client against the real Worker.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { Webhook } from "standardwebhooks";
import { API_KEY } from "../../dev/worker.ts";
import { PRO } from "../../scripts/story/catalog.ts";
import { CaptureError, InsufficientCreditsError, Tallyhook, verifyNotification } from "../src/index.ts";
import { useStack } from "./support.mjs";

const NOTIFY_SECRET = `whsec_${btoa("a key of thirty-two bytes, this.")}`;
const world = useStack({
  beside: [{ name: "app", entry: join(import.meta.dirname, "bound.mjs"), vars: { API_KEY, NOTIFY_SECRET } }],
});

/** A client whose requests all arrive, but which hears no reply to those that `loses` picks. */
function lossy(loses, options) {
  let sent = 0;
  async function send(request) {
    const response = await fetch(request);
    if (!loses(++sent, request)) return response;
    await response.arrayBuffer();
    throw new Error("connection reset");
  }
  return new Tallyhook({ url: world.worker.url, binding: { fetch: send }, apiKey: API_KEY, ...options });
}

async function inWorker(method, ...args) {
  return (await fetch(world.worker.direct.app, { method: "POST", body: JSON.stringify({ method, args }) })).json();
}

test("sells a plan, opens the portal and deletes the account once it has ended", async () => {
  const { billing, sandbox, worker } = world;
  const pro = (await billing.listPlans()).data.find((plan) => plan.price === PRO);
  assert.deepEqual([pro.plan, pro.credits, pro.amount], ["pro", 500, 2000]);
  const { id, url } = await lossy((n) => n === 1).openCheckout("ada", { price: PRO, success_url: "https://app.test/" });
  assert.equal((await billing.getCheckout("ada", id)).status, "open");
  assert.equal((await world.admin("/v1/admin/accounts/ada")).checkouts.length, 1);

  await sandbox.act({ action: "complete_checkout", checkout: url.split("/").pop(), payment: "pay" });
  assert.equal((await billing.getCheckout("ada", id)).status, "fulfilled");
  const { plan, credits, subscription } = await billing.getAccount("ada");
  assert.deepEqual([plan, credits.available], ["pro", 500]);
  assert.ok((await billing.openPortal("ada", { return_url: "https://app.test/" })).url.startsWith(sandbox.url));

  await assert.rejects(billing.deleteAccount("ada"), { code: "already_subscribed", status: 409 });
  await sandbox.act({ action: "cancel", subscription: subscription.id, when: "now" });
  await worker.idle();
  await lossy((n) => n === 1).deleteAccount("ada");
  await assert.rejects(billing.grant("ada", { amount: 1 }), { code: "not_found" });
});

test("every write happens once although its first reply is lost", async () => {
  const [billing, account] = [lossy((n) => n % 2 === 1), "lossy"];
  const granted = await billing.grant(account, { amount: 100 });
  const spent = await billing.spend(account, { amount: 30, reason: "export", metadata: { job: 7 } });
  const refunded = await billing.refundSpend(account, spent.entry.id, { amount: 10 });
  const [kept, dropped] = [await billing.hold(account, { amount: 20 }), await billing.hold(account, { amount: 5 })];
  const replies = [granted, spent, refunded, kept, dropped];
  assert.deepEqual(
    replies.map((reply) => reply.credits.available),
    [100, 70, 80, 60, 55],
  );
  assert.ok(replies.every((reply) => reply.replayed));
  assert.deepEqual([spent.entry.reason, spent.entry.metadata], ["export", { job: 7 }]);

  await billing.captureHold(account, kept.hold.id, { amount: 12 });
  await billing.releaseHold(account, dropped.hold.id);
  assert.equal((await billing.getHold(account, kept.hold.id)).captured, 12);
  assert.equal(await world.available(account), 68);
});

test("when every reply is lost, the error carries the key that finds out what happened", async () => {
  const account = await world.funded(100);
  const error = await lossy(() => true, { retries: 1 })
    .spend(account, { amount: 30 })
    .catch((thrown) => thrown);
  assert.deepEqual([error.code, error.status, error.cause.message], ["unreachable", undefined, "connection reset"]);
  const again = await world.billing.spend(account, { amount: 30, idempotencyKey: error.idempotencyKey });
  assert.deepEqual([again.replayed, await world.available(account)], [true, 70]);
});

for (const when of ["before", "after"]) {
  test(`a spend over the service binding is charged once when D1 fails ${when} its commit`, async (t) => {
    const account = await world.funded(100);
    await world.worker.idle();
    await world.worker.faults({ fail: { when, times: 3 } });
    t.after(() => world.worker.faults({}));
    assert.equal((await inWorker("spend", account, { amount: 30 })).credits.available, 70);
    assert.equal(await world.available(account), 70);
  });
}

test("refusals are typed, and are not tried again", async () => {
  const account = await world.funded(10);
  let sent = 0;
  const billing = lossy(() => void sent++);
  await assert.rejects(billing.spend(account, { amount: 11 }), (error) => {
    assert.deepEqual([error.code, error.status, error.available], ["insufficient_credits", 402, 10]);
    return error instanceof InsufficientCreditsError;
  });
  assert.equal((await billing.spend(account, { amount: 1, idempotencyKey: "job 1" })).replayed, false);
  await assert.rejects(billing.spend(account, { amount: 2, idempotencyKey: "job 1" }), {
    code: "idempotency_conflict",
  });
  await assert.rejects(billing.spend(account, { amount: 1.5 }), { code: "invalid_request", message: /`amount`/ });
  await assert.rejects(billing.openPortal(account, { return_url: "https://app.test/" }), { code: "no_customer" });
  assert.equal(sent, 5);
  await assert.rejects(lossy(() => false, { apiKey: "wrong" }).listPlans(), { code: "unauthorized" });
  assert.equal((await inWorker("spend", account, { amount: 11 })).thrown.available, 9);
});

test("an id arrives as it was given, from Node and from a Worker", async () => {
  const ids = ["a/b", "a%2Fb", "auth0|7", "a+b@c.d", "x?y#z", "...", "%2e%2e", "../plans", "a\\b", " Zoë 🎉 ", "$&"];
  for (const [index, id] of ids.entries()) await world.billing.grant(id, { amount: index + 1 });
  for (const [index, id] of ids.entries()) {
    const account = await inWorker("getAccount", id);
    assert.deepEqual([account.id, account.credits.available], [id, index + 1]);
  }
});

test("the pages' handler runs in a Worker, over its service binding", async () => {
  const reply = await fetch(`${world.worker.direct.app}/account`, { headers: { "x-tallyhook-page": "1" } });
  assert.equal((await reply.json()).id, "in_workerd");
});

test("the ledger is paged, newest first, and only as far as it is read", async () => {
  const account = await world.funded(100);
  for (const amount of [1, 2, 3, 4, 5]) await world.billing.spend(account, { amount });
  let sent = 0;
  const billing = lossy(() => void sent++);
  const entries = await Array.fromAsync(billing.entries(account, { pageSize: 2 }));
  assert.deepEqual([entries.map((entry) => entry.amount), sent], [[-5, -4, -3, -2, -1, 100], 3]);
  for await (const entry of billing.entries(account, { pageSize: 2 })) if (entry.amount === -4) break;
  assert.equal(sent, 4);
  assert.deepEqual(await billing.listEntries("nobody"), { data: [], next: null });
});

test("withHold captures all that is held, or the cost that the work sets", async () => {
  const account = await world.funded(100);
  const billing = lossy((n) => n % 2 === 1);
  const whole = await billing.withHold(account, { amount: 10 }, () => world.available(account));
  assert.deepEqual([whole.result, whole.hold.captured, whole.credits.available], [90, 10, 90]);
  for (const [cost, captured, shortfall, available] of [
    [0, 0, 0, 90],
    [4, 4, 0, 86],
    [100, 86, 14, 0],
  ]) {
    const { hold, credits } = await billing.withHold(account, { amount: 10 }, ({ setCost }) => setCost(cost));
    assert.deepEqual([hold.captured, hold.shortfall, credits.available], [captured, shortfall, available]);
  }
  await assert.rejects(billing.withHold(account, { amount: 1 }, assert.fail), InsufficientCreditsError);
});

test("withHold releases the credits when the work throws, and does no work on a hold that has ended", async () => {
  const account = await world.funded(100);
  const [failure, request] = [new Error("the model is down"), { amount: 10, idempotencyKey: "job" }];
  const fail = () => Promise.reject(failure);
  await assert.rejects(world.billing.withHold(account, request, fail), failure);
  await assert.rejects(world.billing.withHold(account, request, assert.fail), { code: "hold_closed" });
  const deaf = lossy((_, { url }) => url.endsWith("/release"), { retries: 0 });
  await assert.rejects(deaf.withHold(account, { amount: 10 }, fail), failure);
  assert.equal(await world.available(account), 100);
});

test("withHold hands over the result of work whose capture fails", async () => {
  const account = await world.funded(100);
  const deaf = lossy((_, { url }) => url.endsWith("/capture"), { retries: 0 });
  const error = await deaf.withHold(account, { amount: 10 }, () => "a poem").catch((thrown) => thrown);
  assert.ok(error instanceof CaptureError);
  assert.deepEqual([error.result, error.cause.code], ["a poem", "unreachable"]);
  assert.equal((await world.billing.captureHold(account, error.hold.id, { amount: error.cost })).credits.available, 90);

  for (const cost of [undefined, null, Number.NaN, 0.5]) {
    const work = ({ setCost }) => setCost(cost);
    const { hold } = await world.billing.withHold(account, { amount: 10 }, work).catch((thrown) => thrown);
    assert.equal((await world.billing.releaseHold(account, hold.id)).credits.available, 90);
  }
});

test("the Worker's notification is verified by the standardwebhooks package, and by the client in both runtimes", async (t) => {
  const received = [];
  const server = createServer(async (request, response) => {
    const headers = Object.entries(request.headers).filter(([name]) => name.startsWith("webhook-"));
    received.push({ method: "POST", headers: Object.fromEntries(headers), body: await text(request) });
    response.end();
  }).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const { worker, billing } = world;
  const older = `whsec_${btoa("the secret that is being retired")}`;
  const NOTIFY_URL = `http://127.0.0.1:${server.address().port}/`;
  await worker.settings({ NOTIFY_URL, NOTIFY_SECRET: `${older},${NOTIFY_SECRET}` });
  t.after(() => worker.settings({ NOTIFY_URL: null }));
  // The app keeps the real time while the sandbox, and the Worker with it, is days ahead.
  await world.sandbox.act({ action: "advance", days: 2 });

  await billing.grant("Zoë 🎉", { amount: 25 });
  await worker.idle();
  assert.equal(received.length, 1);
  const [init] = received;
  const official = new Webhook(NOTIFY_SECRET).verify(init.body, init.headers);
  assert.deepEqual([official.type, official.data.account], ["account.updated", await billing.getAccount("Zoë 🎉")]);
  for (const secret of [NOTIFY_SECRET, older]) {
    assert.deepEqual(await verifyNotification(new Request(NOTIFY_URL, init), secret), official);
  }
  assert.deepEqual(await (await fetch(`${worker.direct.app}/notify`, init)).json(), official);
});
