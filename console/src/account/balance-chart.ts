import { api } from "../api/index.ts";
import { DAY_MS } from "../calendar.ts";
import { count, DEFAULT_BALANCE, dateTime, day, signed, words } from "../format.ts";
import type { Entry, List } from "../types.ts";
import { chart, SIZE, scaleFor } from "../ui/chart.ts";
import { button } from "../ui/controls.ts";
import { type Child, h, svg } from "../ui/dom.ts";
import { load } from "../ui/load.ts";
import { card, empty, muted } from "../ui/parts.ts";

/** A busy account has millions of entries, so beyond these the operator asks for more. */
const PAGES_AT_A_TIME = 10;
/** More would only blur the line. */
const MOST_DOTS = 100;

/** `entries` has the oldest first. */
function balanceChart(entries: Entry[]): Child {
  const [first, last] = [entries[0], entries.at(-1)];
  if (!first || !last) return empty("The balance has always been 0.");

  const opening = first.balance_after - first.amount;
  const balances = [opening, ...entries.map(({ balance_after }) => balance_after)];
  const [lowest, highest] = [balances.reduce((a, b) => Math.min(a, b)), balances.reduce((a, b) => Math.max(a, b))];
  const scale = scaleFor([lowest, highest]);

  const start = Date.parse(first.created_at);
  const span = Math.max(Date.now() - start, Date.parse(last.created_at) - start, 1);
  const x = ({ created_at }: Entry): number => ((Date.parse(created_at) - start) / span) * SIZE;
  const steps = entries.map((entry) => `H${x(entry)}V${scale.y(entry.balance_after)}`).join("");
  const line = `M0,${scale.y(opening)}${steps}H${SIZE}`;

  const dot = (entry: Entry): SVGElement =>
    svg(
      "path",
      { class: "dot", d: `M${x(entry)},${scale.y(entry.balance_after)}h0` },
      svg(
        "title",
        {},
        `${dateTime(entry.created_at)}: ${words(entry.kind)} ${signed(entry.amount)}, to ${count(entry.balance_after)}`,
      ),
    );
  const summary =
    `The balance went from ${count(opening)} on ${day(start)} to ${count(last.balance_after)} now. ` +
    `At its highest it was ${count(highest)}. The ledger below lists each change.`;
  const labels = span > 3 * DAY_MS ? [day(start), day(start + span / 2), "Now"] : [dateTime(start), "Now"];

  return chart(summary, scale, labels, [
    svg("path", { class: "area", d: `${line}V${scale.y(0)}H0Z` }),
    svg("path", { class: "line", d: line }),
    entries.length <= MOST_DOTS && entries.map(dot),
  ]);
}

export function balanceCard(account: string, balance: string, first: List<Entry>): HTMLElement {
  const entries = [...first.data];
  let cursor = first.next;
  async function draw(again: () => Promise<void>): Promise<Child> {
    for (let pages = 0; cursor && pages < PAGES_AT_A_TIME; pages++) {
      const { data, next } = await api.ledger(account, balance, cursor);
      entries.push(...data);
      cursor = next;
    }
    const earlier = [muted(`The last ${count(entries.length)} entries`), button("Show earlier", again)];
    const drawn =
      entries.length === 0 && cursor ? empty("It has not changed lately.") : balanceChart(entries.toReversed());
    return [drawn, cursor && h("div", { class: "actions" }, earlier)];
  }
  return card(balance === DEFAULT_BALANCE ? "Balance over time" : `Balance of ${balance} over time`, load(draw));
}
