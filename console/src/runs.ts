// Reconciliation runs and their findings, wherever they are shown.
import { dateTime, money, sentence, words } from "./format.ts";
import { to } from "./routes.ts";
import type { Finding, RunSummary } from "./types.ts";
import type { Child } from "./ui/dom.ts";
import { accountLink, code, link, twoLines } from "./ui/parts.ts";
import type { Column } from "./ui/table.ts";
import { notice } from "./ui/tone.ts";

function side(finding: Finding, which: "expected" | "actual"): string {
  if (!finding.money) return finding[which];
  const verb = finding.kind === "missing_reversal" ? "gone back" : "paid";
  return `${money(finding.money[which], finding.money.currency)} ${verb}`;
}

export const findingColumns: Column<Finding>[] = [
  { title: "Finding", cell: ({ kind, object }) => twoLines(words(kind), link(to.search(object), code(object))) },
  { title: "Account", cell: ({ account_id }) => accountLink(account_id) },
  { title: "Expected", cell: (finding) => side(finding, "expected") },
  { title: "Found", cell: (finding) => side(finding, "actual") },
];

export function runStatus({ status, waiting_until }: RunSummary): string {
  return status === "running" && waiting_until ? "waiting" : status;
}

/** Says what an unfinished run is doing. */
export function progress({ waiting_until, error }: RunSummary, action?: Child): Child {
  if (!waiting_until) return notice("plain", "Comparing with the providers", "This updates automatically.", action);
  const next = `The run tries again at ${dateTime(waiting_until)} UTC.`;
  return notice("warn", "Waiting for a provider", [error && `${sentence(error)} `, next], action);
}
