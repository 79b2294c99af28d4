import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startSandbox } from "../../dev/sandbox.ts";
import { root } from "../../scripts/lib/command.ts";
import { execute, scratch } from "./support.mjs";

function startArgs(t, vars, ...more) {
  const file = join(scratch(t), ".dev.vars");
  const lines = Object.entries(vars).map(([name, value]) => `${name}='${value}'\n`);
  writeFileSync(file, lines.join(""));
  return ["scripts/start.ts", "--vars", file, ...more];
}

/** The live processes of a process group. */
function members(group) {
  const rows = execute("ps", ["-A", "-o", "pgid=,stat=,comm="]).output.trim().split("\n");
  return rows.map((row) => row.trim().split(/\s+/)).filter(([id, state]) => Number(id) === group && state[0] !== "Z");
}

test("after the story it serves, its curl lines work, and Ctrl-C leaves no process", async (t) => {
  const args = startArgs(t, { FREE_PLAN: '{"credits": 20}' }, "--port", "0");
  const child = spawn(process.execPath, args, { cwd: root, detached: true, stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => child.kill());
  let output = "";
  child.stdout.on("data", (chunk) => {
    output += chunk;
  });
  while (!output.includes("Ctrl-C")) {
    assert.equal(child.exitCode, null, output);
    await sleep(100);
  }

  const lines = output.match(/curl .*/g);
  const curl = (line) => JSON.parse(execute("bash", ["-c", `${line} --silent --fail --noproxy '*'`]).output);
  const [account, spend, ledger, checkout] = lines.map(curl);
  assert.deepEqual([account.credits.available, spend.credits.available, ledger.data[0].amount], [500, 499, -1]);
  for (const page of [checkout.url, /sandbox is at (\S+)/.exec(output)[1], /Console: (\S+)/.exec(output)[1]]) {
    const response = await fetch(page);
    assert.equal(response.status, 200, page);
    assert.match(await response.text(), /<title>/);
  }
  assert.equal(curl(lines[0].replace("/ada", "/stranger")).credits.available, 20);

  assert.ok(members(child.pid).length >= 3, "node, workerd and the sandbox");
  // Only to node, which asks more of it than a terminal does: that signals the whole group.
  child.kill("SIGINT");
  await once(child, "exit");
  for (let tries = 0; tries < 100 && members(child.pid).length > 0; tries++) await sleep(100);
  assert.deepEqual(members(child.pid), []);
});

test("a provider's key in .dev.vars replaces the story with a check of that account", async (t) => {
  const stripe = await startSandbox();
  t.after(stripe.stop);
  await stripe.act({ action: "define_product", id: "prod_own", metadata: { credits: "5k" }, price: { amount: 100 } });
  const { STRIPE_SECRET_KEY, STRIPE_WEBHOOK_SECRET, STRIPE_API_BASE } = (await stripe.state()).env;
  const vars = { STRIPE_SECRET_KEY, STRIPE_WEBHOOK_SECRET, STRIPE_API_BASE };
  const { status, output } = execute(process.execPath, startArgs(t, vars, "--once"));
  assert.equal(status, 1);
  assert.match(output, /prod_own/);
  assert.doesNotMatch(output, /Ada/);
});

// Each points at a closed port of this machine, so that a broken guard could reach no provider.
const nowhere = { STRIPE_API_BASE: "http://127.0.0.1:9", POLAR_API_BASE: "http://127.0.0.1:9" };
for (const vars of [
  { STRIPE_SECRET_KEY: "sk_live_example" },
  { STRIPE_SECRET_KEY: "rk_live_example" },
  { STRIPE_SECRET_KEY: "sk_test_example, sk_live_example" },
  { POLAR_ACCESS_TOKEN: "polar_oat_example" },
]) {
  test(`${JSON.stringify(vars)} is refused, and not shown`, (t) => {
    const { status, output } = execute(process.execPath, startArgs(t, { ...vars, ...nowhere }, "--once"));
    assert.equal(status, 1);
    assert.match(output, /refused/);
    assert.doesNotMatch(output, /_example/);
  });
}

test("a port that is in use is named", async (t) => {
  const server = createServer().listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const { port } = server.address();
  const { status, output } = execute(process.execPath, startArgs(t, {}, "--port", String(port)));
  assert.equal(status, 1);
  assert.match(output, new RegExp(`Port ${port} is in use`));
});
