// The file for a bug report. It holds what was printed, and no payload or log.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { isPackaged, root } from "../lib/command.ts";
import { commandLine, version } from "../lib/project.ts";
import { withoutPersonalData } from "./redact.ts";
import type { Run } from "./run.ts";

/** Under node_modules, git would name a commit of the user's app. */
function commit(): string | undefined {
  if (isPackaged) return undefined;
  return spawnSync("git", ["rev-parse", "--short", "HEAD"], { cwd: root, encoding: "utf8" }).stdout?.trim();
}

export function writeReport(path: string, { checklist, notes }: Run): void {
  const facts = {
    Version: version,
    Commit: commit() || "unknown",
    Node: `${process.version} on ${process.platform}`,
    ...notes,
  };
  const lines = [
    `# ${commandLine("verify")}`,
    "",
    ...Object.entries(facts).map(([name, value]) => `- ${name}: ${value}`),
    "",
    checklist.summary(),
    "",
    `\`\`\`text${checklist.lines.join("\n")}`,
    "```",
  ];
  writeFileSync(path, `${withoutPersonalData(lines.join("\n"))}\n`);
  console.log(`The report is in ${path}.`);
}
