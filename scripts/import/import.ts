// Brings the accounts in a spreadsheet into Tallyhook, once every row has been checked.

import type { ImportFlags } from "../cli/import.ts";
import { Failure, step } from "../lib/command.ts";
import { withProgress } from "../lib/progress.ts";
import { INTERRUPTED_STATUS } from "../lib/prompts.ts";
import { Journal } from "./journal.ts";
import { type Options, readOptions } from "./options.ts";
import { outcomeOf } from "./outcome.ts";
import { paced } from "./pace.ts";
import { listOf, type Problem, Refusal } from "./problems.ts";
import { type Result, showResults, writeReport } from "./report.ts";
import { type Row, readRows } from "./rows.ts";
import { readSheet } from "./sheet.ts";
import { Worker } from "./worker.ts";

interface Run {
  options: Options;
  worker: Worker;
  rows: Row[];
  /** A dry run has none, so that what it shows is always fresh. */
  journal: Journal | undefined;
}

interface Pass {
  results: Result[];
  problems: Problem[];
}

/** Sends every row that the journal has no outcome for. A row that is refused does not stop the others. */
async function pass({ options, worker, rows, journal }: Run, dryRun: boolean): Promise<Pass> {
  const outcomes = new Map(rows.map((row) => [row, journal?.find(row, dryRun)]));
  const problems: Problem[] = [];
  const left = rows.filter((row) => !outcomes.get(row));
  const resumed = left.length < rows.length ? `, of which an earlier run did ${rows.length - left.length}` : "";
  step(`${dryRun ? "Checking" : "Importing"} ${rows.length} accounts${resumed}`);
  await withProgress(left.length, (advance) =>
    paced(left, { mode: worker.mode, rate: options.rate }, async (row, turn) => {
      try {
        const outcome = outcomeOf(await worker.send(row.request, dryRun, turn));
        outcomes.set(row, outcome);
        journal?.add(row, dryRun, outcome);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        problems.push(row.problemOf(error.message));
      }
      advance();
    }),
  );
  const results = [...outcomes].flatMap(([row, outcome]) => (outcome ? { row, outcome } : []));
  return { results, problems };
}

export async function importAccounts(path: string, flags: ImportFlags): Promise<void> {
  const options = readOptions(path, flags);
  const { file, dryRun, target, report } = options;
  const { rows, notes } = readRows(readSheet(file), options);
  for (const note of notes) console.error(note);

  const worker = await Worker.reach(target);
  step(`Tallyhook at ${target.url}, in ${worker.mode} mode`);
  const journal = dryRun ? undefined : new Journal(`${file}.progress`, target.url);
  process.once("SIGINT", () => {
    if (journal) console.error("\nStopped. Run the same command again to go on from here.");
    process.exit(INTERRUPTED_STATUS);
  });

  const run: Run = { options, worker, rows, journal };
  const checked = await pass(run, true);
  const isImporting = !dryRun && checked.problems.length === 0;
  const { results, problems } = isImporting ? await pass(run, false) : checked;
  if (dryRun || isImporting) {
    showResults(results);
    if (report) writeReport(report, results);
  }
  if (problems.length > 0) {
    const rest = isImporting ? "The other rows are imported." : "This run has imported nothing.";
    throw new Failure(`${listOf(problems)}\n\n${rest} Correct these, and run the same command again.`);
  }
  journal?.remove();
  if (dryRun) console.log("This was a dry run. Nothing was written.");
}
