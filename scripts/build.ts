// npm run build [-- worker | console | sandbox | package]
import { build, buildConsole, buildPackage, buildWasmSandbox, buildWorker } from "./lib/build.ts";
import { Failure, main } from "./lib/command.ts";

const targets: Record<string, () => Promise<void>> = {
  all: build,
  worker: buildWorker,
  console: buildConsole,
  sandbox: buildWasmSandbox,
  package: buildPackage,
};

await main(() => {
  const target = targets[process.argv[2] ?? "all"];
  if (!target) throw new Failure("Usage: npm run build [-- worker | console | sandbox | package]");
  return target();
});
