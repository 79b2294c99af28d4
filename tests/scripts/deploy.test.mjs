import assert from "node:assert/strict";
import { existsSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { subscriptionOf } from "../../scripts/deploy/endpoint.ts";
import { root } from "../../scripts/lib/command.ts";
import { fails, newcomer, succeeds } from "./newcomer.mjs";
import { execute } from "./support.mjs";

const commandOf = (args) =>
  args.slice(
    0,
    Math.min(
      2,
      args.findIndex((arg) => arg.startsWith("--")),
    ),
  );

test("a first deploy ends with a Worker that takes payments", async (t) => {
  const { worker, account, deploy, endpoints, keys, keysFile, assertSells } = await newcomer(t);
  const output = await succeeds(deploy(["test", "--location", "weur"]));
  const { calls, databases, queues, secrets, inherited } = account();

  await t.test("migrations come after the build and before the code", () => {
    assert.deepEqual(
      calls.map((args) => commandOf(args).join(" ")),
      // biome-ignore format: one line for each stage
      [
        "whoami", "deploy",
        "d1 list", "d1 create", "queues info", "queues create",
        "d1 migrations", "deploy",
        "secret list", "secret bulk",
      ],
    );
    assert.deepEqual([databases, queues], [["tallyhook-test"], ["tallyhook-test-jobs"]]);
  });

  await t.test("each endpoint has the events and the version that the Worker expects", async () => {
    for (const [provider, list] of Object.entries(await endpoints())) {
      const found = list.map(({ url, api_version, events, enabled_events }) => ({
        url,
        api_version,
        events: (events ?? enabled_events).toSorted(),
      }));
      const { api_version, events } = subscriptionOf(provider);
      assert.deepEqual(found, [{ url: `${worker.url}/webhooks/${provider}`, api_version, events: events.toSorted() }]);
    }
  });

  await t.test("no secret is printed, passed as an argument or inherited", () => {
    assert.equal(Object.keys(secrets).length, 6);
    for (const [name, value] of Object.entries(secrets)) {
      assert.ok(!(output + JSON.stringify(calls)).includes(value), name);
    }
    assert.equal(inherited, false);
  });

  await t.test("the generated keys, and no provider's, are in a file that only its owner can read", () => {
    assert.deepEqual(
      { ...keys() },
      { API_KEY: secrets.API_KEY, ADMIN_KEY: secrets.ADMIN_KEY, TALLYHOOK_URL: worker.url },
    );
    assert.notEqual(secrets.API_KEY, secrets.ADMIN_KEY);
    assert.equal(statSync(keysFile).mode & 0o777, 0o600);
    assert.equal(
      execute("git", ["check-ignore", ".secrets.test", ".secrets.live"]).output,
      ".secrets.test\n.secrets.live\n",
    );
  });

  await t.test("the real wrangler has every command and flag that was used", () => {
    for (const command of new Set(calls.map((args) => commandOf(args).join(" ")))) {
      const words = command === "d1 migrations" ? ["d1", "migrations", "apply"] : command.split(" ");
      const help = execute(join(root, "node_modules/.bin/wrangler"), [...words, "--help"]).output;
      assert.match(help, new RegExp(`^wrangler ${words.join(" ")}\\b`, "m"));
      const used = calls.filter((args) => commandOf(args).join(" ") === command).flat();
      for (const flag of used.filter((arg) => arg.startsWith("--"))) {
        assert.match(help, new RegExp(`^ +(-\\w, )?${flag}[ ,]`, "m"), `${command} ${flag}`);
      }
    }
  });

  await t.test("purchases arrive", () => assertSells("first"));
});

test("deploying again", async (t) => {
  const { sandbox, worker, account, deploy, stripe, endpoints, keysFile, assertSells } = await newcomer(t);
  await succeeds(deploy());
  const { secrets } = account();
  const before = await endpoints();
  const ids = (found) => [...found.stripe, ...found.polar].map(({ id }) => id);

  await t.test("keeps every key, and mends endpoints that were edited or switched off", async () => {
    await stripe(`/${before.stripe[0].id}`, { "enabled_events[]": "invoice.paid", disabled: "true" });
    await sandbox.act({ action: "set_endpoint", provider: "polar", enabled: false });
    await succeeds(deploy());
    assert.deepEqual(account().secrets, secrets);
    assert.deepEqual(ids(await endpoints()), ids(before));
    await assertSells("again");
  });

  await t.test("moves the endpoints to a new address, but only with every provider's key", async () => {
    const address = worker.direct.tallyhook;
    await fails(deploy(["--url", address], {}), /give STRIPE_SECRET_KEY/);
    await succeeds(deploy(["--url", address]));
    await succeeds(deploy());
    assert.deepEqual(ids(await endpoints(address)), ids(before));
    assert.deepEqual(ids(await endpoints()), []);
  });

  await t.test("from a clone that has no keys, replaces none", async () => {
    rmSync(keysFile);
    assert.match(await succeeds(deploy([], {})), /Not run: .*ADMIN_KEY/);
    assert.deepEqual(account().secrets, secrets);
  });
});

test("a deploy that dies at any step is finished by the next", async (t) => {
  const { change, deploy, endpoints, assertSells } = await newcomer(t);
  for (const broken of ["queues create", "d1 migrations apply", "deploy", "secret bulk"]) {
    change({ broken });
    await fails(deploy(), /connection was lost/);
  }
  change({ broken: null });
  await succeeds(deploy());
  const { stripe, polar } = await endpoints();
  assert.deepEqual([stripe.length, polar.length], [1, 1]);
  await assertSells("after");
});

test("a Stripe endpoint whose secret the Worker may lack is replaced", async (t) => {
  const { worker, change, deploy, stripe, endpoints, assertSells } = await newcomer(t);
  const version = subscriptionOf("stripe").api_version;
  const url = `${worker.url}/webhooks/stripe`;
  const foreign = await stripe("", { url: `${worker.url}/health`, "enabled_events[]": "payout.paid" });

  // The Worker has some older secret, and the first try dies between making the endpoint and uploading the new one.
  change({ secrets: { STRIPE_WEBHOOK_SECRET: "whsec_of_another_endpoint" }, broken: "secret bulk" });
  await fails(deploy(), /connection was lost/);
  change({ broken: null });
  assert.match(await succeeds(deploy()), /replaced/);
  await assertSells("one");

  await stripe("", { url, "enabled_events[]": "invoice.paid", api_version: "2024-12-18.acacia" });
  assert.match(await succeeds(deploy()), /replaced/);
  const left = (await endpoints()).stripe;
  assert.deepEqual(
    left.filter(({ id }) => id !== foreign.id).map(({ api_version }) => api_version),
    [version],
  );
  assert.equal(left.length, 2);
  await assertSells("two");
});

test("a first deploy takes the keys that the environment has, as a CI runner keeps no file", async (t) => {
  const { env, account, deploy } = await newcomer(t);
  const keys = { API_KEY: "a".repeat(32), ADMIN_KEY: "b".repeat(32) };
  await succeeds(deploy([], { STRIPE_SECRET_KEY: env.STRIPE_SECRET_KEY, ...keys }));
  assert.deepEqual([account().secrets.API_KEY, account().secrets.ADMIN_KEY], Object.values(keys));
});

test("refusals", async (t) => {
  const { sandbox, env, account, change, deploy, endpoints, keysFile } = await newcomer(t);

  await t.test("a key of the other mode, or an unknown environment, stops it before it starts", async () => {
    await fails(deploy(["live"]), /sk_live_/);
    await fails(deploy(["test"], { STRIPE_SECRET_KEY: "sk_live_example" }), /sk_test_/);
    await fails(deploy(["production"]), /^.*production.* choices are test, live\.\n$/);
    await fails(deploy(["--location", "mars"]), /^.*--location.* choices are weur, .*\n$/);
    assert.doesNotMatch(await fails(deploy(["--dryrun"]), /Unknown option/), /node:internal/);
    assert.deepEqual(account().calls, []);
  });

  await t.test("a dry run only builds, with no login, even when npm has kept the flag", async () => {
    change({ loggedIn: false });
    assert.match(await succeeds(deploy(["live", "--dry-run"], {})), /tallyhook-live-jobs/);
    await succeeds(deploy(["live"], { npm_config_dry_run: "true" }));
    const rehearsal = ["deploy", "--dry-run", "--env", "live"];
    assert.deepEqual(account().calls, [rehearsal, rehearsal]);
    assert.deepEqual(await endpoints(), { stripe: [], polar: [] });
    assert.ok(!existsSync(keysFile));
  });

  await t.test("it says what is missing", async () => {
    await fails(deploy(), /wrangler login/);
    change({ loggedIn: true });
    await fails(deploy([], {}), /STRIPE_SECRET_KEY or POLAR_ACCESS_TOKEN/);
  });

  await t.test("a key that the provider rejects is named, and neither shown nor uploaded", async () => {
    const output = await fails(deploy([], { POLAR_ACCESS_TOKEN: "polar_oat_wrong" }), /POLAR_ACCESS_TOKEN/);
    assert.ok(!output.includes("polar_oat_wrong"));
    assert.deepEqual(account().secrets, {});
  });

  await t.test("a failed set-up check fails the deploy", async () => {
    await sandbox.act({ action: "set_metadata", id: "prod_pro", metadata: { credits: "5k" } });
    const output = await fails(deploy([], { STRIPE_SECRET_KEY: env.STRIPE_SECRET_KEY }), /set-up check failed/);
    assert.match(output, /prod_pro/);
  });
});
