// npm test: the native tests, then the same cases in workerd, then everything that is tested from Node.
import { globSync } from "node:fs";
import { availableParallelism } from "node:os";
import { buildSandbox } from "../dev/sandbox.ts";
import { provideBrowser } from "./lib/browser.ts";
import { main, root, run, runSideBySide, step } from "./lib/command.ts";

/** In workerd, shards get the scenarios that cross between accounts or list them. Natively they get all. */
const SAMPLE_ON_SHARDS: string[] = ["corrections::", "reports::", "spend_batches::", "operating::deleting::"];

await main(async () => {
  // This comes first, so that nobody waits for all the builds to learn what to install.
  const browser = provideBrowser();

  // Each of the two has long stretches on a single core, which the other one fills.
  step("Native tests, while the Worker is built");
  await runSideBySide(["cargo", "test", "--workspace"], ["node", "scripts/build-for-tests.ts"]);

  step("The same scenarios, and some of the simulator's histories, in workerd");
  const inWorkerd = ["env", "TALLYHOOK_WORKERD=1", "cargo", "test", "--workspace", "--test"] as const;
  await runSideBySide(
    [...inWorkerd, "scenarios", "--", "--skip", "_natively"],
    [...inWorkerd, "histories", "--", "--include-ignored", "workerd"],
  );

  step("The same scenarios on shards, and a sample of them in workerd");
  const onShards = ["env", "TALLYHOOK_SHARDS=3"] as const;
  await runSideBySide(
    [...onShards, "cargo", "test", "--workspace", "--test", "scenarios", "--", "--skip", "shards::"],
    [...onShards, ...inWorkerd, "scenarios", "--", "--skip", "_natively", ...SAMPLE_ON_SHARDS],
  );

  step("Tests in Node, workerd and Chromium");
  buildSandbox();
  const files = globSync("**/*.test.mjs", { cwd: root, exclude: ["**/node_modules", "target"] });
  // Node's default leaves one core free, which on two cores means one file at a time.
  const options = ["--test-timeout=600000", `--test-concurrency=${availableParallelism()}`];
  run("node", ["--test", ...options, ...files.sort()], { CHROMIUM: browser });
});
