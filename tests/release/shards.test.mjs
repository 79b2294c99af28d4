// The released Worker's database moves to shards while the app spends from it, and workerd is killed on the way.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { restoreAndMigrate } from "./lib/restore.ts";
import { SEQUEL } from "./lib/sequel.ts";

const shop = await restoreAndMigrate();

/** They lie between the fixture's accounts, and are enough for several steps. The first has a long ledger. */
const BUSY = Array.from({ length: 220 }, (_, n) => `${String.fromCharCode(102 + (n % 20))}-busy-${n}`);
const GRANTED = 1_000_000;
const FREE = 20;
const spent = new Map(BUSY.map((account) => [account, 0]));

/** Repeats a request through refusals and kills, as the client does. */
async function persist(path, body, key) {
  for (let tries = 0; tries < 2000; tries++) {
    const reply = await shop.send("POST", path, body, key).catch(() => ({ status: 503 }));
    if (reply.status !== 503) {
      assert.equal(reply.status, 200, JSON.stringify(reply.body));
      return reply.body;
    }
    await sleep(20);
  }
  assert.fail(`${path} is still refused`);
}

async function spendUntil(isOver, turn) {
  for (let n = turn; !isOver(); n += 7) {
    const account = n % 3 === 0 ? BUSY[0] : BUSY[n % BUSY.length];
    await persist(`/v1/accounts/${account}/spends`, { amount: 1 }, `${turn}-${n}`);
    spent.set(account, spent.get(account) + 1);
  }
}

test("no spend is lost or doubled by a move under load, with kills", async () => {
  for (const account of BUSY) await shop.call("POST", `/v1/accounts/${account}/grants`, { amount: GRANTED });
  for (let round = 0; round < 25; round++) {
    const one = (_, n) => ({ account_id: BUSY[0], amount: 1, idempotency_key: `early-${round}-${n}` });
    await shop.call("POST", "/v1/spends", { spends: Array.from({ length: 100 }, one) });
    spent.set(BUSY[0], spent.get(BUSY[0]) + 100);
  }
  shop.addShards(4);
  await shop.deploy();

  let isMoved = false;
  const spenders = [0, 1, 2].map((turn) => spendUntil(() => isMoved, turn));
  const killedAt = new Set();
  while (killedAt.size < 3) {
    // The delay keeps a step open for long enough to be killed in.
    await shop.worker.faults({ d1_delay_ms: 40 });
    const moving = shop.send("POST", "/v1/admin/shards/move").catch(() => {});
    const inAStep = "SELECT moving_through FROM layout WHERE moving_through <> moved_through";
    let step;
    while (!step || killedAt.has(step)) step = (await shop.worker.sql(inAStep))[0]?.moving_through;
    killedAt.add(step);
    await shop.deploy();
    await moving;
  }
  while (!(await persist("/v1/admin/shards/move")).done);
  isMoved = true;
  await Promise.all(spenders);

  assert.ok(spent.get(BUSY[0]) > 2500, "the app went on spending");
  for (const [account, amount] of spent) {
    const { credits } = await shop.call("GET", `/v1/accounts/${account}`);
    assert.equal(credits.available, GRANTED + FREE - amount, account);
  }
  assert.deepEqual(await shop.worker.sql("SELECT account_id FROM ledger UNION SELECT account_id FROM holds"), []);
});

for (const [name, step] of Object.entries(SEQUEL)) test(`on shards: ${name}`, () => step(shop));
