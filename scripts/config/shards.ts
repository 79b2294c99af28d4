// Writes the shards' binding into the user's own config, so that every later deploy has it, from any machine.
import { readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { parse } from "smol-toml";
import { Failure } from "../lib/command.ts";
import type { Mode } from "../lib/stripe-key.ts";

export const DEFAULT_SHARD_COUNT = 64;

export interface ShardSettings {
  count: number;
  location: string;
}

/** The file is edited as text, because writing it out again from what was parsed would lose its comments. */
export function withShards(config: string, mode: Mode, { count, location }: ShardSettings): string {
  const vars = `SHARD_COUNT = "${count}" # It can never change.\nSHARD_LOCATION = "${location}"`;
  const header = new RegExp(`^[ \\t]*\\[env\\.${mode}\\.vars\\].*$`, "m");
  const withVars = header.test(config)
    ? config.replace(header, `$&\n${vars}`)
    : `${config}\n[env.${mode}.vars]\n${vars}\n`;
  return `${withVars}
# The accounts live in these Durable Objects. Never remove this: see docs/shards.md.
[[env.${mode}.durable_objects.bindings]]
name = "SHARDS"
class_name = "Shard"

[[env.${mode}.migrations]]
tag = "shards"
new_sqlite_classes = ["Shard"]
`;
}

export function addShards(path: string, mode: Mode, settings: ShardSettings): void {
  const edited = withShards(readFileSync(path, "utf8"), mode, settings);
  try {
    parse(edited.trimStart());
  } catch {
    throw new Failure(
      `Shards cannot be added to ${basename(path)} as it is written. Add them by hand: see docs/shards.md.`,
    );
  }
  writeFileSync(path, edited);
}
