// Puts the catalogue on sale in the sandbox, by the same calls as a push, and has the Worker read it.
import type { Stack } from "../../dev/stack.ts";
import { Failure } from "../lib/command.ts";
import type { Setup } from "../lib/setup-check.ts";
import type { Difference } from "./difference.ts";
import { type Catalog, pricesOf } from "./file.ts";
import { providers, reasonOf } from "./providers.ts";

/** The Worker has refused the user's settings or plan keys. */
export class SetupFailure extends Failure {}

export interface Stocked {
  difference: Difference;
  /** The id to put in a checkout, by the price's key, in the file's order. */
  prices: Record<string, string>;
  warnings: string[];
}

export function pricesInOrder(catalog: Catalog, { prices }: Difference): Record<string, string> {
  return Object.fromEntries(pricesOf(catalog.products).flatMap(({ key }) => (prices[key] ? [[key, prices[key]]] : [])));
}

/** The Worker's set-up check is the judge of plan keys and settings, so that their rules are in one place. */
async function warningsOf({ admin }: Stack, { provider }: Catalog): Promise<string[]> {
  const { checks } = await admin<Setup>("/v1/admin/setup");
  const relevant = checks.filter(({ name }) => name === `${provider} products` || !/^(stripe|polar) /.test(name));
  const failed = relevant.find(({ status }) => status === "failed");
  if (failed) throw new SetupFailure(`The set-up check fails at ${failed.name}: ${failed.detail}`);
  const warned = relevant.filter(({ name, status }) => status === "warning" && name === `${provider} products`);
  return warned.map(({ detail }) => `Warning: ${detail}`);
}

export async function stockSandbox(stack: Stack, catalog: Catalog): Promise<Stocked> {
  const { title, key, compare } = providers[catalog.provider];
  const { env } = await stack.sandbox.state();
  await stack.sandbox.act({ action: "configure", settings: { polar_currency: catalog.currency } });
  const difference = await compare(catalog, env[key] ?? "", "test", env);
  await difference.apply().catch((error: Error) => {
    throw new Failure(`${title} would refuse ${reasonOf(error)}`);
  });
  return { difference, prices: pricesInOrder(catalog, difference), warnings: await warningsOf(stack, catalog) };
}
