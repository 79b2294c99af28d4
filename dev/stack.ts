// The Worker and the sandbox, wired together: the sandbox delivers its events, and the Worker follows its clock.
import { json } from "../scripts/lib/http.ts";
import { type RunningSandbox, type SandboxOptions, type SignedEvent, startSandbox } from "./sandbox.ts";
import { ADMIN_KEY, API_KEY, localKey, type RunningWorker, startWorker, type WorkerOptions } from "./worker.ts";

/** Both clocks start at `now`, and stand still until an action moves them. */
export interface StackOptions extends WorkerOptions, Omit<SandboxOptions, "port"> {
  sandboxPort?: number;
}

export interface Stack {
  worker: RunningWorker;
  sandbox: RunningSandbox;
  /** Calls a route with the API key. With a body it is a POST, with a new idempotency key. Throws unless 200. */
  api<T>(path: string, body?: unknown): Promise<T>;
  /** The same with the admin key. */
  admin<T>(path: string, body?: unknown): Promise<T>;
  /** Delivers an event that was taken from the sandbox, and gives the reply's status. */
  deliver(event: SignedEvent): Promise<number>;
  stop(): Promise<void>;
}

export async function startStack(options: StackOptions = {}): Promise<Stack> {
  const sandbox = await startSandbox({ ...options, port: options.sandboxPort });
  const { env, now } = await sandbox.state();
  const vars: Record<string, string> = { API_KEY, ADMIN_KEY, DEV_APP_HAS_REAL_TIME: "true", ...env, ...options.vars };
  const worker = await startWorker({ ...options, vars }).catch(async (error: unknown) => {
    await sandbox.stop();
    throw error;
  });
  await worker.clock(now * 1000);
  await sandbox.server({ webhook_base: worker.url, deliver: true, clock_url: `${worker.url}/__dev/clock` });

  function caller(key: string): Stack["api"] {
    return (path: string, body?: unknown) =>
      json(worker.url + path, {
        body,
        headers: { authorization: `Bearer ${key}`, "idempotency-key": crypto.randomUUID() },
      });
  }

  return {
    worker,
    sandbox,
    api: caller(localKey(vars, "API_KEY")),
    admin: caller(localKey(vars, "ADMIN_KEY")),
    async deliver({ path, headers, body }: SignedEvent): Promise<number> {
      const response = await fetch(worker.url + path, { method: "POST", headers, body });
      await response.arrayBuffer();
      return response.status;
    },
    async stop(): Promise<void> {
      await Promise.all([worker.stop(), sandbox.stop()]);
    },
  };
}
