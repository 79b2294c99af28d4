// The operator's client, against the OpenAPI document and the real Worker.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ADMIN_KEY, API_KEY } from "../../dev/worker.ts";
import document from "../../docs/openapi.json" with { type: "json" };
import { MAX, PACK, PRO } from "../../scripts/story/catalog.ts";
import { TallyhookAdmin } from "../src/admin.ts";
import { useStack } from "./support.mjs";

const world = useStack({ now: Date.parse("2027-03-10T09:00:00Z") / 1000, console: false });
const connect = (options) => new TallyhookAdmin({ url: world.worker.url, adminKey: ADMIN_KEY, ...options });

async function act(action) {
  const made = await world.sandbox.act(action);
  await world.worker.idle();
  return made;
}

/** Every other method has the name of its operation. */
const RENAMED = { getDossier: "getAccountDetail" };

test("each admin route of the OpenAPI document has a method that calls it", async () => {
  const fetch = async ({ method, url }) => {
    called = `${method} ${new URL(url).pathname}`;
    return Response.json({});
  };
  const admin = new TallyhookAdmin({ binding: { fetch }, adminKey: "key" });
  const routes = Object.entries(document.paths).filter(([path]) => path.startsWith("/v1/admin/"));
  assert.ok(routes.length > 0);
  let called;
  for (const [path, operations] of routes) {
    for (const [method, { operationId }] of Object.entries(operations)) {
      const name = RENAMED[operationId] ?? operationId;
      assert.equal(typeof admin[name], "function", `add the method ${name} to client/src/admin.ts`);
      const ids = [...path.matchAll(/\{(\w+)\}/g)].map(([, id]) => `${id}/1`);
      await admin[name](...ids, {});
      assert.equal(called, `${method.toUpperCase()} ${path.replace(/\{(\w+)\}/g, "$1%2F1")}`);
    }
  }
});

test("an account is found, listed, explained and reported", async () => {
  const [admin, account] = [connect(), "team/Zoë?"];
  await act({ action: "buy", price: PRO, account, email: "zoe+1@app.test" });
  await admin.spend(account, { amount: 20 });
  await world.worker.cron("*/15 * * * *");
  await world.worker.idle();

  assert.equal((await admin.search("zoe+1@app.test")).data[0].account_id, account);
  assert.deepEqual(
    (await admin.listAccounts({ plan: "pro", ending: false, cursor: null })).data.map(({ id }) => id),
    [account],
  );
  assert.deepEqual((await admin.listAccounts({ ending: true })).data, []);
  assert.deepEqual(
    (await admin.getAccountDetail(account)).payments.map(({ amount }) => amount),
    [2000],
  );
  assert.equal((await admin.forecastAccount(account, { give_pass: { price: MAX } })).plan, "max");
  assert.deepEqual((await admin.getRevenueReport()).data, [
    { currency: "usd", mrr: 2000, plan: "pro", subscriptions: 1 },
  ]);
  assert.equal((await admin.getCreditsReport({ month: "2027-02" })).month, "2027-02");
  assert.deepEqual(
    (await admin.listAudit({ account_id: account })).data.map(({ method, status }) => [method, status]),
    [["POST", 200]],
  );
  assert.ok((await admin.getStats({ days: 1 })).events.done > 0);
  assert.deepEqual((await admin.getHealth()).setup.mode, (await admin.checkSetup()).mode);
});

test("events are paged, read and replayed, and a payment with no account is linked", async () => {
  const admin = connect();
  const { customer } = await act({ action: "buy", price: PACK });
  const first = await admin.listEvents({ limit: 1 });
  const second = await admin.listEvents({ limit: 1, cursor: first.next });
  assert.notEqual(first.data[0].id, second.data[0].id);

  const [{ provider, id }] = (await admin.listEvents({ status: "unmatched" })).data;
  assert.equal((await admin.getEvent(provider, id)).payload.id, id);
  assert.equal((await admin.link({ provider, customer, account_id: "bob" })).linked, true);
  const { count, token } = await admin.replay({ id });
  assert.deepEqual([count, (await admin.replay({ id, confirm: token })).replayed], [1, true]);
  assert.equal(await world.available("bob"), 1000);
});

/** A client whose requests all arrive, but which does not hear the reply to every other one. */
function lossy() {
  let sent = 0;
  async function send(request) {
    const response = await fetch(request);
    if (++sent % 2 === 0) return response;
    await response.arrayBuffer();
    throw new Error("connection reset");
  }
  return connect({ binding: { fetch: send } });
}

test("an import, a merge and the refund of a duplicate happen once although their replies are lost", async () => {
  const admin = lossy();
  await admin.importAccount({ account_id: "old", as_of: "2027-03-01T00:00:00Z", allowance: 0, purchased: 70 });
  const { token } = await admin.mergeAccount("old", { into: "new" });
  assert.equal((await admin.mergeAccount("old", { into: "new", confirm: token })).done, true);
  assert.deepEqual([await world.available("old"), await world.available("new")], [0, 70]);

  const { subscription: keep } = await act({ action: "buy", price: MAX, account: "twice" });
  await act({ action: "buy", price: PRO, account: "twice" });
  const alert = (await admin.listAlerts()).data.find(({ account_id }) => account_id === "twice");
  await admin.dismissAlert(alert.id);
  assert.deepEqual(
    (await admin.listAlerts({ dismissed: true })).data.map(({ id }) => id),
    [alert.id],
  );
  const preview = await admin.resolveDuplicate("twice", { keep });
  assert.equal((await admin.resolveDuplicate("twice", { keep, confirm: preview.token })).done, true);
  await world.worker.idle();
  const { payments } = await admin.getAccountDetail("twice");
  assert.deepEqual(payments.map(({ reversed }) => reversed).sort(), [0, 2000]);
});

test("a reconciliation and a confirmed replay are not sent twice", async () => {
  const admin = connect();
  await assert.rejects(lossy().startReconciliation({ account_id: "bob" }), { code: "unreachable" });
  await world.worker.idle();
  const { data: runs } = await admin.listReconciliations();
  const own = runs.filter(({ account_id }) => account_id === "bob");
  assert.equal(own.length, 1);
  assert.deepEqual((await admin.getReconciliation(own[0].id)).findings, []);

  const { token } = await lossy().replay({ account_id: "bob" });
  await assert.rejects(lossy().replay({ account_id: "bob", confirm: token }), { code: "unreachable" });
});

test("the app's key does not open the operator's routes, and a missing key is named", async () => {
  await assert.rejects(connect({ adminKey: API_KEY }).getStats(), { code: "unauthorized" });
  assert.throws(() => connect({ adminKey: undefined }), /`adminKey`/);
});
