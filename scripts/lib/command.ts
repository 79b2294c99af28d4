import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";

/** A clone runs the TypeScript. The package runs it compiled, from dist/, and has everything else built too. */
export const isPackaged: boolean = import.meta.filename.endsWith(".js");

/** The top of the clone or of the package. The user's own files are in `project`. */
export const root: string = resolve(import.meta.dirname, isPackaged ? "../../.." : "../..");

/** The file to give Node for one of our programs, such as `dev/serve`. */
export function programFile(name: string): string {
  return resolve(root, isPackaged ? `dist/${name}.js` : `${name}.ts`);
}

/** A failure whose message tells the user all there is to know, so that no stack is printed. */
export class Failure extends Error {}

/** Where things that are fetched or built once are kept, for every clone to share. */
export function cacheFolder(): string {
  const folder = process.env.TALLYHOOK_CACHE;
  if (!folder) throw new Failure("Run this through npm or scripts/with-tools.sh, which sets up the tools.");
  return folder;
}

export function step(title: string): void {
  console.error(`==> ${title}`);
}

/** Runs a program in the checkout, with its output shown. */
export function run(program: string, args: string[], env: Record<string, string> = {}): void {
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: "inherit", env: { ...process.env, ...env } });
  if (status !== 0) throw new Failure(`${[program, ...args].join(" ")} failed. ${error?.message ?? ""}`);
}

type Command = [program: string, ...args: string[]];

/** Waits for a program's end, and gives what to say of it if it failed. */
async function failureOf(child: ChildProcess): Promise<string | undefined> {
  const failed = `${child.spawnargs.join(" ")} failed.`;
  return once(child, "close").then(
    ([status]) => (status === 0 ? undefined : failed),
    (error: Error) => `${failed} ${error.message}`,
  );
}

/** Runs two programs at once. The second one's output is held back until both have ended, so that they do not mix. */
export async function runSideBySide(first: Command, second: Command): Promise<void> {
  const shown = spawn(first[0], first.slice(1), { cwd: root, stdio: "inherit" });
  const quiet = spawn(second[0], second.slice(1), { cwd: root, stdio: ["ignore", "pipe", "pipe"] });
  const output: Buffer[] = [];
  for (const stream of [quiet.stdout, quiet.stderr]) stream.on("data", (chunk: Buffer) => output.push(chunk));

  const failures = (await Promise.all([shown, quiet].map(failureOf))).filter((failure) => failure !== undefined);
  await new Promise((written) => process.stderr.write(Buffer.concat(output), written));
  if (failures.length > 0) throw new Failure(failures.join("\n"));
}

export async function main(work: () => Promise<void> | void): Promise<void> {
  try {
    await work();
  } catch (error) {
    const plain =
      error instanceof Failure || (error as { code?: unknown }).code?.toString().startsWith("ERR_PARSE_ARGS");
    console.error(plain ? (error as Error).message : error);
    process.exit(1);
  }
}
