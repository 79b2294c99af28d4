// `npm run verify` against providers that behave.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/lib/command.ts";
import { SCOPES } from "../../scripts/verify/polar/scopes.ts";
import { PERMISSIONS } from "../../scripts/verify/stripe/permissions.ts";
import { scratch } from "./support.mjs";
import { assertEnds, checksWith, testAccount } from "./verifier.mjs";

/** The permissions that the first table of a provider's page asks for, and all that its section names. */
function documented(page, pattern) {
  const [, section] = readFileSync(join(root, "docs", page), "utf8").split("\n## ");
  const namesIn = (text) => [...new Set(text.match(pattern))];
  return { needed: namesIn(section.match(/(^\|.*\n)+/m)[0]), all: namesIn(section) };
}

const stripeDocs = documented("stripe.md", /(?<=`)[a-z_]+_(read|write)(?=`)/g);
const polarDocs = documented("polar.md", /(?<=`)[a-z_]+:(read|write)(?=`)/g);

test("it tries every permission and scope that the docs name", () => {
  const untried = (names, tried) => names.filter((name) => !tried.some((each) => each.name === name));
  assert.ok(stripeDocs.needed.length > 10 && polarDocs.needed.length > 10);
  assert.deepEqual([untried(stripeDocs.all, PERMISSIONS), untried(polarDocs.all, SCOPES)], [[], []]);
});

test("a whole run at Stripe passes with the documented permissions, and leaves the account as it was", async (t) => {
  const sent = new Set();
  const { sandbox, keys, verify, inventory } = await testAccount(t, (line, _, body) => {
    if (line.endsWith("/sessions")) for (const name of new URLSearchParams(body).keys()) sent.add(name);
  });
  const given = { STRIPE_SECRET_KEY: "rk_test_worker", STRIPE_SETUP_KEY: keys.STRIPE_SECRET_KEY };
  await sandbox.act({ action: "create_key", key: given.STRIPE_SECRET_KEY, permissions: stripeDocs.needed });
  await sandbox.act({ action: "configure", settings: { stripe_managed_payments: true } });
  const before = await inventory();

  const output = assertEnds(await verify(["--timeout", "20"], given), 0);
  assert.deepEqual(await inventory(), before);
  assert.deepEqual(checksWith("warning", output), ["Permission charge_write", "Permission webhook_write"]);
  assert.deepEqual(checksWith("skipped", output), []);
  const passed = checksWith("ok", output);
  for (const check of [
    "Purchase (pro, 500 credits, active)",
    "Renewal (pro, 500 credits, active)",
    "Upgrade halfway through the month (max, 1250 credits, active)",
    "Scheduled downgrade (max, 1250 credits, active, changing to pro)",
    "Cancellation while it is scheduled (max, 1250 credits, active, set to cancel)",
    "The subscription ends (free, 0 credits, ended)",
    "Renewal after a year (pro, 500 credits, active)",
    "The renewal fails (pro, 380 credits, grace)",
    "Recovery (pro, 500 credits, active)",
    "Partial refund of 7.50 (pro, 1250 credits, active)",
    "A payment is disputed (pro, 0 credits, active)",
    "The pack is granted (pro, 1050 credits, active)",
    "Its invoices (paid 10.00, void 10.00, void 10.00)",
    "Its invoices (paid 6.00, open 6.00)",
    "The alert overage_unpaid is closed",
  ]) {
    assert.ok(passed.includes(check), check);
  }

  await t.test("each parameter that the Worker has for a Stripe session was sent", () => {
    const source = readFileSync(join(root, "src/providers/stripe/selling.rs"), "utf8");
    const selling = source.slice(
      source.indexOf("async fn create_checkout"),
      source.indexOf("async fn portal_configuration"),
    );
    const names = [...selling.matchAll(/(?<![\w!])\(\s*"([a-z_]+(?:\[\w+\])*)",/g)].map(([, name]) => name);
    const ofOtherCalls = ["payment_intent", "reason", "amount", "email"];
    assert.ok(names.length > 20, names.join());
    assert.deepEqual(
      names.filter((name) => !sent.has(name) && !ofOtherCalls.includes(name)),
      [],
    );
  });
});

test("a whole run at Polar opens every checkout, and leaves the account as it was", async (t) => {
  const { sandbox, verify, inventory } = await testAccount(t);
  const key = "polar_oat_worker";
  await sandbox.act({
    action: "create_key",
    key,
    permissions: [...polarDocs.all, "products:write", "customers:write"],
  });
  const before = await inventory();

  const ended = await verify(["--timeout", "5"], { POLAR_ACCESS_TOKEN: key });
  assert.deepEqual(await inventory(), before);
  const [checkouts] = ended.output.split("Polar: a free subscription");
  assert.doesNotMatch(checkouts, /FAILED|warning|skipped/);
  assert.equal(checksWith("ok", checkouts).filter((name) => name.startsWith("Checkout ")).length, 7);

  const output = assertEnds(ended, 0);
  assert.ok(checksWith("ok", output).includes("Revocation (free, 0 credits, ended)"));
  assert.deepEqual(checksWith("skipped", output), ["Payments, renewals and refunds"]);
});

test("it copes with old event shapes, a late renewal, late events and a rate limit", async (t) => {
  let lists = 0;
  // The command itself makes the first of these calls, and the Worker the second.
  const limited = new Set(["/advance", "/billing_portal/sessions"]);
  const { sandbox, verify } = await testAccount(t, (line) => {
    if ([...limited].some((path) => line.endsWith(path) && limited.delete(path))) {
      return { status: 429, body: { error: { message: "Request rate limit exceeded." } } };
    }
    // Of the rounds in which it reads the list, most find nothing yet.
    if (line.startsWith("GET /stripe/v1/events?types") && lists++ % 5 < 3)
      return { status: 200, body: { object: "list", data: [] } };
  });
  await sandbox.act({ action: "configure", settings: { stripe_shape: "acacia", renewal_delay: 72 * 3600 } });
  const output = assertEnds(await verify(["--only", "failed-payment"]), 0);
  assert.ok(checksWith("ok", output).includes("Recovery (pro, 500 credits, active)"));
  assert.equal(limited.size, 0);
});

test("it refuses live keys and bad options before it calls anybody", async (t) => {
  const calls = [];
  const { keys, verify } = await testAccount(t, (line) => void calls.push(line));
  const vars = join(scratch(t), "vars");
  writeFileSync(vars, "\uFEFFSTRIPE_SECRET_KEY=sk_live_hidden\n");
  for (const [args, given, message] of [
    [[], { STRIPE_SECRET_KEY: "sk_live_hidden" }, /Live keys are refused/],
    [[], { STRIPE_SECRET_KEY: '"rk_live_hidden"' }, /Live keys are refused/],
    [[], { STRIPE_SECRET_KEY: "sk_test_1,sk_live_hidden" }, /Live keys are refused/],
    [[], { ...keys, STRIPE_SETUP_KEY: "sk_live_hidden" }, /Live keys are refused/],
    [["--vars", vars], {}, /Live keys are refused/],
    [[], { ...keys, POLAR_SERVER: "production" }, /Production is refused/],
    [[], {}, /Set STRIPE_SECRET_KEY or POLAR_ACCESS_TOKEN/],
    [["--only", "everything"], keys, /--only.* choices are sessions, /],
    [["--timeout", "soon"], keys, /--timeout.* must be a number/],
    [["--report", join(vars, "none/report.md")], keys, /cannot be written/],
  ]) {
    const output = assertEnds(await verify(args, given), 1);
    assert.match(output, message);
    assert.doesNotMatch(output, /hidden|node:internal/);
  }
  assert.match(assertEnds(await verify(["--help"], {}), 0), /^Usage: npm run verify/);
  assert.deepEqual(calls, []);
});
