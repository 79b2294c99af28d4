// Reads code from the docs.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../scripts/lib/command.ts";

/** The first block in this language below a heading. */
export function snippet(page, heading, language = "ts") {
  const [, section] = readFileSync(join(root, "docs", page), "utf8").split(`\n## ${heading}\n`);
  const block = new RegExp(`\`\`\`${language}\\n(.+?)\`\`\``, "s").exec(section ?? "");
  return block?.[1] ?? assert.fail(`${page} has no ${language} below "${heading}"`);
}
