import { createHash } from "node:crypto";
import { cpSync, existsSync, globSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { cacheFolder, Failure, isPackaged, root, run, step } from "./command.ts";
import { withLock } from "./lock.ts";
import { addShardClass } from "./shard-class.ts";

export const buildFolder: string = join(root, "build");

/** Held while files in build/ are replaced, so that a reader never gets parts of two builds. */
export async function withSteadyBuild<T>(work: () => Promise<T> | T): Promise<T> {
  return isPackaged ? work() : withLock("publish", work);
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

/** The stamp of the part in `folder`, if it is whole and was built from these very sources. */
function currentStamp(part: Part, sources: string, folder: string): string | undefined {
  const path = join(folder, `.${part.name}.stamp`);
  const isWhole = [path, ...part.outputs.map((output) => join(folder, output))].every(existsSync);
  return part.kinds
    .map((kind) => `${kind} ${sources}`)
    .find((stamp) => isWhole && readFileSync(path, "utf8") === stamp);
}

/** Gives the stamp of what it has put in `staging`. TALLYHOOK_REUSE_BUILD names the build/ of another clone. */
function copyOrMake(part: Part, sources: string, staging: string): string {
  const other = process.env.TALLYHOOK_REUSE_BUILD;
  const stamp = other && currentStamp(part, sources, other);
  if (stamp) {
    step(`Copying the ${part.name} from ${other}, which has the same sources`);
    for (const output of part.outputs) cpSync(join(other, output), join(staging, output), { recursive: true });
    return stamp;
  }
  step(`Building the ${part.name} (${part.kinds[0]})`);
  part.make(staging);
  return `${part.kinds[0]} ${sources}`;
}

async function buildPart(part: Part): Promise<void> {
  if (isPackaged) return;
  await withLock(part.name, async () => {
    const sources = fingerprint(part.sources);
    if (currentStamp(part, sources, buildFolder)) return;

    const staging = join(buildFolder, `.${part.name}.staging`);
    rmSync(staging, { recursive: true, force: true });
    mkdirSync(staging, { recursive: true });
    const stamp = copyOrMake(part, sources, staging);
    await withSteadyBuild(() => {
      for (const output of part.outputs) {
        rmSync(join(buildFolder, output), { recursive: true, force: true });
        renameSync(join(staging, output), join(buildFolder, output));
      }
      writeFileSync(join(buildFolder, `.${part.name}.stamp`), stamp);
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
  const flags = [
    "-Oz",
    "--one-caller-inline-max-function-size=20",
    "--reorder-functions-by-name",
    ...WASM_FEATURES.map((name) => `--enable-${name}`),
  ];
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

/** It is not optimised: that would add minutes to the build, and the sandbox is quick enough without. */
export function buildWasmSandbox(): Promise<void> {
  return buildPart({
    name: "sandbox",
    sources: ["crates/sandbox/src/**", "crates/sandbox/Cargo.toml", "Cargo.toml", "Cargo.lock"],
    kinds: ["wasm"],
    outputs: ["sandbox"],
    make(staging: string): void {
      const target = "wasm32-unknown-unknown";
      run("cargo", ["rustc", "--package", "tallyhook-sandbox", "--lib", "--crate-type", "cdylib", "--target", target]);
      run(cargoTool("wasm-bindgen", "wasm-bindgen-cli", "wasm-bindgen"), [
        resolve(root, process.env.CARGO_TARGET_DIR ?? "target", target, "debug/tallyhook_sandbox.wasm"),
        ...["--target", "experimental-nodejs-module", "--no-typescript", "--remove-name-section"],
        ...["--out-dir", join(staging, "sandbox"), "--out-name", "index"],
      ]);
    },
  });
}

/** What is deployed. */
export async function build(): Promise<void> {
  await buildWorker();
  await buildConsole();
}

/** What runs on the user's machine. */
export async function buildForLocalUse(): Promise<void> {
  await build();
  await buildWasmSandbox();
}

/** What `npm pack` takes. Node does not run TypeScript that is under node_modules, so the commands are compiled. */
export async function buildPackage(): Promise<void> {
  delete process.env.TALLYHOOK_QUICK;
  await buildForLocalUse();
  step("Compiling the commands");
  rmSync(join(root, "dist"), { recursive: true, force: true });
  run("tsc", ["--project", "tsconfig.package.json"]);
}
