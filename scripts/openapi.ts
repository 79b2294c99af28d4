// npm run openapi [-- --check]: the OpenAPI document from the code, and the clients' types from the document.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import openapiTS, { astToString } from "openapi-typescript";
import { Failure, main, root } from "./lib/command.ts";

const NOTICE = "// Made from docs/openapi.json by `npm run openapi`. Do not edit.\n\n";

/** The generator's settings are in python/pyproject.toml. */
function pythonTypes(document: string): string {
  return execFileSync("bash", ["python/with-tools.sh", "datamodel-codegen"], {
    cwd: root,
    input: document,
    encoding: "utf8",
    stdio: ["pipe", "pipe", "inherit"],
  });
}

await main(async () => {
  const { values } = parseArgs({ options: { check: { type: "boolean" } } });
  // With the tests' profile, it shares every compiled crate with them.
  const document = execFileSync("cargo", ["run", "--profile", "test", "--example", "openapi"], {
    cwd: root,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
  const types = await openapiTS(document, { rootTypes: true, rootTypesNoSchemaPrefix: true });
  const files = {
    "docs/openapi.json": document,
    "client/src/schema.ts": NOTICE + astToString(types),
    "python/src/tallyhook/schema.py": pythonTypes(document),
  };

  for (const [name, text] of Object.entries(files)) {
    const path = join(root, name);
    if (existsSync(path) && readFileSync(path, "utf8") === text) continue;
    if (values.check) throw new Failure(`${name} is stale. Run: npm run openapi`);
    writeFileSync(path, text);
  }
});
