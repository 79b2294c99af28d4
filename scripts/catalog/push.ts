// tallyhook catalog push
import { startStack } from "../../dev/stack.ts";
import type { PushFlags } from "../cli/catalog.ts";
import { askForProviderKeys, givenSecrets } from "../deploy/secrets.ts";
import { buildWasmSandbox, buildWorker } from "../lib/build.ts";
import { Failure, step } from "../lib/command.ts";
import { readEnvironment } from "../lib/input.ts";
import { userPath } from "../lib/project.ts";
import { askYesOrNo } from "../lib/prompts.ts";
import type { Mode } from "../lib/stripe-key.ts";
import { type Catalog, readCatalog } from "./file.ts";
import { providers, reasonOf } from "./providers.ts";
import { showDifference, showPrices } from "./show.ts";
import { pricesInOrder, stockSandbox } from "./stock.ts";

async function providerKey(name: string, mode: Mode): Promise<string> {
  const keys = givenSecrets(mode, [name])[name] ?? (await askForProviderKeys(mode, [name]))[name];
  // While a key is being rotated the setting is a list, and the first is the new one.
  const key = keys?.split(",")[0];
  if (!key) throw new Failure(`Set ${name} in the environment.`);
  return key;
}

/** A plan key that the Worker cannot read would fail real payments, so the catalogue is first tried locally. */
async function rehearse(catalog: Catalog): Promise<void> {
  await buildWorker();
  await buildWasmSandbox();
  step("Trying the catalogue in the sandbox");
  const stack = await startStack({ wasm: true, console: false });
  const { warnings } = await stockSandbox(stack, catalog).finally(stack.stop);
  for (const warning of warnings) console.error(warning);
}

async function isConfirmed({ yes }: PushFlags, question: string): Promise<boolean> {
  if (yes) return true;
  if (!process.stdin.isTTY) throw new Failure("Nothing was changed. To make these changes, add --yes.");
  return askYesOrNo(question);
}

export async function push(mode: Mode, flags: PushFlags): Promise<void> {
  const file = readCatalog(flags.file && userPath(flags.file));
  const catalog = { ...file, provider: flags.provider ?? file.provider };
  const { title, key: keyName, compare } = providers[catalog.provider];
  const key = await providerKey(keyName, mode);
  const explain = (error: Error): string => reasonOf(error).replaceAll(key, keyName);
  await rehearse(catalog);

  step(`Comparing it with ${title}, in ${mode} mode`);
  const settings = readEnvironment(["STRIPE_API_BASE", "POLAR_API_BASE", "POLAR_API_VERSION"]);
  const difference = await compare(catalog, key, mode, settings).catch((error: Error) => {
    throw error instanceof Failure
      ? error
      : new Failure(`${title} could not be read with this ${keyName}: ${explain(error)}`);
  });
  showDifference(difference);

  if (difference.changes.length === 0) {
    console.log("There is nothing to change.");
  } else if (flags.dryRun || !(await isConfirmed(flags, `Make these changes at ${title}, in ${mode} mode?`))) {
    return console.log("Nothing was changed.");
  } else {
    await difference
      .apply((change) => step(`${change.kind === "create" ? "Created" : "Updated"} ${change.title}`))
      .catch((error: Error) => {
        throw new Failure(`The push stopped, and is safe to repeat. It failed at ${explain(error)}`);
      });
  }
  showPrices(pricesInOrder(catalog, difference));
}
