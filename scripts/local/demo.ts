// tallyhook demo: plays the story, and then keeps serving.
import { join } from "node:path";
import { startStack } from "../../dev/stack.ts";
import type { DemoFlags } from "../cli/local.ts";
import { build, buildWasmSandbox } from "../lib/build.ts";
import { step } from "../lib/command.ts";
import { project } from "../lib/project.ts";
import { PRO } from "../story/catalog.ts";
import { playStory, STORY_SECONDS } from "../story/story.ts";
import { DEFAULT_PORT, readLocal, serveWithOwnAccount, serveWithSandbox } from "./serving.ts";

export async function demo({ once, ...flags }: DemoFlags): Promise<void> {
  const { hasOwnAccount, vars, options } = await readLocal(flags, once ? 0 : DEFAULT_PORT);
  await build();
  if (hasOwnAccount) {
    return serveWithOwnAccount({ ...options, vars, persist: once ? undefined : join(project, ".wrangler/own") }, once);
  }

  await buildWasmSandbox();
  step("Starting the sandbox, and the Worker in workerd");
  const layout: Record<string, string> = vars.SHARD_COUNT ? { SHARD_COUNT: vars.SHARD_COUNT } : {};
  const stack = await startStack({
    ...options,
    vars: layout,
    wasm: true,
    now: Math.floor(Date.now() / 1000) - STORY_SECONDS,
  });
  await playStory(stack);
  if (once) return stack.stop();

  // Only now, because the story's figures hold for the default settings.
  await stack.worker.settings(vars);
  await serveWithSandbox(stack, vars, { account: "ada", price: PRO });
}
