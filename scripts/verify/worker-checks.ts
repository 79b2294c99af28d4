// What is asked of the Worker in the same way for both providers.

import type { Account, Checkout, CheckoutKind, Destination, Reconciliation, Setup } from "../../client/src/schema.ts";
import { commandLine } from "../lib/project.ts";
import { type Check, Verdict } from "./checklist.ts";
import { REPORT_IT, RETURN_URL, type Run } from "./run.ts";

export const REPORT_OTHERWISE = "Otherwise, please report it.";
export const FIX_OR_REPORT = `If the message names a setting or a product of yours, fix it. ${REPORT_OTHERWISE}`;

/** What an account should show. The plan and the balance are checked after every step. */
export interface Expected {
  plan: string;
  credits: number;
  status: string;
  isSetToCancel?: boolean;
  scheduledPlan?: string;
}

function describe({ plan, credits, status, isSetToCancel, scheduledPlan }: Expected): string {
  const parts = [plan, `${credits} credits`, status];
  if (isSetToCancel) parts.push("set to cancel");
  if (scheduledPlan) parts.push(`changing to ${scheduledPlan}`);
  return parts.join(", ");
}

export function titled(step: string, expected: Expected): string {
  return `${step} (${describe(expected)})`;
}

/** Says how the account differs from what is expected, if it does. */
export function difference({ plan, credits, subscription }: Account, expected: Expected): string | undefined {
  const actual = describe({
    plan,
    credits: credits.available - credits.debt,
    status: subscription?.status ?? "no subscription",
    isSetToCancel: Boolean(subscription?.cancel_at) && subscription?.status !== "ended",
    scheduledPlan: subscription?.scheduled_change?.plan ?? undefined,
  });
  return actual === describe(expected) ? undefined : `The account shows: ${actual}.`;
}

/** The provider's part of the Worker's own set-up check. A local run needs no endpoint, so that is only a warning. */
export async function checkSetup({ worker, checklist }: Run, provider: string): Promise<void> {
  let checks: Setup["checks"] = [];
  await checklist.check({
    name: "The Worker runs its set-up check",
    advice: REPORT_IT,
    work: async () => ({ checks } = await worker.get<Setup>("/v1/admin/setup")),
  });
  for (const { name, status, detail } of checks) {
    if (name !== "settings" && !name.startsWith(provider)) continue;
    const title = `Set-up: ${name}`;
    if (status === "ok") checklist.record("ok", title);
    else if (name.endsWith("endpoint"))
      checklist.record("warning", title, detail, `\`${commandLine("deploy")}\` sets it up.`);
    else checklist.record(status === "failed" ? "FAILED" : "warning", title, detail, "Fix what it names.");
  }
}

/** Clicks "buy", and requires that it leads to a page of this kind. */
export async function openPage(
  { worker }: Run,
  account: string,
  kind: CheckoutKind,
  request: object,
): Promise<Destination> {
  const page = await worker.post<Destination>(`/v1/accounts/${account}/checkouts`, {
    success_url: RETURN_URL,
    ...request,
  });
  if (page.kind !== kind) throw new Error(`The buyer would get a page of the kind ${page.kind}, and not ${kind}.`);
  return page;
}

/** Opens a checkout, and reads it back as a success page would. */
export async function openCheckout(
  run: Run,
  account: string,
  request: object,
  expected: Partial<Checkout> = {},
): Promise<Destination> {
  const page = await openPage(run, account, "checkout", request);
  await expectCheckout(run, account, page, { status: "open", ...expected });
  return page;
}

export async function expectCheckout(
  { worker }: Run,
  account: string,
  { id }: Destination,
  expected: Partial<Checkout>,
): Promise<void> {
  const checkout = await worker.get<Checkout>(`/v1/accounts/${account}/checkouts/${id}`);
  for (const [field, value] of Object.entries(expected)) {
    const actual = checkout[field as keyof Checkout];
    if (actual !== value) throw new Error(`The checkout's ${field} is ${actual}, and not ${value}.`);
  }
}

export function portalCheck({ worker }: Run, name: string, account: string, request: object = {}): Check {
  const work = (): Promise<unknown> =>
    worker.post(`/v1/accounts/${account}/portal`, { return_url: RETURN_URL, ...request });
  return { name, advice: FIX_OR_REPORT, work };
}

/** Reconciliation reads the provider's lists, which no event does. */
export function reconciliationCheck({ worker, waiting }: Run, account: string): Check {
  async function work(): Promise<void> {
    const { id } = await worker.post<{ id: string }>("/v1/admin/reconciliations", { account_id: account });
    await waiting.until(async () => {
      await worker.runJobs();
      const { finished_at, error, findings } = await worker.get<Reconciliation>(`/v1/admin/reconciliations/${id}`);
      if (!finished_at) return `It has not finished. ${error ?? ""}`.trim();
      const problems = findings.map(({ kind, expected, actual }) => `${kind}: expected ${expected}, found ${actual}`);
      if (error || problems.length > 0) throw new Verdict("FAILED", error ?? problems.join("\n"));
    });
  }
  return { name: "Reconciliation finds no difference", advice: REPORT_IT, work };
}
