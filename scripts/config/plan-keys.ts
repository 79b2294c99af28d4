// A TOML table of plan keys, as the catalogue's metadata and FREE_PLAN have it. The Worker judges what they mean.
import { z } from "zod";
import { isTable } from "../lib/toml.ts";

/** Without quotes, TOML reads `credits.images` as a table. */
function flattened(value: unknown): unknown {
  if (!isTable(value)) return value;
  const entries = Object.entries(value).flatMap(([name, inner]) =>
    isTable(inner) ? Object.entries(inner).map(([part, each]) => [`${name}.${part}`, each]) : [[name, inner]],
  );
  return Object.fromEntries(entries);
}

/** A number with a point is refused, because `1.000` would be read as 1. */
export const valueAsText = z
  .union([z.string(), z.bigint(), z.boolean(), z.array(z.string())], "Use text, a whole number, or a list of names")
  .transform((value) => String(value).trim());

export const planKeys = z.preprocess(flattened, z.record(z.string(), valueAsText));
