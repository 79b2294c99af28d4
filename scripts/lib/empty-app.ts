// An app outside the clone that installs the package, for the package's tests and its benchmark.
import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./command.ts";
import { version } from "./project.ts";

export interface Ended {
  status: number | string;
  output: string;
}

export interface App {
  folder: string;
  env: NodeJS.ProcessEnv;
  run(program: string, args: string[], env?: NodeJS.ProcessEnv): Promise<Ended>;
}

/** Gives the tarball's path. */
export function pack(folder: string): string {
  execFileSync("npm", ["pack", "--pack-destination", folder], { cwd: root, stdio: "pipe" });
  return join(folder, `tallyhook-server-${version}.tgz`);
}

/** A folder for PATH that has Node, npm and a shell, and so no Rust. */
export function nodeAlone(folder: string): string {
  const bin = join(folder, "bin");
  mkdirSync(bin);
  for (const name of ["node", "npm", "npx", "sh"]) {
    symlinkSync(execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim(), join(bin, name));
  }
  return bin;
}

export function emptyApp(parent: string, changes: NodeJS.ProcessEnv): App {
  const folder = join(parent, "my app");
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), '{"name": "my-app", "type": "module"}');
  // What the clone's own scripts have set is not in a user's shell.
  const isOurs = (name: string): boolean => /^(TALLYHOOK_|NODE_TEST_|INIT_CWD$|npm_package_)/.test(name);
  const env = { ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !isOurs(name))), ...changes };
  const run: App["run"] = (program, args, more) =>
    new Promise((resolve) => {
      execFile(program, args, { cwd: folder, env: { ...env, ...more } }, (error, stdout, stderr) =>
        resolve({ status: error ? (error.code ?? 1) : 0, output: stdout + stderr }),
      );
    });
  return { folder, env, run };
}
