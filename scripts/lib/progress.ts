import { Presets, SingleBar } from "cli-progress";

const LOG_INTERVAL_MS = 10_000;

/** Shows a bar on standard error while `work` runs. Without a terminal, it logs a line now and then. */
export async function withProgress(
  total: number,
  work: (advance: (by?: number) => void) => Promise<void>,
): Promise<void> {
  if (total === 0) return;
  const bar = new SingleBar(
    {
      format: "    {bar} {value}/{total}, {eta_formatted} left",
      barsize: 30,
      etaBuffer: 100,
      // Otherwise it changes the terminal's wrapping, which Ctrl-C would leave changed.
      linewrap: true,
      noTTYOutput: true,
      notTTYSchedule: LOG_INTERVAL_MS,
    },
    Presets.shades_classic,
  );
  bar.start(total, 0);
  try {
    await work((by = 1) => bar.increment(by));
  } finally {
    bar.stop();
  }
}
