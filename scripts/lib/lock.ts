import { mkdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { root } from "./command.ts";

const folder: string = join(root, "target/locks");

function code(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}

/** A lock is a symbolic link to its owner's process id, because making one is atomic. */
function take(path: string): boolean {
  try {
    symlinkSync(String(process.pid), path);
    return true;
  } catch (error) {
    if (code(error) !== "EEXIST") throw error;
  }
  try {
    process.kill(Number(readlinkSync(path)), 0);
  } catch (error) {
    if (code(error) === "ESRCH") rmSync(path, { force: true });
  }
  return false;
}

/** Takes a lock until this process ends, and tells whether it was free. */
export function holdLock(path: string): boolean {
  // The first try clears the lock of a process that has died.
  const isFree = take(path) || take(path);
  if (isFree) process.once("exit", () => rmSync(path, { force: true }));
  return isFree;
}

/** Runs `work` while no other process of this checkout runs work under the same name. */
export async function withLock<T>(name: string, work: () => Promise<T> | T): Promise<T> {
  const path = join(folder, name);
  mkdirSync(folder, { recursive: true });
  for (let tries = 1; !take(path); tries++) {
    if (tries === 20) console.error(`Waiting for another process to finish (${path})`);
    await sleep(100);
  }
  try {
    return await work();
  } finally {
    rmSync(path, { force: true });
  }
}
