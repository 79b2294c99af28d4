// `tallyhook dev`, stopped and started again.
import assert from "node:assert/strict";
import { test } from "node:test";
import { API_KEY } from "../../dev/worker.ts";
import { json } from "../../scripts/lib/http.ts";
import { fails, succeeds } from "../scripts/newcomer.mjs";
import { project } from "./support.mjs";

const DAY = 86_400;

function call({ url }, path, body) {
  const headers = { authorization: `Bearer ${API_KEY}`, "idempotency-key": crypto.randomUUID() };
  return json(`${url}/v1/accounts/${path}`, { headers, body });
}

async function act({ url, sandbox }, body) {
  const made = await json(`${sandbox}/sandbox/actions`, { body });
  await json(`${url}/__dev/idle`, { body: {} });
  return made;
}

async function standing(running, id) {
  const { plan, credits } = await call(running, id);
  return `${plan} ${credits.available}`;
}

test("the database, the sandbox and the clock survive a restart, until --reset", async (t) => {
  const { tallyhook, dev, edit, read, write } = project(t);
  await succeeds(tallyhook(["init"]));
  edit("tallyhook.toml", "# FREE_PLAN", "FREE_PLAN");
  const first = await dev();
  assert.equal(await standing(first, "ada"), "free 20");
  const { subscription } = await act(first, { action: "buy", account: "ada", price: first.prices["pro.monthly"] });
  const { now } = await act(first, { action: "advance", days: 10 });
  await call(first, "ada/spends", { amount: 120 });
  const { url } = await call(first, "ben/checkouts", {
    price: first.prices["max.monthly"],
    success_url: "https://example.com",
  });
  await fetch(`${first.sandbox}/stripe/v1/prices`, { headers: { authorization: "Bearer sk_test_mistaken" } });
  await fails(tallyhook(["dev", "--port", "0"]), /already running/);
  await first.stop();

  edit("tallyhook.catalog.toml", "credits = 500", "credits = 600");
  const second = await dev();
  assert.match(second.output, /credits: 500 -> 600/);
  assert.deepEqual(second.prices, first.prices);
  const resumed = (await json(`${second.sandbox}/sandbox/state`)).now;
  assert.ok(resumed > now && resumed < now + DAY);
  assert.equal(await standing(second, "ada"), "pro 380");
  await act(second, { action: "complete_checkout", checkout: url.split("/").at(-1) });
  await act(second, { action: "renew", subscription });
  assert.deepEqual([await standing(second, "ada"), await standing(second, "ben")], ["pro 600", "max 2000"]);
  await second.stop();

  // New ids would make the Worker take new payments for ones that it has already granted.
  const journal = ".tallyhook/sandbox/journal.ndjson";
  assert.doesNotMatch(read(journal), /sk_test_mistaken/);
  write(journal, read(journal).replace(/"ids":\d+(?!.*"ids")/s, '"ids":1'));
  await fails(tallyhook(["dev", "--port", "0"]), /does not fit this version.*--reset/);

  const third = await dev("--reset");
  assert.equal(await standing(third, "ada"), "free 20");
  assert.ok((await json(`${third.sandbox}/sandbox/state`)).now < now - DAY);
  await third.stop();
});

test("--shards holds for the next run too", async (t) => {
  const { tallyhook, dev } = project(t);
  await succeeds(tallyhook(["init"]));
  const first = await dev("--shards");
  await act(first, { action: "buy", account: "ada", price: first.prices["pro.monthly"] });
  await first.stop();
  const second = await dev();
  assert.equal(await standing(second, "ada"), "pro 500");
  await second.stop();
});
