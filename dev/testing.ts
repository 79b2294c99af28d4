// tallyhook-server/testing: the Worker and the sandbox for an app's own tests, with a clock that they move.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readCatalog } from "../scripts/catalog/file.ts";
import { stockSandbox } from "../scripts/catalog/stock.ts";
import { readUserConfig, sandboxSettings } from "../scripts/config/user-config.ts";
import { CONFIG_FILE, project } from "../scripts/lib/project.ts";
import type { Action, Made } from "./sandbox.ts";
import { timeTravel } from "./schedule.ts";
import { type Stack, startStack } from "./stack.ts";
import { localKey } from "./worker.ts";

export type { Action, Made };

export interface TestOptions {
  /** The catalogue's file. Default: tallyhook.catalog.toml in the working folder. */
  catalog?: string;
  /** The config's file. Default: tallyhook.toml in the working folder, if there is one. */
  config?: string;
  /** Settings, over those of the config. */
  vars?: Record<string, string>;
  /** Where the clock starts. Default: now. It stands still until you move it. */
  now?: Date;
  /** Gets each line of the Worker's log. */
  onLog?(line: string): void;
}

/** Whole numbers, none below 0. Months are calendar months, so one from 31 January ends on February's last day. */
export interface Duration {
  months?: number;
  days?: number;
  hours?: number;
  minutes?: number;
  seconds?: number;
}

/** Each method returns once the Worker has dealt with all that it caused. */
export interface TestTallyhook {
  url: string;
  apiKey: string;
  adminKey: string;
  sandboxUrl: string;
  /** The id to put in a checkout, by the price's key in the catalogue, such as `pro.monthly`. */
  prices: Record<string, string>;
  now(): Promise<Date>;
  /** Moves the clock, with every renewal, retry, expiry and scheduled job on the way. */
  advance(duration: Duration): Promise<void>;
  advanceTo(time: Date): Promise<void>;
  /** Buys a price with no checkout of your app's. `price` is its key in the catalogue, or its id. */
  buy(account: string, price: string): Promise<Made>;
  /** Pays the checkout at this URL, as its buyer would. */
  pay(checkoutUrl: string): Promise<Made>;
  /** Plays any of the sandbox's actions. See docs/sandbox.md. */
  act(action: Action): Promise<Made>;
  /** Waits for the work that your app's own calls have left, such as notifications. */
  idle(): Promise<void>;
  stop(): Promise<void>;
}

function unixSeconds(time: Date): number {
  const seconds = time instanceof Date ? Math.floor(time.getTime() / 1000) : Number.NaN;
  if (!(seconds >= 0 && seconds < 2 ** 32)) throw new RangeError(`${time} is not a Date between 1970 and 2106.`);
  return seconds;
}

function later(start: Date, duration: Duration): Date {
  const { months = 0, days = 0, hours = 0, minutes = 0, seconds = 0, ...others } = duration;
  const areWhole = [months, days, hours, minutes, seconds].every((count) => Number.isInteger(count) && count >= 0);
  if (typeof duration !== "object" || !areWhole || Object.keys(others).length > 0) {
    throw new RangeError("advance takes months, days, hours, minutes and seconds, as whole numbers from 0.");
  }
  const end = new Date(start);
  end.setUTCMonth(start.getUTCMonth() + months);
  // A day that the month lacks has run over into the next one, whose day 0 is the last day wanted.
  if (end.getUTCDate() !== start.getUTCDate()) end.setUTCDate(0);
  return new Date(end.getTime() + (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000);
}

async function controlsOf(
  stack: Stack,
  vars: Record<string, string>,
  prices: Record<string, string>,
): Promise<TestTallyhook> {
  const { worker, sandbox } = stack;
  const waitUntil = await timeTravel(stack);
  const now = async (): Promise<Date> => new Date((await sandbox.state()).now * 1000);

  async function advanceTo(time: Date): Promise<void> {
    if (unixSeconds(time) < unixSeconds(await now())) throw new RangeError("The clock cannot go back.");
    await waitUntil(unixSeconds(time));
  }

  async function act(action: Action): Promise<Made> {
    const made = await sandbox.act(action);
    await waitUntil(made.now);
    return made;
  }

  return {
    url: worker.url,
    apiKey: localKey(vars, "API_KEY"),
    adminKey: localKey(vars, "ADMIN_KEY"),
    sandboxUrl: sandbox.url,
    prices,
    now,
    advance: async (duration: Duration) => advanceTo(later(await now(), duration)),
    advanceTo,
    buy: (account: string, price: string) => act({ action: "buy", account, price: prices[price] ?? price }),
    pay: (checkoutUrl: string) => act({ action: "complete_checkout", checkout: checkoutUrl.split("/").at(-1) }),
    act,
    idle: async () => waitUntil(unixSeconds(await now())),
    stop: stack.stop,
  };
}

/** Each call has its own ports, database and clock, so test files can run side by side. */
export async function startTallyhook(options: TestOptions = {}): Promise<TestTallyhook> {
  const catalog = readCatalog(options.catalog);
  const hasConfig = options.config !== undefined || existsSync(join(project, CONFIG_FILE));
  const vars = { ...(hasConfig && sandboxSettings(readUserConfig(options.config))), ...options.vars };
  const stack = await startStack({
    wasm: true,
    vars,
    now: options.now && unixSeconds(options.now),
    onLog: options.onLog,
  });
  try {
    return await controlsOf(stack, vars, (await stockSandbox(stack, catalog)).prices);
  } catch (error) {
    await stack.stop();
    throw error;
  }
}
