// The client's batches of spends, against the real Worker.
import assert from "node:assert/strict";
import { test } from "node:test";
import { API_KEY } from "../../dev/worker.ts";
import { InsufficientCreditsError, Tallyhook } from "../src/index.ts";
import { useStack } from "./support.mjs";

const world = useStack({ console: false });

/** A client, and how many spends each of its requests has had. It never hears the replies whose numbers are `lost`. */
function counting({ lost = [], ...options } = {}) {
  const sizes = [];
  async function send(request) {
    const number = sizes.push((await request.clone().json()).spends.length);
    const reply = await fetch(request);
    if (lost.includes(number)) throw new Error("the reply is lost");
    return reply;
  }
  const billing = new Tallyhook({ url: world.worker.url, binding: { fetch: send }, apiKey: API_KEY, ...options });
  return { billing, sizes };
}

const outcomes = (results) => results.map(({ value, reason }) => value?.credits.available ?? reason.code);

test("many spends go 100 to a request, in order, and each has its own result", async () => {
  const [account, { billing, sizes }] = [await world.funded(120), counting()];
  const results = await billing.spendMany(Array.from({ length: 122 }, () => ({ account, amount: 1 })));
  const falling = Array.from({ length: 120 }, (_, index) => 119 - index);
  assert.deepEqual(outcomes(results), [...falling, "insufficient_credits", "insufficient_credits"]);
  assert.ok(results[120].reason instanceof InsufficientCreditsError);
  assert.deepEqual(sizes, [100, 22]);
  assert.deepEqual(await billing.spendMany([]), []);
});

test("a spend that is too large for any request fails alone, and large ones are split between requests", async () => {
  const [account, { billing, sizes }] = [await world.funded(10), counting()];
  const large = (bytes) => ({ account, amount: 1, reason: "é".repeat(bytes / 2) });
  const results = await billing.spendMany([large(2), large(200_000), large(200_000), large(300_000), large(2)]);
  assert.deepEqual(outcomes(results), [9, "invalid_request", "invalid_request", "too_large", 8]);
  assert.deepEqual(sizes, [2, 1, 1, 1]);
});

test("nothing is sent if one of the spends cannot be", async () => {
  const [account, { billing, sizes }] = [await world.funded(10), counting()];
  for (const bad of [{ amount: Number.NaN }, { account: ".." }, { idempotencyKey: " é" }]) {
    const spend = { account, amount: 1 };
    await assert.rejects(billing.spendMany([spend, { ...spend, ...bad }]), TypeError);
  }
  assert.deepEqual(sizes, []);
});

test("spends happen once although a reply is lost, or the database fails after it has committed", async (t) => {
  const account = await world.funded(10);
  const spends = [1, 2].map((amount) => ({ account, amount }));
  const lossy = counting({ lost: [1] });
  assert.deepEqual(
    [outcomes(await lossy.billing.spendMany(spends)), lossy.sizes],
    [
      [9, 7],
      [2, 2],
    ],
  );

  t.after(() => world.worker.faults({}));
  await world.worker.faults({ fail: { when: "after", times: 1 } });
  const { billing, sizes } = counting();
  const results = await billing.spendMany([...spends, { account, amount: -1 }]);
  assert.deepEqual(
    [outcomes(results), sizes],
    [
      [6, 4, "invalid_request"],
      [3, 2],
    ],
  );
  assert.equal(await world.available(account), 4);
});

test("when every reply is lost, each error carries the key that finds out what happened", async () => {
  const account = await world.funded(10);
  const { billing } = counting({ lost: [1], retries: 0 });
  const [{ reason }] = await billing.spendMany([{ account, amount: 3 }]);
  assert.equal(reason.code, "unreachable");
  const again = await world.billing.spend(account, { amount: 3, idempotencyKey: reason.idempotencyKey });
  assert.deepEqual([again.replayed, again.credits.available], [true, 7]);
});

test("with `batchSpends`, calls that are made together share a request and behave as single ones", async () => {
  const [ann, bob] = [await world.funded(5), await world.funded(50)];
  const { billing, sizes } = counting({ batchSpends: true });
  const request = { amount: 20, reason: "export", idempotencyKey: "job-7" };
  const [first, poor, bad, other] = await Promise.allSettled([
    billing.spend(ann, { amount: 4 }),
    billing.spend(ann, { amount: 4 }),
    billing.spend(ann, { amount: Number.NaN }),
    billing.spend(bob, request),
  ]);
  assert.deepEqual(sizes, [3]);
  assert.equal(first.value.credits.available, 1);
  assert.deepEqual([poor.reason.name, poor.reason.available, poor.reason.status], ["InsufficientCreditsError", 1, 402]);
  assert.ok(bad.reason instanceof TypeError);
  assert.deepEqual(await world.billing.spend(bob, request), { ...other.value, replayed: true });
  assert.equal((await billing.spend(ann, { amount: 1 })).credits.available, 0);
});

test("a gathered spend is sent as it was when the call was made", async () => {
  const [account, { billing }] = [await world.funded(10), counting({ batchSpends: true })];
  const spenders = [];
  const spends = ["ann", "bob"].map((name) => {
    spenders[0] = name;
    return billing.spend(account, { amount: 1, spenders });
  });
  assert.deepEqual(
    (await Promise.all(spends)).map(({ entry }) => entry.spenders),
    [["ann"], ["bob"]],
  );
});

test("once a spend has failed for good, its account's later ones are not sent, and other accounts' are", async (t) => {
  const [ann, bob, { billing, sizes }] = [await world.funded(200), await world.funded(5), counting({ retries: 0 })];
  t.after(() => world.worker.faults({}));
  await world.worker.faults({ fail: { when: "before", times: 1 } });
  const spends = [...Array(101).fill(ann), bob].map((account) => ({ account, amount: 1 }));
  assert.deepEqual(outcomes(await billing.spendMany(spends)), [...Array(101).fill("unavailable"), 4]);
  assert.deepEqual([sizes, await world.available(ann)], [[100, 1], 200]);
});
