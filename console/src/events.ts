// Events, wherever they are listed.
import { dateTime, words } from "./format.ts";
import { type Query, to } from "./routes.ts";
import type { Event, EventSelection, EventStatus } from "./types.ts";
import type { Child } from "./ui/dom.ts";
import { accountLink, code, link, muted, time, twoLines } from "./ui/parts.ts";
import type { Column } from "./ui/table.ts";
import { badge } from "./ui/tone.ts";

export const MEANINGS: Record<EventStatus, string> = {
  done: "It was applied.",
  ignored: "It is not about anything that Tallyhook sells or follows.",
  pending: "It is stored, and waits for its turn.",
  unmatched: "It names no account. Link its customer to one, and it is applied.",
  failed: "It will be retried automatically. After you fix the cause, you can replay it now.",
  dead: "It failed for 24 hours and is no longer retried. Fix the cause, then replay it.",
};

export const STATUSES = Object.keys(MEANINGS) as EventStatus[];

/** The sets of events that an alert or a figure counts. */
export const SETS: Record<string, string> = {
  stuck: "Unfinished for 5 minutes",
  unapplied: "Not applied in the last day",
  unmatched_payments: "Payments with no account",
  undelivered: "Found only by the backfill",
  failing: "Failed or dead",
};

export const FILTERS = ["status", "provider", "type", "account_id", "object", "since", "until", "set"];

export function selectionAddress({ status, provider, set }: EventSelection): string {
  return to.events({ status: status ?? undefined, provider: provider ?? undefined, set: set ?? undefined });
}

/** The filters in words, by their labels. */
export function describeFilters({
  id,
  status,
  provider,
  type,
  account_id,
  object,
  since,
  until,
  set,
}: Query): Record<string, Child> {
  return {
    Event: code(id),
    Status: status && words(status),
    Provider: provider && words(provider),
    Type: type,
    Account: account_id,
    Object: code(object),
    Since: since && `${dateTime(since)} UTC`,
    Until: until && `${dateTime(until)} UTC`,
    Among: set && (SETS[set] ?? set),
  };
}

export const eventColumns: Column<Event>[] = [
  {
    title: "Event",
    cell: ({ provider, id, type }: Event): Child =>
      twoLines(link(to.event(provider, id), type), [`${words(provider)} · `, code(id)]),
  },
  {
    title: "Status",
    cell: ({ status, last_error, ignored_reason }: Event): Child =>
      twoLines(badge(status), status !== "done" && (ignored_reason ?? last_error)),
  },
  {
    title: "Account",
    cell: ({ account_id, customer }: Event): Child =>
      accountLink(account_id) ?? (customer && twoLines(muted("None"), code(customer))),
  },
  { title: "Occurred", cell: ({ occurred_at }: Event): Child => time(occurred_at) },
];
