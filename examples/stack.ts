// Starts the example apps, with the Worker and a sandbox that has some products on sale.
import { join } from "node:path";
import { type Stack, type StackOptions, startStack } from "../dev/stack.ts";
import { API_KEY } from "../dev/worker.ts";
import { FREE_PLAN, openHeadlinersShop } from "./shop.ts";
import type { Shouter } from "./shouter/server.ts";

export async function startExample(options: StackOptions = {}): Promise<Stack & { url: string }> {
  const entry = join(import.meta.dirname, "headliner/src/index.ts");
  const stack = await startStack({
    now: Math.floor(Date.now() / 1000),
    vars: { FREE_PLAN: JSON.stringify(FREE_PLAN) },
    beside: [{ name: "headliner", entry, vars: { TALLYHOOK_API_KEY: API_KEY } }],
    ...options,
  });
  await openHeadlinersShop(stack.sandbox);
  return { ...stack, url: `${stack.worker.direct.headliner}` };
}

/** Starts the React example in this process, on a stack that is running. */
export async function startReactExample({ worker }: Stack): Promise<Shouter> {
  await import("./client-source.ts");
  const { startShouter } = await import("./shouter/server.ts");
  return startShouter({ url: worker.url, apiKey: API_KEY });
}
