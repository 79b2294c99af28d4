// npm run bench [-- [--small] [--no-build] SECTION...]
import { cpus, loadavg, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { buildSandbox } from "../dev/sandbox.ts";
import { buildWorker } from "../scripts/lib/build.ts";
import { Failure, main, step } from "../scripts/lib/command.ts";
import { Arena } from "./lib/arena.ts";
import { figure, summarize, type Verdict } from "./lib/report.ts";
import type { Section } from "./lib/section.ts";
import { burst } from "./sections/burst.ts";
import { costs } from "./sections/costs.ts";
import { cpu } from "./sections/cpu.ts";
import { footprint } from "./sections/footprint.ts";
import { latency } from "./sections/latency.ts";
import { midnight } from "./sections/midnight.ts";
import { migrations } from "./sections/migrations.ts";
import { month } from "./sections/month.ts";
import { scale } from "./sections/scale.ts";
import { shards } from "./sections/shards.ts";
import { throughput } from "./sections/throughput.ts";

const SECTIONS: Record<string, Section> = {
  costs,
  month,
  latency,
  throughput,
  shards,
  scale,
  midnight,
  burst,
  footprint,
  cpu,
  migrations,
};
const USAGE = `Usage: npm run bench [-- [--small] [--no-build] SECTION...]\nSections: ${Object.keys(SECTIONS).join(", ")}`;

await main(async () => {
  const { values, positionals } = parseArgs({ allowPositionals: true, strict: false });
  const { small, "no-build": noBuild, ...unknown } = values;
  const names = positionals.length > 0 ? positionals : Object.keys(SECTIONS);
  if (Object.keys(unknown).length > 0 || !names.every((name) => Object.hasOwn(SECTIONS, name))) {
    throw new Failure(USAGE);
  }
  if (!noBuild) {
    await buildWorker();
    buildSandbox();
  }

  console.log(`${cpus().length} × ${cpus()[0]?.model}, ${figure(totalmem() / 2 ** 30)} GiB, Node ${process.version}`);
  if (small) console.log("These are the small sizes, which are for development and settle no target.");
  const verdicts: Verdict[] = [];
  for (const name of names) {
    step(`${name} (load average ${figure(loadavg()[0] ?? 0, 1)})`);
    const arena = await Arena.open();
    try {
      verdicts.push(...(await (SECTIONS[name] as Section)(arena, (full, little) => (small ? little : full))));
    } finally {
      await arena.close();
    }
  }
  summarize(verdicts);
  const broken = verdicts.filter(({ met, binding }) => binding && !met).map(({ measure }) => measure);
  if (broken.length > 0) throw new Failure(`No release may miss this target: ${broken.join("; ")}`);
});
