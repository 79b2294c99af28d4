// npm run bench:package: how long a new user waits for the package, outside the clone and with no Rust on PATH.
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { availableParallelism, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { Failure, main, step } from "./lib/command.ts";
import { type App, emptyApp, nodeAlone, pack } from "./lib/empty-app.ts";

const STARTS = 5;
/** The time is counted from the start of Node, so it includes loading the package. */
const START = `
  import { startTallyhook } from "tallyhook-server/testing";
  const tallyhook = await startTallyhook();
  console.log(performance.now() / 1000);
  await tallyhook.stop();`;

async function timed(app: App, program: string, ...args: string[]): Promise<{ seconds: number; output: string }> {
  const start = performance.now();
  const { status, output } = await app.run(program, args);
  if (status !== 0) throw new Failure(output);
  return { seconds: (performance.now() - start) / 1000, output };
}

await main(async () => {
  const folder = mkdtempSync(join(tmpdir(), "tallyhook-bench-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  step("Packing");
  const tarball = pack(folder);
  const app = emptyApp(folder, { PATH: nodeAlone(folder), npm_config_cache: join(folder, "empty-cache") });

  step("Installing with an empty npm cache, and playing the demo");
  const install = (await timed(app, "npm", "install", "--no-audit", tarball)).seconds;
  const demo = (await timed(app, "npx", "--no", "tallyhook", "demo", "--once")).seconds;

  step("Starting from a test");
  await timed(app, "npx", "--no", "tallyhook", "init");
  const starts: number[] = [];
  while (starts.length < STARTS) {
    starts.push(Number.parseFloat((await timed(app, "node", "--input-type=module", "--eval", START)).output));
  }

  const shown = (seconds: number): string => `${seconds.toFixed(1)} s`;
  console.log(`Tarball           ${(statSync(tarball).size / 1e6).toFixed(1)} MB
Install and demo  ${shown(install + demo)} (${shown(install)} and ${shown(demo)}). Target: 90 s
Start in a test   ${starts.map(shown).join(", ")}. Target: 5 s
Machine           ${availableParallelism()} cores, load ${loadavg()[0]?.toFixed(1)} over the last minute`);
});
