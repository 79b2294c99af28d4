// The bodies of the control routes under /__dev/, shared by the wrapper and by those who call it.

/** `real`: workerd's local queue. `captured`: held by the wrapper and run on `idle`. `none`: no `JOBS` binding. */
export type QueueMode = "real" | "captured" | "none";

export interface Clock {
  /** Milliseconds since the epoch, or null for the real time. */
  now: number | null;
  /** Runs on from `now` instead of standing still. */
  ticking?: boolean;
}

export interface Faults {
  /** Makes batches fail, in D1 or in a shard, before their commit or after it. */
  fail?: {
    when: "before" | "after";
    /** The first batch to fail, counted from now. Default 1. */
    nth?: number;
    /** How many fail in a row. Default 1. */
    times?: number;
  };
  /** The databases that fail every batch: `directory`, or a shard such as `shard-2`. */
  down?: string[];
  /** Added to every round trip to D1 or to a shard. */
  d1_delay_ms?: number;
  /** Each database takes this long for a batch, and takes one at a time. */
  commit_ms?: number;
  /** Added to every outbound fetch. */
  fetch_delay_ms?: number;
}

export interface Usage {
  /** To any database. */
  round_trips: number;
  /** Those of them that went to a shard. */
  shard_calls: number;
  rows_read: number;
  rows_written: number;
  fetches: number;
  queued: number;
}

export interface Counts extends Usage {
  invocations: number;
  /** The most of each in any one invocation, its `waitUntil` work included. */
  most: Usage;
  /** Wasm memory never shrinks, so this is its peak. */
  wasm_memory_bytes: number;
}

export interface Idle {
  /** Captured messages that were run. */
  ran: number;
  /** Captured messages that are not due yet. */
  waiting: number;
  next_due: number | null;
}

export interface Query {
  sql: string;
  params?: unknown[];
  /** `directory`, which is the default, or a shard such as `shard-2`. */
  database?: string;
}

export interface Migration {
  name: string;
  statements: string[];
}

export type Settings = Record<string, string | null>;
