import { api } from "../api/index.ts";
import { allRows } from "../api/paging.ts";
import { exportButton } from "../export/button.ts";
import { ledgerRow } from "../export/ledger-row.ts";
import { count, dateTime, signed, words } from "../format.ts";
import { go, to } from "../routes.ts";
import type { Account, Entry, Grant, List } from "../types.ts";
import { picker } from "../ui/controls.ts";
import { type Child, h } from "../ui/dom.ts";
import { card, chips, code, lines, link, muted, time, twoLines } from "../ui/parts.ts";
import { type Column, pagedTable } from "../ui/table.ts";

export const ALL_BALANCES = "*";

function cause({ source: { type, provider, event, payment, subscription, hold, idempotency_key } }: Entry): Child {
  const object = payment ?? subscription;
  if (provider && event) return twoLines(link(to.event(provider, event), code(event)), code(object));
  // A job, a read or a reconciliation made this entry. The events of its payment are the nearest thing.
  if (object) return twoLines(words(type), link(to.events({ object }), code(object)));
  return twoLines(muted(words(type)), code(hold ?? idempotency_key));
}

function title({ kind, amount }: Entry): string {
  if (kind !== "transfer") return words(kind);
  return amount > 0 ? "Transfer from another account" : "Transfer to another account";
}

/** Names the entry that a refund or a revocation undoes. `known` has the entries that have been read so far. */
function original({ kind, source }: Entry, known: Map<string, Entry>): Child {
  if (!source.entry) return null;
  const found = known.get(source.entry);
  const about = found && [found.reason, dateTime(found.created_at)].filter(Boolean).join(", ");
  return [kind === "spend_refund" ? "Of the spend " : "Of ", code(source.entry), about && ` (${about})`];
}

function describe(entry: Entry, known: Map<string, Entry>, grants: Grant[]): Child {
  const expires = grants.find((grant) => grant.entry === entry.id)?.expires_at;
  const expiry = expires && `Expires ${dateTime(expires)}`;
  return h(
    "div",
    {},
    twoLines(title(entry), lines([entry.reason, original(entry, known), expiry])),
    chips(entry.spenders),
  );
}

function change({ amount, uncovered }: Entry): Child {
  const note = uncovered > 0 ? `${count(uncovered)} uncovered` : `${count(-uncovered)} uncovered, given back`;
  return twoLines(h("span", { class: amount > 0 && "gain" }, signed(amount)), uncovered !== 0 && note);
}

function columns(namesBalances: boolean, what: Column<Entry>["cell"]): Column<Entry>[] {
  return [
    { title: "Booked", cell: ({ id, created_at }) => twoLines(time(created_at), code(id)) },
    { title: "Entry", cell: what },
    { title: "Cause", cell: cause },
    { title: "Credits", number: true, cell: change },
    {
      title: "Balance",
      number: true,
      cell: ({ balance, balance_after }) => twoLines(count(balance_after), namesBalances && balance),
    },
  ];
}

function balancePicker(account: string, names: string[], chosen: string): HTMLElement {
  const options = { [ALL_BALANCES]: "All balances", ...Object.fromEntries(names.map((name) => [name, name])) };
  return picker("Balance", options, chosen, (balance) => go(to.account(account, balance)));
}

/** `chosen` is the balance that `first` was read for. */
export function ledgerCard(
  { id, balances }: Account,
  chosen: string,
  first: List<Entry>,
  grants: Grant[],
): HTMLElement {
  // A balance that is used up leaves the account, and its entries stay.
  const names = [...new Set([...Object.keys(balances), ...first.data.map(({ balance }) => balance)])];
  const several = names.length > 1 || chosen !== ALL_BALANCES;
  const known = new Map<string, Entry>();
  function note(page: List<Entry>): List<Entry> {
    for (const entry of page.data) known.set(entry.id, entry);
    return page;
  }
  const read = (cursor?: string): Promise<List<Entry>> => api.ledger(id, chosen, cursor);
  const rows = pagedTable(
    columns(several, (entry) => describe(entry, known, grants)),
    note(first),
    (cursor) => read(cursor).then(note),
    "No credits have moved yet.",
  );
  return card("Ledger", rows, [
    several && balancePicker(id, names, chosen),
    (first.data.length > 0 || first.next) &&
      exportButton(`ledger-${id}`, async () => (await allRows(read)).toReversed().map(ledgerRow)),
  ]);
}
