// Setting shards up, moving to them, and their export and restore, from the command line.
import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startStack } from "../../dev/stack.ts";
import { ADMIN_KEY } from "../../dev/worker.ts";
import { withShards } from "../../scripts/config/shards.ts";
import { root } from "../../scripts/lib/command.ts";
import { openShop, PACK } from "../../scripts/story/catalog.ts";
import { fails, newcomer, succeeds } from "../scripts/newcomer.mjs";
import { project } from "./support.mjs";

test("deploy --shards writes them into the config once, and Wrangler accepts that", async (t) => {
  const { environment, env, account } = await newcomer(t);
  const { tallyhook, read, write } = project(t);
  const deploy = (line) =>
    tallyhook(["deploy", ...line.split(" ")], { ...environment, STRIPE_SECRET_KEY: env.STRIPE_SECRET_KEY });
  await succeeds(tallyhook(["init"]));
  const before = read("tallyhook.toml");
  await fails(deploy("test --shards"), /needs --location/);
  assert.match(await succeeds(deploy("test --shards --location weur --dry-run")), /add 64 shards in weur/);
  assert.equal(read("tallyhook.toml"), before);

  await succeeds(deploy("test --shards --shard-count 8 --location weur"));
  assert.ok(account().deployed);
  const after = read("tallyhook.toml");
  await succeeds(deploy("test --shards"));
  await fails(deploy("test --shards --shard-count 9"), /never change/);
  assert.equal(read("tallyhook.toml"), after);

  const rehearse = () => succeeds(tallyhook(["wrangler", "deploy", "--dry-run", "--env", "test"]));
  assert.match(await rehearse(), /env\.SHARDS \(Shard\).*env\.SHARD_COUNT \("8"\)/s);
  write("tallyhook.toml", withShards('name = "bare"', "test", { count: 2, location: "oc" }));
  assert.match(await rehearse(), /env\.SHARD_LOCATION \("oc"\)/);
});

test("a clone's own config takes shards too", async (t) => {
  const { unstable_readConfig } = await import("wrangler");
  const { folder, write } = project(t);
  write(
    "wrangler.toml",
    withShards(readFileSync(join(root, "wrangler.toml"), "utf8"), "live", { count: 64, location: "enam" }),
  );
  const read = (env) => unstable_readConfig({ config: join(folder, "wrangler.toml"), env }, { hideWarnings: true });
  assert.deepEqual(structuredClone(read("live").durable_objects.bindings), [{ name: "SHARDS", class_name: "Shard" }]);
  assert.deepEqual({ ...read("live").vars }, { SHARD_COUNT: "64", SHARD_LOCATION: "enam", POLAR_SERVER: "production" });
  assert.deepEqual(read("test").durable_objects.bindings, []);
});

test("the demo plays on shards", async (t) => {
  await succeeds(project(t).tallyhook(["demo", "--once", "--shards"]));
});

test("an installation moves, is exported, and is restored", async (t) => {
  const { worker, sandbox, api, stop } = await startStack({ console: false });
  t.after(stop);
  const { tallyhook, folder, read, write } = project(t);
  const shards = (line) => tallyhook(["shards", ...line.split(" "), "--url", worker.url], { ADMIN_KEY });
  const available = async (id) => (await api(`/v1/accounts/${id}`)).credits.available;
  await openShop(sandbox);
  for (const id of ["ada", "ben"])
    await api(`/v1/accounts/${id}/grants`, { amount: 50, reason: 'naïve\u2028\u2029 "ü"' });
  assert.match(await fails(shards("move"), /has no shards.* --shards/), /^.+\n$/);

  await worker.settings({ SHARD_COUNT: "3", SHARD_LOCATION: "weur" });
  await fails(shards("export early.ndjson"), /finish the move/);
  assert.ok(!existsSync(join(folder, "early.ndjson")) && !existsSync(join(folder, "early.ndjson.partial")));
  assert.match(await succeeds(shards("status")), /still in D1: 2/);
  assert.match(await succeeds(shards("move")), /moved from D1: 2/);
  assert.match(await succeeds(shards("move")), /Every account/);

  await succeeds(shards("export all.ndjson"));
  assert.equal(statSync(join(folder, "all.ndjson")).mode & 0o077, 0);
  await fails(shards("export all.ndjson"), /exists already/);
  for (const id of ["ada", "ben"]) await api(`/v1/accounts/${id}/spends`, { amount: 7 });
  await sandbox.act({ action: "buy", price: PACK, account: "ada" });

  const lines = read("all.ndjson").trimEnd().split("\n");
  write("short.ndjson", lines.toSpliced(2, 1).join("\n"));
  await fails(shards("restore short.ndjson --yes"), /not a whole export/);
  write("torn.ndjson", lines.join("\n").slice(0, 400));
  await fails(shards("restore torn.ndjson --yes"), /Line \d+ of/);
  await fails(shards("restore all.ndjson"), /Nothing was changed/);
  await fails(shards("restore all.ndjson --shard 3"), /0 to 2/);
  assert.equal(await available("ada"), 1043);

  // Ada lives in shard 1, and Ben in shard 0. An editor on Windows has saved this copy.
  write("saved.ndjson", `\ufeff${lines.join("\r\n")}\r\n\r\n`);
  await succeeds(shards("restore saved.ndjson --shard 1 --yes"));
  await worker.idle();
  assert.deepEqual([await available("ada"), await available("ben")], [1050, 43]);
  await succeeds(shards("restore all.ndjson --yes"));
  await worker.idle();
  assert.deepEqual([await available("ada"), await available("ben")], [1050, 50]);

  await worker.sql("DELETE FROM payments");
  await succeeds(shards("reindex"));
  assert.deepEqual(await worker.sql("SELECT account_id FROM payments"), [{ account_id: "ada" }]);
});
