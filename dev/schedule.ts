// Does for a local Worker what Cloudflare does for a deployed one: fires its crons and delivers its queue.
import type { Stack } from "./stack.ts";
import type { Controls } from "./worker.ts";

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;

/** The crons of wrangler.toml. */
const CRONS: { cron: string; every: number; offset: number }[] = [
  { cron: "0 0 * * *", every: DAY, offset: 0 },
  { cron: "10 0 * * *", every: DAY, offset: 10 * MINUTE },
  { cron: "*/15 * * * *", every: 15 * MINUTE, offset: 0 },
];

async function runCron(worker: Controls, cron: string): Promise<void> {
  await worker.cron(cron);
  await worker.idle();
}

export async function runEveryCron(worker: Controls): Promise<void> {
  for (const { cron } of CRONS) await runCron(worker, cron);
}

/** Gives a function that runs whatever has fallen due by the Worker's clock. After a jump, each cron runs once. */
export async function schedule(worker: Controls): Promise<() => Promise<void>> {
  const time = async (): Promise<number> => (await worker.control<{ now: number }>("clock")).now;
  let last = await time();
  return async (): Promise<void> => {
    const now = await time();
    await worker.idle();
    for (const { cron, every, offset } of CRONS) {
      if (Math.floor((now - offset) / every) === Math.floor((last - offset) / every)) continue;
      await runCron(worker, cron);
    }
    last = now;
  };
}

/** Gives a function that moves both clocks to a time in Unix seconds, a day at a time, with the jobs on the way. */
export async function timeTravel({ sandbox, worker }: Stack): Promise<(time: number) => Promise<void>> {
  const runDueJobs = await schedule(worker);
  return async (time: number): Promise<void> => {
    let { now } = await sandbox.state();
    await runDueJobs();
    while (now < time) {
      ({ now } = await sandbox.act({ action: "advance_to", time: Math.min(time, now + DAY / 1000) }));
      await runDueJobs();
    }
  };
}
