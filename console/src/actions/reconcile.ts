import { api } from "../api/index.ts";
import { plural } from "../format.ts";
import { go, to } from "../routes.ts";
import { findingColumns, progress } from "../runs.ts";
import type { Reconciliation } from "../types.ts";
import { openAction, type Preview, type Waiting } from "../ui/dialog.ts";
import { pause } from "../ui/load.ts";
import { buttonLink } from "../ui/parts.ts";
import { listTable } from "../ui/table.ts";
import { notice } from "../ui/tone.ts";

async function finished(id: string, { signal, report }: Waiting): Promise<Reconciliation> {
  for (;;) {
    const run = await api.reconciliation(id);
    if (run.status === "failed") throw new Error(run.error ?? "The reconciliation failed.");
    if (run.status !== "running") return run;
    report(progress(run, buttonLink(to.reconciliation(id), "Follow the run")));
    await pause();
    signal.throwIfAborted();
  }
}

function previewRepair({ findings, account_id }: Reconciliation): Preview {
  async function run(): Promise<string> {
    const { id } = await api.reconcile(true, account_id);
    go(to.reconciliation(id));
    return "The repair has started.";
  }
  if (findings.length === 0) return { body: notice("good", "No differences", "The providers and the ledger agree.") };
  const about = "A repair sets plans and credits by the provider's word, and moves no money. The rest is left for you.";
  return {
    body: [notice("warn", plural(findings.length, "difference"), about), listTable(findingColumns, findings)],
    confirm: { label: "Repair", run },
  };
}

/** The preview is a dry run. Without `account`, it covers everybody. */
export function reconcile(account?: string): void {
  openAction({
    title: account ? "Reconcile this account" : "Reconcile all accounts",
    about:
      `A dry run compares ${account ? "this" : "every"} account with the providers. Nothing changes until you repair. ` +
      "If you close this, the dry run continues and appears under Reconciliation.",
    preview: async (_, waiting: Waiting) =>
      previewRepair(await finished((await api.reconcile(false, account)).id, waiting)),
  });
}

export function repair(dryRun: Reconciliation): void {
  openAction({
    title: "Repair these differences",
    about: "The repair compares again, so it also fixes differences that are newer than this dry run.",
    preview: async () => previewRepair(dryRun),
  });
}
