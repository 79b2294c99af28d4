// Reads all that an installation shows of its accounts, and compares that with an earlier reading.
import assert from "node:assert/strict";
import type { Reply } from "./fixture.ts";
import type { Installation } from "./installation.ts";

export async function readEverything(shop: Installation): Promise<Record<string, Reply>> {
  const paths = await shop.worker.sql<{ path: string }>(`
    SELECT replace(route.value, '{id}', accounts.id) AS path FROM accounts,
      json_each('["/v1/accounts/{id}", "/v1/accounts/{id}/ledger", "/v1/admin/accounts/{id}"]') AS route
    UNION ALL SELECT '/v1/accounts/' || account_id || '/holds/' || id FROM holds`);
  const reads: Record<string, Reply> = {};
  for (const path of [...paths.map(({ path }) => path), "/v1/admin/alerts", "/v1/admin/reconciliations"]) {
    const { status, body } = await shop.send("GET", path);
    reads[path] = { status, body };
  }
  return reads;
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** In these objects the keys are data, so a new key is a difference and not a new field. */
const MAPS: string[] = ["limits", "metadata"];

/** Gives `now` without the fields that `before` does not have, since a later release may add fields. */
export function withoutNewFields(now: unknown, before: unknown): unknown {
  if (Array.isArray(now) && Array.isArray(before)) return now.map((each, at) => withoutNewFields(each, before[at]));
  if (!isRecord(now) || !isRecord(before)) return now;
  const known = Object.keys(now).filter((name) => name in before);
  return Object.fromEntries(
    known.map((name) => [name, MAPS.includes(name) ? now[name] : withoutNewFields(now[name], before[name])]),
  );
}

interface Payment {
  id: string;
  subscription: string | null;
}

interface OperatorsPage {
  subscriptions: { id: string }[];
  payments: Payment[];
}

function operatorsPages(reads: Record<string, Reply>): OperatorsPage[] {
  const pages = Object.entries(reads).filter(([path]) => path.startsWith("/v1/admin/accounts/"));
  return pages.map(([, { body }]) => body as OperatorsPage);
}

/**
 * The released Worker left a moved subscription's payments on the old account, and a later one hands them over when it
 * meets them. So each payment is compared on the page of the account that has its subscription.
 */
function withPaymentsAtHome(reads: Record<string, Reply>): Record<string, Reply> {
  const copy = structuredClone(reads);
  const pages = operatorsPages(copy);
  const placed = pages.flatMap((page) => page.payments.splice(0).map((payment) => ({ page, payment })));
  // A payment that is handed over between the readings of two pages shows on both.
  const once = [...new Map(placed.map((each) => [each.payment.id, each])).values()];
  for (const { page, payment } of once.sort((a, b) => a.payment.id.localeCompare(b.payment.id))) {
    const home = pages.find(({ subscriptions }) => subscriptions.some(({ id }) => id === payment.subscription));
    (home ?? page).payments.push(payment);
  }
  return copy;
}

/** The same Worker left one benefit behind. `corrections.test.mjs` checks where its feature ends up. */
function withoutMisplacedFeature(reads: Record<string, Reply>): Record<string, Reply> {
  const withoutIt = (name: string, value: unknown): unknown =>
    name === "features" && Array.isArray(value) ? value.filter((feature) => feature !== "sso") : value;
  const replies = Object.entries(reads).map(([path, reply]) => [
    path,
    path.includes("/polar-just-moved-") ? JSON.parse(JSON.stringify(reply), withoutIt) : reply,
  ]);
  return Object.fromEntries(replies);
}

/** An open alert takes the wording of the Worker that last looked at its cause. */
function withUsualWords(reads: Record<string, Reply>): Record<string, Reply> {
  return JSON.parse(JSON.stringify(reads).replaceAll("Mend the cause", "Fix the cause"));
}

export async function assertReadsAsBefore(shop: Installation, reads: Record<string, Reply>): Promise<void> {
  assert.notDeepEqual(reads, {});
  const replies: Record<string, Reply> = {};
  for (const path of Object.keys(reads)) {
    const { status, body } = await shop.send("GET", path);
    replies[path] = { status, body };
  }
  const now = withPaymentsAtHome(withoutMisplacedFeature(withUsualWords(replies)));
  for (const [path, before] of Object.entries(withPaymentsAtHome(withoutMisplacedFeature(withUsualWords(reads))))) {
    assert.deepEqual({ [path]: withoutNewFields(now[path], before) }, { [path]: before });
  }
}
