// Starts the stand-in for Stripe and Polar, and speaks to it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { Failure, programFile, root, run } from "../scripts/lib/command.ts";
import { json } from "../scripts/lib/http.ts";

/** One of the actions in crates/sandbox/src/action.rs. */
export type Action = { action: string } & Record<string, unknown>;

/** The ids that an action made or acted on. Those that do not apply are empty. */
export interface Made {
  product: string;
  price: string;
  benefit: string;
  customer: string;
  checkout: string;
  subscription: string;
  payment: string;
  refund: string;
  dispute: string;
  /** Unix seconds. */
  now: number;
  deliveries: { id: string; kind: string; status: number }[];
}

export interface SignedEvent {
  provider: string;
  id: string;
  kind: string;
  path: string;
  headers: Record<string, string>;
  body: string;
}

export interface Server {
  webhook_base?: string;
  deliver?: boolean;
  clock_url?: string | null;
  delay_ms?: number;
  outage?: boolean;
  ticking?: boolean;
}

export interface State {
  /** Unix seconds. */
  now: number;
  calls: Record<string, number>;
  /** The settings that point a Worker at this sandbox. */
  env: Record<string, string>;
}

export interface RunningSandbox {
  url: string;
  act(action: Action): Promise<Made>;
  state(): Promise<State>;
  server(changes: Server): Promise<unknown>;
  /** Takes the events that have not been delivered. */
  take(): Promise<SignedEvent[]>;
  stop(): Promise<void>;
}

export interface SandboxOptions {
  /** Default: a free one. */
  port?: number;
  /** Where its clock starts, in Unix seconds. */
  now?: number;
  /** Runs the wasm build, as the commands do. The native one is quicker, and `cargo test` has built it anyway. */
  wasm?: boolean;
  /** A file that keeps the wasm build's state and clock between runs. */
  journal?: string;
}

/** Builds the native program. */
export function buildSandbox(): void {
  run("cargo", ["build", "--package", "tallyhook-sandbox", "--bin", "tallyhook-sandbox"]);
}

function commandFor({ port = 0, now, wasm, journal }: SandboxOptions): [string, string[]] {
  const flags = Object.entries({ port, now, journal }).filter(([, value]) => value !== undefined);
  const args = flags.flatMap(([name, value]) => [`--${name}`, String(value)]);
  if (wasm) return [process.execPath, [programFile("dev/sandbox-server"), ...args]];
  return [join(resolve(root, process.env.CARGO_TARGET_DIR ?? "target"), "debug/tallyhook-sandbox"), args];
}

export async function startSandbox(options: SandboxOptions = {}): Promise<RunningSandbox> {
  // It exits when its standard input closes, so it cannot outlive this process.
  const child = spawn(...commandFor(options), { stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(child, "close").catch(() => {});
  const [line] = (await Promise.race([once(createInterface(child.stdout), "line"), exited.then(() => [])])) as string[];
  const advice = options.wasm ? "" : " Build it with: cargo build --package tallyhook-sandbox";
  // The first line is its URL, or else the reason why it has none.
  if (!line?.startsWith("http://")) throw new Failure(line ?? `The sandbox did not start.${advice}`);
  const url = line;

  return {
    url,
    act: (action: Action) => json(`${url}/sandbox/actions`, { body: action }),
    state: () => json(`${url}/sandbox/state`),
    server: (changes: Server) => json(`${url}/sandbox/server`, { body: changes }),
    take: () => json(`${url}/sandbox/events/take`, { body: {} }),
    async stop(): Promise<void> {
      child.stdin.end();
      await exited;
    },
  };
}
