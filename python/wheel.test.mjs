// Builds the wheel, installs it into a fresh virtual environment, and runs tests/ with it against the real Worker.
import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { Webhook } from "standardwebhooks";
import { startStack } from "../dev/stack.ts";
import { API_KEY } from "../dev/worker.ts";
import { openShop } from "../scripts/story/catalog.ts";
import { scratch } from "../tests/scripts/support.mjs";

const hasPython =
  spawnSync("python3", ["-c", "import ensurepip, sys; sys.exit(sys.version_info < (3, 11))"]).status === 0;
const skip = !hasPython && "it needs Python 3.11 or newer as python3, with its venv module";

/** Another implementation signs it, so that the Python check is not only compared with itself. */
function signedNotification() {
  const [secret, at] = [`whsec_${btoa("a key of thirty-two bytes, this.")}`, new Date()];
  const body = '{"type":"account.updated","data":{"revision":7,"account":{"id":"Zoë","plan":"pro"}}}';
  const signature = new Webhook(secret).sign("msg_1", at, body);
  const headers = {
    "Webhook-Id": "msg_1",
    "Webhook-Timestamp": `${Math.floor(at / 1000)}`,
    "Webhook-Signature": signature,
  };
  return { secret, body, headers };
}

test("the Python client's wheel installs, and passes its tests", { skip }, async (t) => {
  const cwd = scratch(t);
  const run = (file, args, env) => promisify(execFile)(file, args, { cwd, env: { ...process.env, ...env } });
  const python = join(cwd, "venv/bin/python");
  await run("python3", ["-m", "venv", "venv"]);
  await run(python, ["-m", "pip", "wheel", "--no-deps", "--wheel-dir", "dist", import.meta.dirname]);
  const [wheel] = readdirSync(join(cwd, "dist"));
  await run(python, ["-m", "pip", "install", "--no-compile", join("dist", wheel)]);

  const { worker, sandbox, stop } = await startStack({ now: Math.floor(Date.now() / 1000), console: false });
  t.after(stop);
  await openShop(sandbox);
  const { stderr } = await run(python, ["-B", "-m", "unittest", "discover", join(import.meta.dirname, "tests")], {
    TALLYHOOK_URL: worker.url,
    TALLYHOOK_API_KEY: API_KEY,
    SANDBOX_URL: sandbox.url,
    NOTIFICATION: JSON.stringify(signedNotification()),
  });
  assert.match(stderr, /Ran [1-9]\d* tests.*\n\nOK\n$/);
  t.diagnostic(/Ran \d+ tests/.exec(stderr)[0]);
});
