import { balanceCard } from "../account/balance-chart.ts";
import { balancesCard, mainBalance, standingCard } from "../account/balances.ts";
import { capsCard } from "../account/caps.ts";
import { chargeCards } from "../account/charges.ts";
import { grantsCard } from "../account/grants.ts";
import { journeyCard } from "../account/journey.ts";
import { ALL_BALANCES, ledgerCard } from "../account/ledger.ts";
import { passesCard } from "../account/passes.ts";
import { recordCards, subscriptionsCard } from "../account/records.ts";
import { usageCard } from "../account/usage.ts";
import { givePlan } from "../actions/give-plan.ts";
import { grantCredits } from "../actions/grant.ts";
import { linkCustomer } from "../actions/link.ts";
import { mergeAccount } from "../actions/merge.ts";
import { reconcile } from "../actions/reconcile.ts";
import { api } from "../api/index.ts";
import { eventColumns } from "../events.ts";
import { type Query, to } from "../routes.ts";
import type { AccountDetail, Entry, List } from "../types.ts";
import { button } from "../ui/controls.ts";
import type { Child } from "../ui/dom.ts";
import { failure, load, pause } from "../ui/load.ts";
import { buttonLink, card, columns, type Page } from "../ui/parts.ts";
import { table } from "../ui/table.ts";
import { notice } from "../ui/tone.ts";

function mergedNotice({ merged_into: into }: AccountDetail): Child {
  const detail = "Payments that name this account go to that one. The app's own requests do not.";
  return (
    into &&
    notice("plain", `This account was merged into ${into}`, detail, buttonLink(to.account(into), "Open that account"))
  );
}

/** A page can reach the archive, which may fail while all else works. So its error is kept for the cards that need it. */
function readLedger(id: string, balance: string): Promise<List<Entry> | Error> {
  return api.ledger(id, balance).catch((error: Error) => error);
}

function fromLedger(title: string, page: List<Entry> | Error, draw: (page: List<Entry>) => HTMLElement): HTMLElement {
  return page instanceof Error ? card(title, failure("Could not load the ledger", page)) : draw(page);
}

async function body(id: string, chosen: string, again: () => Promise<void>): Promise<Child> {
  // Reading the account applies whatever is due, so the ledger is read after it.
  const detail = await api.account(id);
  const { account } = detail;
  const shown = chosen === ALL_BALANCES ? mainBalance(account) : chosen;
  const [ledger, charted, caps, grants, events] = await Promise.all([
    readLedger(id, chosen),
    shown === chosen ? null : readLedger(id, shown),
    api.caps(id),
    api.grants(id),
    api.events({ account_id: id, limit: "10" }),
  ]);
  if (detail.diagnosis.verdict.event?.status === "pending") pause().then(again);
  return [
    mergedNotice(detail) || journeyCard(detail),
    columns(
      fromLedger("Balance over time", charted ?? ledger, (page) => balanceCard(id, shown, page)),
      standingCard(account, shown),
    ),
    balancesCard(account),
    subscriptionsCard(detail),
    passesCard(account),
    grantsCard(id, grants),
    usageCard(id, shown),
    fromLedger("Ledger", ledger, (page) => ledgerCard(account, chosen, page, grants.data)),
    capsCard(id, caps),
    chargeCards(detail),
    recordCards(detail),
    card("Recent events", table(eventColumns, events.data, "No event names this account."), [
      events.next && buttonLink(to.events({ account_id: id }), "All its events"),
      buttonLink(to.audit({ account_id: id }), "Its audit log"),
    ]),
  ];
}

export function accountPage({ id = "", balance = ALL_BALANCES }: Query): Page {
  return {
    kind: "Account",
    title: id,
    actions: [
      button("Link customer", () => linkCustomer({ account_id: id })),
      button("Reconcile account", () => reconcile(id)),
      button("Merge", () => mergeAccount(id)),
      button("Give a plan", () => givePlan(id)),
      button("Grant credits", () => grantCredits(id, balance === ALL_BALANCES ? undefined : balance)),
    ],
    body: load((again) => body(id, balance, again)),
  };
}
