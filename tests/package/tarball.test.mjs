// The tarball, in an app outside the clone, with Node alone on PATH.
import assert from "node:assert/strict";
import { appendFileSync, cpSync, existsSync, globSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { root } from "../../scripts/lib/command.ts";
import { emptyApp, nodeAlone, pack } from "../../scripts/lib/empty-app.ts";
import { version } from "../../scripts/lib/project.ts";
import { newcomer, succeeds } from "../scripts/newcomer.mjs";
import { execute, scratch } from "../scripts/support.mjs";

/** It packs a copy, because the client's own tests build in client/ at the same time. */
function packClient(parent) {
  for (const path of ["client", "tsconfig.base.json"]) {
    cpSync(join(root, path), join(parent, "copy", path), {
      recursive: true,
      filter: (each) => !each.endsWith("/dist"),
    });
  }
  symlinkSync(join(root, "node_modules"), join(parent, "copy/node_modules"));
  assert.equal(execute("npm", ["pack", join(parent, "copy/client"), "--pack-destination", parent]).status, 0);
  return join(parent, `tallyhook-${version}.tgz`);
}

test("the installed package", async (t) => {
  const parent = scratch(t);
  const { folder, run } = emptyApp(parent, {
    PATH: nodeAlone(parent),
    WRANGLER_SEND_METRICS: "false",
    npm_config_loglevel: "error",
    WRANGLER_HIDE_BANNER: "true",
  });
  const tallyhook = (args, env) => succeeds(run("npx", ["--no", "--", "tallyhook", ...args], env));
  await succeeds(run("npm", ["install", "--no-audit", "--prefer-offline", pack(parent)]));
  assert.notEqual((await run("sh", ["-c", "command -v cargo"])).status, 0);
  assert.equal(await tallyhook(["--version"]), `${version}\n`);
  await tallyhook(["init"]);

  await t.test("has every file that its docs link to", () => {
    const installed = join(folder, "node_modules/tallyhook-server");
    const pages = globSync("**/*.md", { cwd: installed, exclude: ["node_modules"] });
    assert.ok(pages.includes("docs/rules.md"));
    for (const page of pages) {
      for (const [, path] of readFileSync(join(installed, page), "utf8").matchAll(/\]\(([\w./-]+)[#)]/g))
        assert.ok(existsSync(join(installed, dirname(page), path)), `${page} links to ${path}`);
    }
  });

  await t.test("plays the demo", async () => {
    assert.match(await tallyhook(["demo", "--once"]), /The ledger of cy/);
  });

  await t.test("runs the test in the docs, whose types check", async () => {
    await succeeds(run("npm", ["install", "--no-audit", "--prefer-offline", packClient(parent)]));
    const [, example] = /```ts\n(.*?)```/s.exec(readFileSync(join(root, "docs/local-development.md"), "utf8"));
    writeFileSync(join(folder, "billing.test.ts"), example);
    const types = ["--types", "node", "--typeRoots", join(root, "node_modules/@types")];
    const options = ["--strict", "--noEmit", "--module", "nodenext", "--skipDefaultLibCheck", ...types];
    await succeeds(run(join(root, "node_modules/.bin/tsc"), [...options, "billing.test.ts"]));
    assert.match(await succeeds(run("node", ["--test", "--test-reporter=tap", "billing.test.ts"])), /# pass 1\n/);
  });

  await t.test("the real Wrangler takes its config, beside the app's own", async () => {
    writeFileSync(join(folder, "wrangler.toml"), 'name = "my-app"\nmain = "absent.js"');
    appendFileSync(join(folder, "tallyhook.toml"), "[env.live.vars.FREE_PLAN]\ncredits = 20\n");
    const output = await tallyhook(["deploy", "live", "--dry-run"]);
    for (const binding of [/DB \(tallyhook-live\)/, /JOBS \(tallyhook-live-jobs\)/, /ASSETS/, /FREE_PLAN/])
      assert.match(output, binding);
    assert.doesNotMatch(output, /WARNING/);
    assert.match(
      await tallyhook(["wrangler", "d1", "migrations", "list", "DB", "--local", "--env", "test"]),
      /0001_\w+\.sql/,
    );
  });

  await t.test("deploys, verifies and imports", async (t) => {
    const { env, environment, account, keysFile, assertSells } = await newcomer(t);
    const standIn = pathToFileURL(join(root, "tests/scripts/stand-in/wrangler.mjs"));
    writeFileSync(join(folder, "node_modules/wrangler/bin/wrangler.js"), `import("${standIn}");`);
    const { STRIPE_SECRET_KEY, STRIPE_API_BASE, POLAR_ACCESS_TOKEN, POLAR_API_BASE } = env;
    const keys = { STRIPE_SECRET_KEY, STRIPE_API_BASE, POLAR_ACCESS_TOKEN, POLAR_API_BASE };
    await tallyhook(["deploy"], { ...keys, STAND_IN_ACCOUNT: environment.STAND_IN_ACCOUNT });
    assert.ok(account().calls.every((args) => args.at(-1).endsWith("/my app/.tallyhook/wrangler.json")));
    writeFileSync(keysFile, readFileSync(join(folder, ".secrets.test")));
    await assertSells("ada");

    writeFileSync(join(folder, "accounts.csv"), "account_id,allowance,purchased\njo,0,75\n");
    assert.match(await tallyhook(["import", "accounts.csv", "--as-of", "2026-01-01T00:00:00Z"]), /jo .*75/);
    await tallyhook(["verify", "--only", "polar", "--report", "verify.md"], keys);
    assert.ok(readFileSync(join(folder, "verify.md"), "utf8").includes(`Version: ${version}`));
  });
});
