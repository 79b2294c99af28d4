import { createHash } from "node:crypto";
import { existsSync, globSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { cacheFolder, Failure, root, run, step } from "./command.ts";
import { withLock } from "./lock.ts";
import { addShardClass } from "./shard-class.ts";

export const buildFolder: string = join(root, "build");

/** Held while files in build/ are replaced, so that a reader never gets parts of two builds. */
export function withSteadyBuild<T>(work: () => Promise<T> | T): Promise<T> {
  return withLock("publish", work);
}

interface Part {
  name: string;
  sources: string[];
  /** The kinds of build that would do. The first is the one that `make` makes. */
  kinds: string[];
  /** What it leaves in build/. */
  outputs: string[];
  make(staging: string): void;
}

function fingerprint(patterns: string[]): string {
  const hash = createHash("sha256");
  const files = globSync([...patterns, "scripts/lib/build.ts"], { cwd: root, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  for (const file of files.sort()) hash.update(`${relative(root, file)}\0`).update(readFileSync(file));
  return hash.digest("hex");
}

async function buildPart(part: Part): Promise<void> {
  await withLock(part.name, async () => {
    const stamp = join(buildFolder, `.${part.name}.stamp`);
    const sources = fingerprint(part.sources);
    const whole = [stamp, ...part.outputs.map((output) => join(buildFolder, output))].every(existsSync);
    if (whole && part.kinds.some((kind) => readFileSync(stamp, "utf8") === `${kind} ${sources}`)) return;

    step(`Building the ${part.name} (${part.kinds[0]})`);
    const staging = join(buildFolder, `.${part.name}.staging`);
    rmSync(staging, { recursive: true, force: true });
    mkdirSync(staging, { recursive: true });
    part.make(staging);
    await withSteadyBuild(() => {
      for (const output of part.outputs) {
        rmSync(join(buildFolder, output), { recursive: true, force: true });
        renameSync(join(staging, output), join(buildFolder, output));
      }
      writeFileSync(stamp, `${part.kinds[0]} ${sources}`);
    });
    rmSync(staging, { recursive: true });
  });
}

/** Installs a program from crates.io, at the version that Cargo.lock has for the library it must match. */
function cargoTool(program: string, crate: string, library: string): string {
  const lock = readFileSync(join(root, "Cargo.lock"), "utf8");
  const version = new RegExp(`name = "${library}"\nversion = "(.+)"`).exec(lock)?.[1];
  const prefix = join(cacheFolder(), `${program}-${version}`);
  const path = join(prefix, "bin", program);
  if (existsSync(path)) return path;

  step(`Installing ${crate} ${version} into ${prefix} (once; a minute or two)`);
  try {
    // A release build of these takes several times as long, and saves seconds. Debug information only adds time.
    const args = ["install", "--locked", "--debug", "--root", prefix, "--bin", program, `${crate}@${version}`];
    run("cargo", args, { CARGO_PROFILE_DEV_DEBUG: "false" });
  } catch {
    throw new Failure(
      `${crate} could not be installed. It needs a C compiler, pkg-config and the OpenSSL headers.\n` +
        "On Debian or Ubuntu: sudo apt-get install build-essential pkg-config libssl-dev",
    );
  }
  return path;
}

const quickProfile: Record<string, string> = {
  CARGO_PROFILE_QUICK_INHERITS: "release",
  CARGO_PROFILE_QUICK_LTO: "off",
  CARGO_PROFILE_QUICK_CODEGEN_UNITS: "256",
  CARGO_PROFILE_QUICK_INCREMENTAL: "true",
};

/** What rustc and wasm-bindgen emit. Anything newer might not run in workerd. */
const WASM_FEATURES: string[] = [
  "bulk-memory",
  "exception-handling",
  "multivalue",
  "mutable-globals",
  "nontrapping-float-to-int",
  "reference-types",
  "sign-ext",
];

/**
 * worker-build would keep the functions' names, which are a tenth of the gzipped size. A panic still names its file
 * and line. Inlining is kept small, as it makes code that compresses worse and functions that compile slower.
 * Sorted by name, the copies of a generic function lie side by side, and gzip saves another 7%.
 */
function shrink(wasm: string): void {
  const flags = ["-Oz", "--one-caller-inline-max-function-size=20", "--reorder-functions-by-name", ...WASM_FEATURES.map((name) => `--enable-${name}`)];
  run(join(root, "node_modules/.bin/wasm-opt"), [wasm, "--output", wasm, ...flags]);
}

export function buildWorker(): Promise<void> {
  const quick = process.env.TALLYHOOK_QUICK === "1";
  return buildPart({
    name: "worker",
    sources: ["src/**", "crates/billing/**", "shard/**", "migrations/**", "build.rs", "Cargo.toml", "Cargo.lock"],
    kinds: quick ? ["quick", "release"] : ["release"],
    outputs: ["index.js", "index_bg.wasm"],
    make(staging: string): void {
      const profile = quick ? ["--profile", "quick"] : ["--release"];
      run(
        cargoTool("worker-build", "worker-build", "worker"),
        [...profile, "--no-opt", "--out-dir", staging, ".", "--package", "tallyhook"],
        {
          ...quickProfile,
          // Without these, worker-build downloads its own copies.
          WASM_BINDGEN_BIN: cargoTool("wasm-bindgen", "wasm-bindgen-cli", "wasm-bindgen"),
          ESBUILD_BIN: join(root, "node_modules/.bin/esbuild"),
        },
      );
      addShardClass(join(staging, "index.js"));
      if (!quick) shrink(join(staging, "index_bg.wasm"));
    },
  });
}

export function buildConsole(): Promise<void> {
  return buildPart({
    name: "console",
    sources: ["console/**", "client/src/**", "package-lock.json"],
    kinds: ["release"],
    outputs: ["console"],
    make(staging: string): void {
      const admin = join(staging, "console/admin");
      run("vite", ["build", "console", "--base", "/admin/", "--outDir", admin, "--emptyOutDir", "--logLevel", "warn"]);
    },
  });
}

export async function build(): Promise<void> {
  await buildWorker();
  await buildConsole();
}
