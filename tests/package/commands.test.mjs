// Help, mistakes, `init` and the user's config.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readUserConfig, SETTINGS } from "../../scripts/config/user-config.ts";
import { wranglerConfig } from "../../scripts/config/wrangler-config.ts";
import { root } from "../../scripts/lib/command.ts";
import { readToml } from "../../scripts/lib/toml.ts";
import { fails, newcomer, succeeds } from "../scripts/newcomer.mjs";
import { project } from "./support.mjs";

test("every command has --help", async (t) => {
  const { tallyhook } = project(t);
  const [, list] = (await succeeds(tallyhook(["--help"]))).split("Commands:");
  const names = list.match(/(?<=^ {2})(?!help)\w+/gm);
  for (const name of ["demo", "init", "dev", "catalog", "deploy", "verify", "import"]) assert.ok(names.includes(name));
  for (const name of [...names, "catalog push"]) {
    assert.match(await succeeds(tallyhook([...name.split(" "), "--help"])), new RegExp(`^Usage: tallyhook ${name} `));
  }
});

test("a mistake gets one line", async (t) => {
  const { tallyhook } = project(t);
  for (const [line, message] of [
    ["depoly", /Unknown command 'depoly'.*deploy/],
    ["dev --rest", /Unknown option '--rest'.*--reset/],
    ["dev --port 80a", /from 0 to 65534/],
    ["dev", /no file .*tallyhook\.toml.* init/],
    ["deploy --dry-run", /no file .*tallyhook\.toml.* init/],
    ["catalog push prod", /test, live/],
    ["catalog push", /no file .*tallyhook\.catalog\.toml/],
    ["init --provider paddle", /stripe, polar/],
    ["import", /FILE\.csv/],
    ["demo now", /Too many arguments/],
  ]) {
    assert.match(await fails(tallyhook(line.split(" ")), message), /^.+\n$/, line);
  }
});

test("init overwrites nothing, and keeps the keys out of git", async (t) => {
  const { tallyhook, read, write } = project(t);
  write(".gitignore", "node_modules");
  await succeeds(tallyhook(["init", "--provider", "polar"]));
  assert.match(read("tallyhook.catalog.toml"), /^provider = "polar"$/m);
  const ignored = read(".gitignore");
  assert.match(ignored, /^node_modules\n\.secrets\.\*\n/);

  write("tallyhook.toml", 'name = "mine"');
  await succeeds(tallyhook(["init"]));
  assert.deepEqual([read("tallyhook.toml"), read(".gitignore")], ['name = "mine"', ignored]);
});

test("the user's config is laid over the release's", (t) => {
  const { folder, write } = project(t);
  const read = (text) => {
    write("tallyhook.toml", text);
    return wranglerConfig(readUserConfig(join(folder, "tallyhook.toml")));
  };
  const { name, env, triggers, build, main } = read(`name = "acme"
    vars = { GRACE_DAYS = 3, FREE_PLAN = { credits = 20 } }
    [env.live]
    vars.GRACE_DAYS = "10"
    routes = ["billing.example.com/*"]`);

  assert.deepEqual([name, build, main], ["acme", undefined, join(root, "build/index.js")]);
  assert.deepEqual(triggers.crons, readToml(join(root, "wrangler.toml")).triggers.crons);
  assert.deepEqual(env.test.vars, { GRACE_DAYS: "3", FREE_PLAN: '{"credits":"20"}', POLAR_SERVER: "sandbox" });
  assert.deepEqual(env.live.vars, { GRACE_DAYS: "10", FREE_PLAN: '{"credits":"20"}', POLAR_SERVER: "production" });
  assert.deepEqual([env.live.routes, env.test.routes], [["billing.example.com/*"], undefined]);
  assert.deepEqual(
    [env.live.d1_databases[0].database_name, env.live.queues.producers[0].queue, env.test.queues.consumers[0].queue],
    ["acme-live", "acme-live-jobs", "acme-test-jobs"],
  );

  assert.deepEqual(
    read('env.live.d1_databases = [{ binding = "DB", database_name = "restored" }]').env.live.d1_databases,
    [{ binding: "DB", database_name: "restored", migrations_dir: join(root, "migrations") }],
  );
  assert.equal(read("vars.FREE_PLAN = { credits.images = 3 }").vars.FREE_PLAN, '{"credits.images":"3"}');
  assert.throws(() => read("vars.FREE_PLAN = { credits = 1.000 }"), /FREE_PLAN.credits: .*whole number/);
  assert.throws(() => read('vars.STRIPE_SECRET_KEY = "sk_test_1"'), /STRIPE_SECRET_KEY: This is a secret/);
  assert.throws(() => read("vars.FREE_PLANS = { credits = 5 }"), /FREE_PLANS: There is no such setting.*FREE_PLAN,/);
  for (const misplaced of ["GRACE_DAYS = 3", "[var]\nGRACE_DAYS = 3", "[env.live]\nGRACE_DAYS = 3"]) {
    assert.throws(() => read(misplaced), /GRACE_DAYS belongs under \[vars\]/);
  }
  assert.throws(() => read("[env.production]"), /production/);
  assert.throws(() => read('name = "My App"'), /name: Use up to 50/);
});

test("the config takes exactly the documented settings that are not secret", () => {
  const rows = readFileSync(join(root, "docs/settings.md"), "utf8")
    .split("## ")[0]
    .matchAll(/^\| (`[^|]*) \| \|/gm);
  const documented = [...rows].flatMap(([, names]) => names.match(/\w+/g));
  assert.deepEqual(documented.sort(), SETTINGS);
});

test("deploy refuses a setting that the Worker would refuse, before it changes anything", async (t) => {
  const { environment } = await newcomer(t);
  const { tallyhook, write } = project(t);
  write("tallyhook.toml", "vars.FREE_PLAN = { daily_credit = 5 }");
  await fails(tallyhook(["deploy", "--dry-run"], environment), /FREE_PLAN: `daily_credit`.*`daily_credits`/);
});
