import { api } from "../api/index.ts";
import { allRows } from "../api/paging.ts";
import { selectionAddress } from "../events.ts";
import { exportButton } from "../export/button.ts";
import { withDates, words } from "../format.ts";
import { to } from "../routes.ts";
import type { Alert, List } from "../types.ts";
import { button } from "../ui/controls.ts";
import { openAction, type Preview } from "../ui/dialog.ts";
import { type Child, h } from "../ui/dom.ts";
import { accountLink, card, link, time, twoLines } from "../ui/parts.ts";
import { type Column, pagedTable } from "../ui/table.ts";
import { notice } from "../ui/tone.ts";

/** Titles for the kinds whose names say too little. */
const TITLES = new Map<string, string>([
  ["payment_gave_nothing", "A payment bought nothing"],
  ["overage_unpaid", "An invoice for overage is unpaid"],
  ["webhooks_missing", "Webhooks do not arrive"],
  ["database_restored", "The database was restored from a backup"],
  ["archive_failing", "Old entries cannot be archived"],
  ["shard_down", "A shard cannot be used"],
  ["charge_stuck", "A charge cannot be finished"],
]);

function title({ kind }: Alert): string {
  return TITLES.get(kind) ?? words(kind);
}

function lead({ kind, account_id, events }: Alert): Child {
  if (events) return link(selectionAddress(events), "Its events");
  if (kind === "internal_error") return "The Worker's logs";
  if (kind === "reconciliation") return link(to.reconciliations(), "Reconciliation");
  return accountLink(account_id);
}

function dismiss(alert: Alert): void {
  async function run(): Promise<string> {
    await api.dismiss(alert);
    return "The alert is dismissed.";
  }
  openAction({
    title: "Dismiss this alert",
    about: "This does not fix the problem. The alert moves to the dismissed ones, and returns if there is a new cause.",
    preview: async (): Promise<Preview> => ({
      body: notice("warn", title(alert), withDates(alert.message)),
      confirm: { label: "Dismiss alert", run },
    }),
  });
}

const columns: Column<Alert>[] = [
  { title: "Alert", cell: (alert) => twoLines(h("strong", {}, title(alert)), withDates(alert.message)) },
  { title: "Look at", cell: lead },
  { title: "Since", cell: ({ first_seen }) => time(first_seen) },
];

const action: Column<Alert> = {
  title: "Action",
  number: true,
  cell: (alert) => button("Dismiss", () => dismiss(alert)),
};

export async function alertCards(): Promise<Child> {
  const readOpen = (cursor?: string): Promise<List<Alert>> => api.alerts({ cursor });
  const readDismissed = (cursor?: string): Promise<List<Alert>> => api.alerts({ dismissed: "true", cursor });
  const [open, dismissed] = await Promise.all([readOpen(), readDismissed()]);
  const summary = `${dismissed.data.length}${dismissed.next ? " or more" : ""} dismissed, but not fixed yet`;
  const all = async (): Promise<Alert[]> => [...(await allRows(readOpen)), ...(await allRows(readDismissed))];
  return card(
    "Alerts",
    [
      pagedTable([...columns, action], open, readOpen, "No alert is open."),
      dismissed.data.length > 0 &&
        h("details", {}, h("summary", {}, summary), pagedTable(columns, dismissed, readDismissed, null)),
    ],
    open.data.length + dismissed.data.length > 0 && exportButton("alerts", all),
  );
}
