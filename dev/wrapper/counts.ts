import type { Counts, Usage } from "../controls.ts";

function nothing(): Usage {
  return { round_trips: 0, shard_calls: 0, rows_read: 0, rows_written: 0, fetches: 0, queued: 0 };
}

let total: Usage = nothing();
let most: Usage = nothing();
let invocations = 0;
let memory: WebAssembly.Memory | undefined;

/** What one invocation has used. */
export class Meter {
  readonly #used: Usage = nothing();

  constructor() {
    invocations++;
  }

  add(name: keyof Usage, amount = 1): void {
    total[name] += amount;
    this.#used[name] += amount;
    most[name] = Math.max(most[name], this.#used[name]);
  }
}

export function readCounts(): Counts {
  return { ...total, invocations, most, wasm_memory_bytes: memory?.buffer.byteLength ?? 0 };
}

export function clearCounts(): void {
  total = nothing();
  most = nothing();
  invocations = 0;
}

// The Worker does not export its memory, so it is noted as the instance is made.
Object.assign(WebAssembly, {
  Instance: new Proxy(WebAssembly.Instance, {
    construct(target: typeof WebAssembly.Instance, args: unknown[]): WebAssembly.Instance {
      const instance: WebAssembly.Instance = Reflect.construct(target, args);
      memory = instance.exports.memory as WebAssembly.Memory;
      return instance;
    },
  }),
});
