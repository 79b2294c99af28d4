// Deploying, against what Cloudflare and Polar really do.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/lib/command.ts";
import { fails, newcomer, succeeds } from "./newcomer.mjs";
import { execute } from "./support.mjs";

const WORKERS_DEV = "https://tallyhook-test.newcomer.workers.dev";
const DOMAIN = "https://billing.example.com";
const ROUTES = 'routes = [{ pattern = "billing.example.com", custom_domain = true }]';
const hasTerminal = /util-linux/.test(spawnSync("script", ["--version"], { encoding: "utf8" }).stdout ?? "");

const realHelp = (words) => execute(join(root, "node_modules/.bin/wrangler"), [...words, "--help"]).output;

test("Polar's endpoint follows POLAR_API_VERSION, and never falls back by itself", async (t) => {
  const { env, account, configure, deploy, endpoints } = await newcomer(t);
  const { POLAR_ACCESS_TOKEN } = env;
  const versions = async () => (await endpoints()).polar.map(({ api_version }) => api_version);

  await succeeds(deploy([], { POLAR_ACCESS_TOKEN, POLAR_API_VERSION: "2027-01" }));
  assert.deepEqual([await versions(), account().vars], [["2027-01"], ["POLAR_API_VERSION:2027-01"]]);
  assert.match(realHelp(["deploy"]), /^ +--var /m);

  await succeeds(deploy([], { POLAR_ACCESS_TOKEN }));
  assert.deepEqual(await versions(), ["2027-01"]);

  configure("env.test.vars", 'POLAR_API_VERSION = "2026-10"');
  await succeeds(deploy([], { POLAR_ACCESS_TOKEN }));
  assert.deepEqual(await versions(), ["2026-10"]);

  await fails(deploy([], { POLAR_ACCESS_TOKEN, POLAR_API_VERSION: "2025-01" }), /does not have API version 2025-01/);
  await fails(deploy([], { POLAR_ACCESS_TOKEN, POLAR_API_VERSION: "latest" }), /a year and a month/);
});

test("addresses", async (t) => {
  const { account, change, configure, deploy, endpoints, keys, wrangler } = await newcomer(t);
  const counts = async (origin) => Object.values(await endpoints(origin)).map((list) => list.length);

  await t.test("it waits minutes for a new subdomain, but not for ever", async () => {
    change({ workersDev: WORKERS_DEV, dnsSeconds: 3600 });
    await fails(deploy(), /set-up check did not answer/);
    change({ dnsSeconds: 300 });
    assert.match(await succeeds(deploy()), /can take some minutes/);
    change({ dnsSeconds: 0 });
  });

  await t.test("routes do not turn workers.dev off while an endpoint would be left there", async () => {
    configure("env.test", 'routes = ["billing.example.com/*"]');
    await fails(deploy(), /turns the Worker's workers.dev address off/);
    configure("env.test", ROUTES);
    await fails(deploy([], {}), /give STRIPE_SECRET_KEY/);
    assert.deepEqual(account().addresses, [WORKERS_DEV]);
  });

  await t.test("with workers_dev, the endpoints stay", async () => {
    configure("env.test", `${ROUTES}\nworkers_dev = true`);
    await succeeds(deploy([], {}));
    assert.equal(keys().TALLYHOOK_URL, WORKERS_DEV);
  });

  await t.test("without it, they move to the custom domain", async () => {
    configure("env.test", ROUTES);
    await succeeds(deploy());
    assert.deepEqual(await counts(DOMAIN), [1, 1]);
    assert.deepEqual(await counts(WORKERS_DEV), [0, 0]);
  });

  await t.test("the documented commands remove a Worker that consumes a queue", () => {
    assert.match(wrangler(["delete", "--env", "test"]).output, /10064/);
    const page = readFileSync(join(root, "docs/deploying.md"), "utf8");
    const section = page.split("\n## ").find((text) => text.startsWith("Removing an environment"));
    for (const [, line] of section.matchAll(/^npx tallyhook wrangler (.+)$/gm)) {
      assert.deepEqual(wrangler(line.split(" ")), { status: 0, output: "" });
    }
    assert.equal(account().deployed, false);
    assert.match(realHelp(["queues", "consumer", "remove"]), /remove <queue-name> <script-name>/);
  });
});

test("with several accounts and no terminal, it asks for CLOUDFLARE_ACCOUNT_ID", async (t) => {
  const { env, change, deploy } = await newcomer(t);
  // A token with only the documented permissions may fail `whoami`.
  change({ hasSeveralAccounts: true, loggedIn: false });
  const given = { STRIPE_SECRET_KEY: env.STRIPE_SECRET_KEY, CLOUDFLARE_API_TOKEN: "token" };
  await fails(deploy([], given), /Set CLOUDFLARE_ACCOUNT_ID/);
  await succeeds(deploy([], { ...given, CLOUDFLARE_ACCOUNT_ID: "1234" }));
});

const skip = !hasTerminal && "needs `script` from util-linux";
test("in a terminal, wrangler asks for the account, and keys may be pasted with quotes", { skip }, async (t) => {
  const { env, account, change, deployInTerminal } = await newcomer(t);
  change({ hasSeveralAccounts: true });
  const output = await succeeds(deployInTerminal([`"${env.STRIPE_SECRET_KEY}"`, ` ‘${env.POLAR_ACCESS_TOKEN}’ `]));
  for (const name of ["STRIPE_SECRET_KEY", "POLAR_ACCESS_TOKEN"]) {
    assert.equal(account().secrets[name], env[name]);
    assert.ok(!output.includes(env[name]), name);
  }
});

test("quotes in the environment, and a byte-order mark in the keys file, change nothing", async (t) => {
  const { env, account, deploy, keysFile } = await newcomer(t);
  const [API_KEY, ADMIN_KEY] = ["a".repeat(32), "b".repeat(32)];
  writeFileSync(keysFile, `\uFEFFAPI_KEY=“${API_KEY}”\r\n`);
  await succeeds(deploy([], { STRIPE_SECRET_KEY: `'${env.STRIPE_SECRET_KEY}'`, ADMIN_KEY: `"${ADMIN_KEY}"` }));
  const { secrets } = account();
  assert.deepEqual(
    [secrets.API_KEY, secrets.ADMIN_KEY, secrets.STRIPE_SECRET_KEY],
    [API_KEY, ADMIN_KEY, env.STRIPE_SECRET_KEY],
  );
});
