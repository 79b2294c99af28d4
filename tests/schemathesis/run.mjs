// node tests/schemathesis/run.mjs [schemathesis's options]: generated requests to the built Worker, on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startStack } from "../../dev/stack.ts";
import { ADMIN_KEY } from "../../dev/worker.ts";
import { root } from "../../scripts/lib/command.ts";
import { MAX, openShop, PACK, PRO } from "../../scripts/story/catalog.ts";

/** Gives every list something to show, and the ids that schemathesis.toml puts into paths. */
async function furnish({ sandbox, worker, api, admin }) {
  await openShop(sandbox);
  const { subscription, deliveries } = await sandbox.act({ action: "buy", price: PRO, account: "ada" });
  await sandbox.act({ action: "buy", price: MAX, account: "ada" });
  const { customer } = await sandbox.act({ action: "buy", price: PACK });
  const ada = (route, body) => api(`/v1/accounts/ada/${route}`, body);
  await ada("grants", { amount: 1e12 });
  const ids = {
    PRICE: PACK,
    CUSTOMER: customer,
    SUBSCRIPTION: subscription,
    EVENT: deliveries[0].id,
    ENTRY: (await ada("spends", { amount: 1e9 })).entry.id,
    CAPTURED: (await ada("holds", { amount: 10 })).hold.id,
    RELEASED: (await ada("holds", { amount: 10 })).hold.id,
    CHECKOUT: (await ada("checkouts", { price: PACK, success_url: worker.url })).id,
    RUN: (await admin("/v1/admin/reconciliations", {})).id,
  };
  await worker.idle();
  return { ...ids, ALERT: (await admin("/v1/admin/alerts")).data[0].id };
}

// With shards, every route exists.
const stack = await startStack({ vars: { SHARD_COUNT: "3" } });
// It leaves its caches in the folder that it runs in.
const cwd = mkdtempSync(join(tmpdir(), "tallyhook-schemathesis-"));
try {
  const env = { ...process.env, ADMIN_KEY, ...(await furnish(stack)) };
  const config = ["--config-file", join(import.meta.dirname, "schemathesis.toml")];
  const target = [join(root, "docs/openapi.json"), "--url", stack.worker.direct.tallyhook];
  const args = [...config, "run", ...target, ...process.argv.slice(2)];
  [process.exitCode] = await once(spawn("schemathesis", args, { cwd, env, stdio: "inherit" }), "close");
} finally {
  await stack.stop();
  rmSync(cwd, { recursive: true });
}
