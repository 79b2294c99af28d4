// Adds the Durable Object class `Shard`, with the migrations that it applies to itself, to the Worker's script.
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { root } from "./command.ts";

export function addShardClass(script: string): void {
  const migrations = globSync("migrations/*.sql", { cwd: root }).sort();
  const exports = [`export { default } from ${JSON.stringify(script)};`, 'export { Shard } from "./shard/shard.ts";'];
  buildSync({
    stdin: { contents: exports.join("\n"), resolveDir: root },
    define: { MIGRATIONS: JSON.stringify(migrations.map((file) => readFileSync(join(root, file), "utf8"))) },
    bundle: true,
    format: "esm",
    minify: true,
    external: ["cloudflare:*", "*.wasm"],
    outfile: script,
    allowOverwrite: true,
  });
}
