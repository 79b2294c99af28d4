// Installing from a git URL, where npm clones the sources and has them built.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { buildFolder, buildForLocalUse } from "../../scripts/lib/build.ts";
import { root } from "../../scripts/lib/command.ts";
import { emptyApp } from "../../scripts/lib/empty-app.ts";
import { succeeds } from "../scripts/newcomer.mjs";
import { execute, scratch } from "../scripts/support.mjs";

/** A repository with the clone's files as they are now, committed or not, and nothing that is built. */
function repositoryIn(folder) {
  const git = (cwd, ...args) => execFileSync("git", args, { cwd, encoding: "utf8" });
  const files = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files.filter((each) => each && existsSync(join(root, each))))
    cpSync(join(root, file), join(folder, file));
  git(folder, "init", "--quiet");
  git(folder, "add", "--all");
  git(
    folder,
    "-c",
    "user.name=Test",
    "-c",
    "user.email=test@example.com",
    "commit",
    "--quiet",
    "--no-gpg-sign",
    "--message=Test",
  );
  return `git+${pathToFileURL(folder)}`;
}

async function assertInstalls(parent, env) {
  const { run } = emptyApp(parent, { ...env, npm_config_prefer_offline: "true" });
  await succeeds(run("npm", ["install", "--no-audit", repositoryIn(join(parent, "repository"))]));
  await succeeds(run("npx", ["--no", "tallyhook", "init"]));
  const script = `
    import { startTallyhook } from "tallyhook-server/testing";
    const { url, buy, stop } = await startTallyhook();
    const { deliveries } = await buy("ada", "pack.once");
    console.log(deliveries[0].status, (await (await fetch(url + "/admin/")).text()).includes("<title>"));
    await stop();`;
  assert.equal(await succeeds(run("node", ["--input-type=module", "--eval", script])), "200 true\n");
}

// Both wasm files come from this clone's build, which is used only if it has the very same sources. The console and
// the commands are built for real.
const quick =
  process.env.TALLYHOOK_QUICK === "1" && "a package takes no quick build, so the Worker would be compiled again";
test("a git URL gives a package that works", { skip: quick }, async (t) => {
  const parent = scratch(t);
  await buildForLocalUse();
  const compiled = join(parent, "compiled");
  cpSync(buildFolder, compiled, { recursive: true, filter: (path) => !path.startsWith(join(buildFolder, "console")) });
  await assertInstalls(parent, { TALLYHOOK_REUSE_BUILD: compiled });
});

const slow = process.env.TALLYHOOK_COMPILE !== "1" && "it takes minutes, so it runs only with TALLYHOOK_COMPILE=1";
test("a git URL compiles the Worker and the sandbox itself", { skip: slow }, (t) => assertInstalls(scratch(t), {}));

test("`npm install` in a clone builds nothing", () => {
  // With nothing on PATH, any attempt to build would fail.
  const bash = execute("bash", ["-c", "type -P bash"]).output.trim();
  assert.deepEqual(execute(bash, ["scripts/prepare.sh"], { PATH: "/nonexistent" }), { status: 0, output: "" });
});
