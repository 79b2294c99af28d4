// Runs Wrangler on the user's config.
import { type SpawnSyncOptions, type SpawnSyncReturns, spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { provideWranglerConfig, RELEASE_CONFIG } from "../config/wrangler-config.ts";
import { build } from "../lib/build.ts";
import { Failure, isPackaged } from "../lib/command.ts";

/** An app may have another version of Wrangler on its PATH, so the package runs the one that it depends on. */
function program(): [string, ...string[]] {
  if (!isPackaged) return ["wrangler"];
  const manifest = createRequire(import.meta.url).resolve("wrangler/package.json");
  return [process.execPath, join(dirname(manifest), "bin/wrangler.js")];
}

export class Wrangler {
  readonly configFile: string = provideWranglerConfig();
  /** Whether it runs on a clone's own wrangler.toml, which it finds by itself and which has a build command. */
  readonly isOnReleaseConfig: boolean = this.configFile === RELEASE_CONFIG;

  static async open(): Promise<Wrangler> {
    const wrangler = new Wrangler();
    if (!wrangler.isOnReleaseConfig) await build();
    return wrangler;
  }

  spawn(args: string[], options: SpawnSyncOptions): SpawnSyncReturns<string> {
    const [file, ...first] = program();
    const config = this.isOnReleaseConfig ? [] : ["--config", this.configFile];
    return spawnSync(file, [...first, ...args, ...config], { ...options, encoding: "utf8" });
  }

  /** Wrangler has the terminal. */
  run(args: string[], env: Record<string, string> = {}): void {
    const { status } = this.spawn(args, { stdio: "inherit", env: { ...process.env, ...env } });
    if (status !== 0) throw new Failure(`wrangler ${args.join(" ")} failed.`);
  }

  output(args: string[], input?: string): string {
    const { status, stdout, stderr } = this.spawn(args, { input });
    if (status !== 0) throw new Failure(`wrangler ${args.join(" ")} failed.\n${stderr}`);
    return stdout;
  }

  /** For a command whose failure is an answer. */
  attempt(args: string[]): { ok: boolean; stdout: string; stderr: string } {
    const { status, stdout, stderr } = this.spawn(args, {});
    return { ok: status === 0, stdout, stderr };
  }
}
