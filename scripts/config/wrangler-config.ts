// Lays the user's config over the release's, so that an upgrade brings its new crons and bindings by itself.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../lib/command.ts";
import { CONFIG_FILE, project, workPath } from "../lib/project.ts";
import { isTable, readToml, type Table } from "../lib/toml.ts";
import { readUserConfig, type UserConfig } from "./user-config.ts";

export const RELEASE_CONFIG: string = join(root, "wrangler.toml");

/** The keys whose values are the names of things at Cloudflare, which all start with `tallyhook`. */
const NAMES: string[] = ["database_name", "queue"];
const PATHS: string[] = ["main", "directory", "migrations_dir"];

function isListOfBindings(value: unknown): value is Table[] {
  return Array.isArray(value) && value.length > 0 && value.every((each) => isTable(each) && "binding" in each);
}

function byBinding(list: Table[]): Table {
  return Object.fromEntries(list.map((each) => [each.binding, each]));
}

/** Tables are merged key by key, and bindings by their names. Any other value takes the place of the release's. */
function mergedValue(old: unknown, value: unknown): unknown {
  if (isListOfBindings(old) && isListOfBindings(value)) return Object.values(merged(byBinding(old), byBinding(value)));
  return isTable(old) && isTable(value) ? merged(old, value) : value;
}

function merged(base: Table, changes: Table): Table {
  const entries = Object.entries(changes).map(([key, value]) => [key, mergedValue(base[key], value)]);
  return { ...base, ...Object.fromEntries(entries) };
}

/** The release's config under the user's name, with paths that hold from any folder. */
function releaseConfig(name: string): Table {
  const { build: _onlyForAClone, ...config } = readToml(RELEASE_CONFIG);
  return JSON.parse(JSON.stringify(config), (key, value) => {
    if (NAMES.includes(key)) return value.replace(/^tallyhook/, name);
    return PATHS.includes(key) ? join(root, value) : value;
  });
}

export function wranglerConfig(user: UserConfig): Table {
  // Wrangler's environments inherit no settings, but ours do, so that FREE_PLAN is written once.
  const shared = { env: { test: { vars: user.vars }, live: { vars: user.vars } } };
  return merged(merged(shared, releaseConfig(user.name)), user);
}

/** The file that the user edits. A clone needs no tallyhook.toml, because its wrangler.toml can be edited. */
export function editableConfig(): string {
  return project === root && !existsSync(join(project, CONFIG_FILE)) ? RELEASE_CONFIG : join(project, CONFIG_FILE);
}

/** The file for Wrangler. */
export function provideWranglerConfig(): string {
  if (editableConfig() === RELEASE_CONFIG) return RELEASE_CONFIG;
  const config = wranglerConfig(readUserConfig());
  const path = workPath("wrangler.json");
  writeFileSync(
    path,
    JSON.stringify(config, (_, value) => (typeof value === "bigint" ? Number(value) : value), 2),
  );
  return path;
}
