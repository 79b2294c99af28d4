// Prints a difference, and the prices' ids.
import { styleText } from "node:util";
import type { Difference } from "./difference.ts";

export function showDifference({ changes, notes }: Difference): void {
  for (const { kind, title, details } of changes) {
    console.log(`  ${kind === "create" ? styleText("green", `+ ${title}`) : styleText("yellow", `~ ${title}`)}`);
    for (const detail of details) console.log(`      ${detail}`);
  }
  for (const note of notes) console.log(`  ! ${note}`);
}

export function showPrices(prices: Record<string, string>): void {
  const width = Math.max(...Object.keys(prices).map(({ length }) => length));
  console.log(`\n${styleText("bold", "The prices to use in a checkout")}`);
  for (const [key, id] of Object.entries(prices)) console.log(`  ${key.padEnd(width)}  ${id}`);
}
