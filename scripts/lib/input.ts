// Reads settings and secrets as people really save and paste them.
import { existsSync, readFileSync } from "node:fs";
import { parseEnv } from "node:util";

export type Vars = Record<string, string>;

/** Straight quotes, and the curly ones that chat programs and word processors put in their place. */
const QUOTED = /^(?:"(.*)"|'(.*)'|`(.*)`|“(.*)”|‘(.*)’)$/s;

function withoutQuotes(text: string): string {
  const inner = QUOTED.exec(text.trim())
    ?.slice(1)
    .find((group) => group !== undefined);
  return inner === undefined ? text.trim() : withoutQuotes(inner);
}

/** A secret may be a list, with quotes around the whole or around each member. Other values may hold JSON. */
export function cleanValue(name: string, value: string): string {
  const isSecret = /_(KEY|SECRET|TOKEN)$/.test(name);
  return withoutQuotes(isSecret ? value.split(",").map(withoutQuotes).join(",") : value);
}

export function cleaned(entries: [string, string | undefined][]): Vars {
  const values = entries.map(([name, value]) => [name, cleanValue(name, value ?? "")]);
  return Object.fromEntries(values.filter(([, value]) => value));
}

/** The variables with these names that are set in the environment. */
export function readEnvironment(names: string[]): Vars {
  return cleaned(names.map((name) => [name, process.env[name]]));
}

/** Takes them out of the environment as well, so that no build script inherits them. */
export function takeFromEnvironment(names: string[]): Vars {
  const taken = readEnvironment(names);
  for (const name of names) delete process.env[name];
  return taken;
}

/** Windows editors start a file with a byte-order mark, which the decoder drops, and PowerShell writes UTF-16. */
export function readText(path: string): string {
  const bytes = readFileSync(path);
  return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8").decode(bytes);
}

export function readVarsFile(path: string): Vars {
  return existsSync(path) ? cleaned(Object.entries(parseEnv(readText(path)))) : {};
}
