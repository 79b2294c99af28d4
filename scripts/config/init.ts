// tallyhook init
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../lib/command.ts";
import { CATALOG_FILE, CONFIG_FILE, commandLine, project, VARS_FILE } from "../lib/project.ts";

const IGNORED: string[] = [".secrets.*", VARS_FILE, ".wrangler"];

function writeUnlessThere(name: string, edit: (template: string) => string = (template) => template): void {
  const isThere = existsSync(join(project, name));
  if (!isThere) writeFileSync(join(project, name), edit(readFileSync(join(root, "templates", name), "utf8")));
  console.log(isThere ? `Kept your ${name}` : `Wrote ${name}`);
}

/** The deploy command also calls this, before it writes a key to the project. */
export function keepSecretsOutOfGit(): void {
  if (project === root) return;
  const path = join(project, ".gitignore");
  const text = existsSync(path) ? readFileSync(path, "utf8") : "";
  const missing = IGNORED.filter((pattern) => !text.split(/\r?\n/).includes(pattern));
  if (missing.length === 0) return;
  appendFileSync(path, `${text === "" || text.endsWith("\n") ? "" : "\n"}${missing.join("\n")}\n`);
  console.log(`Added ${missing.join(", ")} to .gitignore`);
}

export function init({ provider }: { provider: string }): void {
  writeUnlessThere(CONFIG_FILE);
  writeUnlessThere(CATALOG_FILE, (template) => template.replace('provider = "stripe"', `provider = "${provider}"`));
  keepSecretsOutOfGit();
  console.log(`\nPut your plans in ${CATALOG_FILE}, and try them with: ${commandLine("dev")}`);
}
