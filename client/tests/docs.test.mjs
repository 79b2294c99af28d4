// Runs the code of docs/integrating.md and docs/react.md against the real Worker.
import assert from "node:assert/strict";
import { test } from "node:test";
import { transformSync } from "esbuild";
import { ADMIN_KEY, API_KEY } from "../../dev/worker.ts";
import { PRO } from "../../scripts/story/catalog.ts";
import * as admin from "../src/admin.ts";
import * as handler from "../src/handler/index.ts";
import * as client from "../src/index.ts";
import { snippet } from "./snippets.mjs";
import { useStack } from "./support.mjs";

const world = useStack({ console: false });
const MODULES = { tallyhook: client, "tallyhook/admin": admin, "tallyhook/handler": handler };
const AsyncFunction = (async () => {}).constructor;

/** Runs a snippet, and gives the expression `result`. `scope` has the names that the snippet takes for granted. */
function run(code, scope, result) {
  const script = transformSync(code, { loader: "ts" })
    .code.replace(/^import (\{.+\}) from (".+");$/gm, "const $1 = MODULES[$2];")
    .replace(/^export default /m, "const exported = ")
    .replace(/^export /gm, "");
  return new AsyncFunction("MODULES", ...Object.keys(scope), `${script}\nreturn ${result};`)(
    MODULES,
    ...Object.values(scope),
  );
}

test("the whole integration sells a plan and charges for an export", async () => {
  const scope = { signedInUserId: () => "ada", makeExport: () => "a file" };
  const app = await run(snippet("integrating.md", "The whole integration"), scope, "exported");
  const TALLYHOOK = {
    fetch: (request) => fetch(new Request(request.url.replace("https://tallyhook", world.worker.url), request)),
  };
  const env = { TALLYHOOK, TALLYHOOK_API_KEY: API_KEY, PRO_PRICE: PRO };
  const ask = (method, path) => app.fetch(new Request(`https://app.test${path}`, { method }), env);

  assert.deepEqual(await (await ask("POST", "/export")).json(), { code: "insufficient_credits" });
  const checkout = (await ask("POST", "/buy")).headers.get("location").split("/").pop();
  await world.sandbox.act({ action: "complete_checkout", checkout, payment: "pay" });
  const [{ id }] = (await world.admin("/v1/admin/accounts/ada")).checkouts;
  assert.equal((await (await ask("GET", `/thanks?checkout=${id}`)).json()).status, "fulfilled");
  assert.equal(await (await ask("POST", "/export")).text(), "a file");
  assert.equal((await ask("POST", "/billing")).status, 303);
  assert.equal((await (await ask("GET", "/")).json()).credits.available, 475);
});

test("the snippets for holds, batches and keys charge what they say", async () => {
  const user = await world.funded(200);
  const askModel = () => ({ tokens: 39_500, text: "an answer" });
  const scope = {
    billing: world.billing,
    user,
    askModel,
    prompt: "",
    job: { id: 7 },
    calls: [
      { user, id: "a" },
      { user: "nobody", id: "b" },
    ],
  };
  assert.equal(await run(snippet("integrating.md", "Charging for work"), scope, "hold.captured"), 40);
  assert.equal(await run(snippet("integrating.md", "Many spends at once"), scope, "refused.length"), 1);
  for (const _ of [1, 2]) await run(snippet("integrating.md", "Retries"), scope);
  assert.equal(await world.available(user), 200 - 40 - 1 - 25);
});

test("the operator's snippet merges two accounts", async () => {
  await world.billing.grant("old_id", { amount: 70 });
  await run(snippet("integrating.md", "Admin routes"), { url: world.worker.url, env: { ADMIN_KEY } });
  assert.equal(await world.available("new_id"), 70);
});

test("the handler of the React page answers for the signed-in user", async () => {
  const user = await world.funded(5);
  const process = { env: { TALLYHOOK_URL: world.worker.url, TALLYHOOK_API_KEY: API_KEY } };
  const GET = await run(snippet("react.md", "Set up"), { process, getSession: () => ({ userId: user }) }, "GET");
  const reply = await GET(
    new Request("https://app.example.com/api/billing/account", { headers: { "x-tallyhook-page": "1" } }),
  );
  assert.equal((await reply.json()).credits.available, 5);
});
