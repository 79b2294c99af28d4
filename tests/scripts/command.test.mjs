// Running two programs side by side, as `npm test` does.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { execute, scratch } from "./support.mjs";

function sideBySide(shown, quiet) {
  const script = `
    import { main, runSideBySide } from "./scripts/lib/command.ts";
    await main(() => runSideBySide(["sh", "-c", process.argv[1]], ["sh", "-c", process.argv[2]]));`;
  return execute(process.execPath, ["--input-type=module", "--eval", script, shown, quiet]);
}

test("both run at once, and the second one's output follows the first one's", (t) => {
  // Each end of a named pipe waits for the other, so this finishes only if both programs run.
  const pipe = join(scratch(t), "pipe");
  assert.equal(execute("mkfifo", [pipe]).status, 0);
  const result = sideBySide(`cat ${pipe}; echo first >&2`, `echo second; : > ${pipe}`);
  assert.deepEqual(result, { status: 0, output: "first\nsecond\n" });
});

test("a failure of either one fails the whole, and is named", () => {
  assert.deepEqual(sideBySide("exit 3", "true"), { status: 1, output: "sh -c exit 3 failed.\n" });
  assert.deepEqual(sideBySide("true", "exit 4"), { status: 1, output: "sh -c exit 4 failed.\n" });
});
