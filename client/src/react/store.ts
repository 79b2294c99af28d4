// What one user's components have read, so that those which show the same thing share one request.
import type { BillingError } from "./connection.ts";

export interface Snapshot<T> {
  /** It stays while it is read again, and also if that fails. */
  data: T | undefined;
  error: BillingError | undefined;
  /** The first reply has not come yet. */
  loading: boolean;
}

export const LOADING: Snapshot<never> = { data: undefined, error: undefined, loading: true };

interface Entry {
  snapshot: Snapshot<unknown>;
  listeners: Set<() => void>;
  /** Counts the requests, so that a slow reply cannot replace a newer one. */
  requests: number;
}

export type Call = <T>(method: "GET" | "POST", route: string) => Promise<T>;

export class Store {
  readonly call: Call;
  readonly isSignedIn: boolean;
  readonly #entries = new Map<string, Entry>();

  constructor(call: Call, isSignedIn: boolean) {
    this.call = call;
    this.isSignedIn = isSignedIn;
  }

  snapshot<T>(route: string): Snapshot<T> {
    return (this.#entries.get(route)?.snapshot ?? LOADING) as Snapshot<T>;
  }

  /** A route is read for its first listener, and forgotten with its last, so nothing is kept that no page shows. */
  subscribe(route: string, listener: () => void): () => void {
    const entry = this.#entries.get(route) ?? { snapshot: LOADING, listeners: new Set(), requests: 0 };
    this.#entries.set(route, entry);
    entry.listeners.add(listener);
    if (entry.requests === 0) void this.reload(route);
    return (): void => {
      entry.listeners.delete(listener);
      if (entry.listeners.size === 0) this.#entries.delete(route);
    };
  }

  async reload(route: string): Promise<void> {
    const entry = this.#entries.get(route);
    if (!entry) return;
    const request = ++entry.requests;
    const snapshot = await this.call("GET", route).then(
      (data: unknown): Snapshot<unknown> => ({ data, error: undefined, loading: false }),
      (error: BillingError): Snapshot<unknown> => {
        const data = error.code === "signed_out" ? undefined : entry.snapshot.data;
        return { data, error, loading: false };
      },
    );
    if (request !== entry.requests) return;
    entry.snapshot = snapshot;
    for (const listener of entry.listeners) listener();
  }

  /** Reads everything again, since what changes the account usually changes the usage too. It never throws. */
  readonly refresh = async (): Promise<void> => {
    await Promise.all([...this.#entries.keys()].map((route: string) => this.reload(route)));
  };
}
