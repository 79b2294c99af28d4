/** build/index.js, under the name that dev/worker.ts gives it when bundling. */
declare module "built-worker" {
  const worker: import("./invocation.ts").WorkerClass;
  export default worker;
  export const Shard: typeof import("../../shard/shard.ts").Shard;
}

declare module "node:async_hooks" {
  export class AsyncLocalStorage<T> {
    run<R>(store: T, work: () => R): R;
    getStore(): T | undefined;
  }
}
