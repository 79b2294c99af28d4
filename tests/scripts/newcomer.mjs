// Somebody who is about to deploy, with a stand-in for everything outside their machine.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { parseEnv } from "node:util";
import { startSandbox } from "../../dev/sandbox.ts";
import { startWorker } from "../../dev/worker.ts";
import { root } from "../../scripts/lib/command.ts";
import { json } from "../../scripts/lib/http.ts";
import { openShop, POLAR_PACK, PRO } from "../../scripts/story/catalog.ts";
import { execute, scratch } from "./support.mjs";

/** An empty Cloudflare account, a shop at each provider, and a Worker with no secrets. */
export async function newcomer(t) {
  const folder = scratch(t);
  const sandbox = await startSandbox();
  t.after(sandbox.stop);
  const { env, now } = await sandbox.state();
  const { STRIPE_API_BASE, POLAR_API_BASE, STRIPE_SECRET_KEY, POLAR_ACCESS_TOKEN } = env;
  const worker = await startWorker({ vars: { STRIPE_API_BASE, POLAR_API_BASE, POLAR_SERVER: "sandbox" } });
  t.after(worker.stop);
  await worker.settings({ API_KEY: null, ADMIN_KEY: null });
  await worker.clock(now * 1000);
  await openShop(sandbox);

  const accountFile = join(folder, "account.json");
  const keysFile = join(folder, "keys");
  const account = () => JSON.parse(readFileSync(accountFile, "utf8"));
  const change = (changes) => writeFileSync(accountFile, JSON.stringify({ ...account(), ...changes }));
  const empty = { loggedIn: true, url: worker.url, databases: [], queues: [], secrets: {}, calls: [] };
  writeFileSync(accountFile, JSON.stringify(empty));

  const standIn = join(import.meta.dirname, "stand-in");
  const PATH = standIn + delimiter + process.env.PATH;
  const environment = { PATH, STAND_IN_ACCOUNT: accountFile, STRIPE_API_BASE, POLAR_API_BASE };
  let checkout = root;

  /** Later deploys run in a copy of the checkout, whose wrangler.toml has these lines at the top of a table. */
  function configure(table, lines) {
    checkout = join(folder, "checkout");
    if (!existsSync(checkout)) {
      for (const path of ["scripts", "src/providers"])
        cpSync(join(root, path), join(checkout, path), { recursive: true });
      for (const path of ["node_modules", "package.json", "dev"]) symlinkSync(join(root, path), join(checkout, path));
    }
    const released = readFileSync(join(root, "wrangler.toml"), "utf8");
    writeFileSync(join(checkout, "wrangler.toml"), released.replace(`\n[${table}]\n`, `$&${lines}\n`));
  }

  const command = (args) => [
    "--import",
    join(standIn, "internet.mjs"),
    "scripts/deploy.ts",
    ...args,
    "--keys",
    keysFile,
  ];

  function deploy(args = [], given = { STRIPE_SECRET_KEY, POLAR_ACCESS_TOKEN }) {
    const options = { cwd: checkout, env: { ...environment, ...given } };
    return new Promise((resolve) =>
      execFile(process.execPath, command(args), options, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, output: stdout + stderr }),
      ),
    );
  }

  /** Deploys in a terminal, which `script` provides, and types the next answer at each prompt. */
  async function deployInTerminal(answers) {
    const line = [process.execPath, ...command([])].map((word) => `'${word}'`).join(" ");
    // Its terminal has no width, in which a prompt would be wrapped after every letter.
    const child = spawn("script", ["-qec", `stty cols 120 rows 40; ${line}`, "/dev/null"], {
      cwd: checkout,
      env: environment,
    });
    let output = "";
    let answered = 0;
    child.stdout.on("data", (chunk) => {
      output += chunk;
      // A prompt is drawn more than once, so each is counted by its name.
      const asked = new Set(output.match(/\w+ \(Enter if you do not use it\)/g));
      if (asked.size > answered) child.stdin.write(`${answers[answered++]}\r`);
    });
    const [status] = await once(child, "close");
    return { status, output };
  }

  const wrangler = (args) => execute(join(standIn, "wrangler"), args, environment);

  async function stripe(path, form) {
    const response = await fetch(`${STRIPE_API_BASE}/v1/webhook_endpoints${path}`, {
      method: form ? "POST" : "GET",
      headers: { authorization: `Bearer ${STRIPE_SECRET_KEY}` },
      body: form && new URLSearchParams(form),
    });
    assert.equal(response.status, 200);
    return response.json();
  }

  async function endpoints(origin = worker.url) {
    const headers = { authorization: `Bearer ${POLAR_ACCESS_TOKEN}` };
    const polar = await json(`${POLAR_API_BASE}/v1/webhooks/endpoints?limit=100`, { headers });
    const ours = ({ url }) => url.startsWith(`${origin}/`);
    return { stripe: (await stripe("?limit=100")).data.filter(ours), polar: polar.items.filter(ours) };
  }

  const keys = () => parseEnv(readFileSync(keysFile, "utf8"));

  /** A purchase at each provider reaches the Worker, signed with the secrets that it was given. */
  async function assertSells(id) {
    await sandbox.server({ deliver: true });
    for (const price of [PRO, POLAR_PACK]) await sandbox.act({ action: "buy", price, account: id });
    await worker.idle();
    const headers = { authorization: `Bearer ${keys().API_KEY}` };
    assert.equal((await json(`${worker.url}/v1/accounts/${id}`, { headers })).credits.available, 1500);
  }

  return {
    sandbox,
    worker,
    env,
    environment,
    account,
    change,
    configure,
    deploy,
    deployInTerminal,
    wrangler,
    stripe,
    endpoints,
    keys,
    keysFile,
    assertSells,
  };
}

export async function succeeds(run) {
  const { status, output } = await run;
  assert.equal(status, 0, output);
  return output;
}

export async function fails(run, message) {
  const { status, output } = await run;
  assert.equal(status, 1, output);
  assert.match(output, message);
  return output;
}
