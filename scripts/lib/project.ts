// The user's side: the folder that they work in, their files, and how they type a command.
import { accessSync, constants, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Failure, isPackaged, root } from "./command.ts";

/** The app that has installed the package. An npm script of a clone always runs at the top of the clone. */
export const project: string = process.cwd();

export const CONFIG_FILE = "tallyhook.toml";
export const CATALOG_FILE = "tallyhook.catalog.toml";
/** An app that is a Worker has a .dev.vars of its own, whose keys are not meant for Tallyhook. */
export const VARS_FILE: string = isPackaged ? ".dev.vars.tallyhook" : ".dev.vars";

export const version: string = JSON.parse(readFileSync(join(root, "package.json"), "utf8")).version;

const NPM_SCRIPTS: string[] = ["deploy", "verify", "import"];

/** How this user runs a command, for a message. */
export function commandLine(name: string, args = ""): string {
  if (isPackaged) return `npx tallyhook ${name} ${args}`.trim();
  if (NPM_SCRIPTS.includes(name)) return args ? `npm run ${name} -- ${args}` : `npm run ${name}`;
  return `npm run tallyhook -- ${name} ${args}`.trim();
}

/** A path in the folder for local data and generated files, which keeps itself out of git. */
export function workPath(name: string): string {
  const folder = join(project, ".tallyhook");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, ".gitignore"), "*\n");
  return join(folder, name);
}

/** npm runs a script beside package.json, and the user means the folder that they typed the command in. */
export function userPath(path: string): string {
  return resolve(process.env.INIT_CWD ?? ".", path);
}

/** A report is written at the very end, so a bad path is refused at the start. */
export function reportPath(path: string): string {
  try {
    accessSync(dirname(userPath(path)), constants.W_OK);
  } catch {
    throw new Failure(`The report cannot be written to ${path}.`);
  }
  return userPath(path);
}
