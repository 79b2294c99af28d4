import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startStack } from "../../dev/stack.ts";
import { root } from "../../scripts/lib/command.ts";
import { version } from "../../scripts/lib/project.ts";
import { readToml } from "../../scripts/lib/toml.ts";

test("the Worker and every package have the release's version", async (t) => {
  const { admin, stop } = await startStack({ console: false });
  t.after(stop);
  const versions = [
    (await admin("/v1/admin/setup")).version,
    JSON.parse(readFileSync(join(root, "client/package.json"), "utf8")).version,
    readToml(join(root, "python/pyproject.toml")).project.version,
  ];
  assert.deepEqual(versions, [version, version, version]);
});
