// The file of an export: a line of JSON for its header, one for each page of rows, and one that marks its end.
import { open } from "node:fs/promises";
import { z } from "zod";
import { Failure } from "../lib/command.ts";

export const FORMAT = "tallyhook-shards-1";

const header = z.object({
  format: z.literal(FORMAT),
  /** That of the release which wrote it. */
  version: z.string(),
  exported_at: z.string(),
  /** One count for each shard. */
  handovers: z.array(z.number()),
});
const page = z.object({ shard: z.number(), table: z.string(), rows: z.array(z.record(z.string(), z.unknown())) });
const end = z.object({ rows_in_all: z.number() });

export type Header = z.infer<typeof header>;
export type Page = z.infer<typeof page>;
export type End = z.infer<typeof end>;

/** JSON allows two characters in a string that Node's reader of lines, and many editors, take for the end of a line. */
export function asLine(value: object): string {
  return `${JSON.stringify(value).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029")}\n`;
}

async function* linesOf(path: string): AsyncGenerator<Header | Page | End> {
  const file = await open(path).catch(() => Promise.reject(new Failure(`There is no file ${path}.`)));
  let number = 0;
  try {
    for await (const text of file.readLines()) {
      number++;
      if (text.trim()) yield (number === 1 ? header : page.or(end)).parse(JSON.parse(text.trim()));
    }
  } catch {
    throw new Failure(`Line ${number} of ${path} is not that of an export of shards.`);
  } finally {
    await file.close();
  }
}

export async function* pagesOf(path: string): AsyncGenerator<Page> {
  for await (const line of linesOf(path)) if ("rows" in line) yield line;
}

/** Reads the whole file, because one that has been cut short would restore wrong balances. Gives each shard's rows. */
export async function inspect(path: string): Promise<Header & { rows: number[] }> {
  let [head, expected]: [Header | undefined, number | undefined] = [undefined, undefined];
  const rows: number[] = [];
  for await (const line of linesOf(path)) {
    if ("format" in line) head = line;
    else if ("rows" in line) rows[line.shard] = (rows[line.shard] ?? 0) + line.rows.length;
    else expected = line.rows_in_all;
  }
  if (!head || expected !== rows.reduce((sum, count) => sum + count, 0)) {
    throw new Failure(`${path} is not a whole export: some of its lines are missing.`);
  }
  return { ...head, rows };
}
