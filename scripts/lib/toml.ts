// Reads the user's TOML files. A mistake in one is a single line that says where it is.
import { existsSync, statSync } from "node:fs";
import { basename } from "node:path";
import { parse, TomlError } from "smol-toml";
import type { z } from "zod";
import { Failure } from "./command.ts";
import { readText } from "./input.ts";
import { CATALOG_FILE, CONFIG_FILE, commandLine } from "./project.ts";

export type Table = Record<string, unknown>;

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

export function readToml(path: string, options: { integersAsBigInt?: boolean } = {}): Table {
  if (!existsSync(path) || !statSync(path).isFile()) {
    const isMadeByInit = [CONFIG_FILE, CATALOG_FILE].includes(basename(path));
    throw new Failure(`There is no file ${path}.${isMadeByInit ? ` To make one, run: ${commandLine("init")}` : ""}`);
  }
  try {
    return parse(readText(path), options);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The later lines of the message quote the file.
    const [reason = ""] = error.message.replace("Invalid TOML document: ", "").split("\n");
    const hint = reason.includes("redefine") ? ' A key with a dot needs quotes, as in "credits.images".' : "";
    throw new Failure(`${basename(path)}, line ${error.line}: ${reason}.${hint}`);
  }
}

/** The schema gets whole numbers as bigints, so that it can tell 20 from `20.00`. */
export function readChecked<T>(path: string, schema: z.ZodType<T>): T {
  const result = schema.safeParse(readToml(path, { integersAsBigInt: true }));
  if (result.success) return result.data;
  // A mistyped key also makes the right one missing, and the first is the cause.
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
  const reason = issue?.code === "invalid_key" ? issue.issues[0]?.message : issue?.message;
  throw new Failure([basename(path), issue?.path.join("."), `${reason}.`].filter(Boolean).join(": "));
}
