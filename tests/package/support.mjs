// Runs the `tallyhook` command from the clone's sources, in a folder of the test's own.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { programFile } from "../../scripts/lib/command.ts";
import { scratch } from "../scripts/support.mjs";

export function project(t) {
  const folder = scratch(t);
  // No key of the machine's own may reach a command.
  const { PATH, HOME, TALLYHOOK_CACHE, TALLYHOOK_QUICK } = process.env;
  const base = { PATH, HOME, TALLYHOOK_CACHE, TALLYHOOK_QUICK, WRANGLER_SEND_METRICS: "false" };
  const program = programFile("scripts/tallyhook");

  const tallyhook = (args, env = {}) =>
    new Promise((resolve) => {
      const options = { cwd: folder, env: { ...base, ...env } };
      execFile(process.execPath, [program, ...args], options, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, output: stdout + stderr }),
      );
    });

  /** Starts `tallyhook dev`, and waits until it serves. */
  async function dev(...args) {
    const child = spawn(process.execPath, [program, "dev", "--port", "0", ...args], { cwd: folder, env: base });
    const closed = once(child, "close");
    t.after(() => child.kill("SIGINT"));
    let output = "";
    const serving = Promise.withResolvers();
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        output += chunk;
        if (output.includes("Ctrl-C")) serving.resolve();
      });
    }
    await Promise.race([serving.promise, closed]);
    assert.equal(child.exitCode, null, output);
    return {
      output,
      url: /Tallyhook is at (\S+)\./.exec(output)[1],
      sandbox: /sandbox is at (\S+)/.exec(output)[1],
      prices: pricesIn(output),
      stop: () => child.kill("SIGINT") && closed,
    };
  }

  const read = (name) => readFileSync(join(folder, name), "utf8");
  const write = (name, text) => writeFileSync(join(folder, name), text);
  function edit(name, before, after) {
    assert.ok(read(name).includes(before), before);
    write(name, read(name).replace(before, after));
  }
  return { folder, tallyhook, dev, read, write, edit };
}

/** The table of prices that `dev` and `catalog push` print. */
export function pricesIn(output) {
  return Object.fromEntries([...output.matchAll(/^ {2}(\w+\.\w+) +(\S+)$/gm)].map(([, key, id]) => [key, id]));
}
