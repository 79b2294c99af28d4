import { recall, remember } from "../place.ts";
import type { List } from "../types.ts";
import { button, whileBusy } from "./controls.ts";
import { type Child, h } from "./dom.ts";
import { empty } from "./parts.ts";

export interface Column<Row> {
  title: string;
  cell(row: Row): Child;
  number?: boolean;
}

function rowOf<Row>(columns: Column<Row>[], row: Row): HTMLElement {
  // On a phone the head is hidden, and each cell shows its data-title.
  const cells = columns.map(({ title, cell, number }) =>
    h("td", { class: number && "number", "data-title": title }, cell(row)),
  );
  return h("tr", {}, cells);
}

function tableOf<Row>(columns: Column<Row>[], rows: Row[]): HTMLElement {
  const head = columns.map(({ title, number }) => h("th", { scope: "col", class: number && "number" }, title));
  const body = rows.map((row) => rowOf(columns, row));
  return h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body));
}

export function table<Row>(columns: Column<Row>[], rows: Row[], ifEmpty: Child = "None."): HTMLElement {
  return rows.length === 0 ? empty(ifEmpty) : tableOf(columns, rows);
}

const ROWS_AT_A_TIME = 25;

/** Shows a list a part at a time, and reads its next page when the rows in hand run out. */
export function pagedTable<Row>(
  columns: Column<Row>[],
  first: List<Row>,
  read: (cursor: string) => Promise<List<Row>>,
  ifEmpty: Child,
): Child {
  const waiting = [...first.data];
  let cursor = first.next;
  // A filtered page of the archive can be empty although later ones are not.
  if (waiting.length === 0 && !cursor) return empty(ifEmpty);
  const shown = tableOf(columns, waiting.splice(0, ROWS_AT_A_TIME));
  const body = shown.querySelector("tbody");
  const atEnd = (): boolean => waiting.length === 0 && !cursor;
  if (!body || atEnd()) return shown;
  // No two lists on a page have the same columns.
  const name = columns.map(({ title }) => title).join();

  const addRows = async (): Promise<HTMLElement[]> => {
    if (waiting.length < ROWS_AT_A_TIME && cursor) {
      const { data, next } = await read(cursor);
      waiting.push(...data);
      cursor = next;
    }
    const rows = waiting.splice(0, ROWS_AT_A_TIME).map((row) => rowOf(columns, row));
    body.append(...rows);
    if (atEnd()) footer.remove();
    return rows;
  };
  const showMore = async (): Promise<void> => {
    const [row] = await addRows();
    if (shown.isConnected) remember(name, body.rows.length);
    row?.setAttribute("tabindex", "-1");
    row?.focus();
  };
  const showAsBefore = async (): Promise<void> => {
    const wanted = recall(name);
    while (body.rows.length < wanted && !atEnd()) await addRows();
  };

  const more = button("Show more", showMore);
  const footer = h("footer", {}, more);
  whileBusy(more, showAsBefore);
  return [shown, footer];
}

/** For rows that are all in hand, and may be many. */
export function listTable<Row>(columns: Column<Row>[], rows: Row[], ifEmpty: Child = "None."): Child {
  return pagedTable(columns, { data: rows, next: null }, async () => ({ data: [], next: null }), ifEmpty);
}

/** The figures of a chart, for those who want them exactly or cannot see it. */
export function foldedTable<Row>(columns: Column<Row>[], rows: Row[]): HTMLElement {
  return h("details", {}, h("summary", {}, "Show as a table"), table(columns, rows));
}
