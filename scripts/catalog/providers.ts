// How each provider is reached. Its package is loaded only when it is the one in use.
import type { ProviderName } from "../cli/options.ts";
import { subscriptionOf } from "../deploy/endpoint.ts";
import type { Mode } from "../lib/stripe-key.ts";
import type { Difference } from "./difference.ts";
import type { Catalog } from "./file.ts";

type Settings = Record<string, string | undefined>;

interface Provider {
  title: string;
  /** The setting that holds its key. */
  key: string;
  compare(catalog: Catalog, key: string, mode: Mode, settings: Settings): Promise<Difference>;
}

export const providers: Record<ProviderName, Provider> = {
  stripe: {
    title: "Stripe",
    key: "STRIPE_SECRET_KEY",
    async compare(catalog: Catalog, key: string, _: Mode, settings: Settings): Promise<Difference> {
      const { stripeClient } = await import("../lib/stripe-client.ts");
      const { compareWithStripe } = await import("./stripe.ts");
      return compareWithStripe(stripeClient(key, settings.STRIPE_API_BASE), catalog);
    },
  },
  polar: {
    title: "Polar",
    key: "POLAR_ACCESS_TOKEN",
    async compare(catalog: Catalog, token: string, mode: Mode, settings: Settings): Promise<Difference> {
      const { polarClient } = await import("../lib/polar-client.ts");
      const { compareWithPolar } = await import("./polar.ts");
      const version = settings.POLAR_API_VERSION ?? subscriptionOf("polar").api_version;
      return compareWithPolar(polarClient({ token, mode, version, base: settings.POLAR_API_BASE }), catalog);
    },
  },
};

/** A provider's error as one line. Polar's has the reasons in a list inside its JSON. */
export function reasonOf(error: Error): string {
  const reasons = [...error.message.matchAll(/"msg": ?"((?:[^"\\]|\\.)*)"/g)].map(([, reason]) => reason);
  const [subject] = error.message.split(": ");
  return (reasons.length > 0 ? `${subject}: ${reasons.join("; ")}` : error.message).replaceAll(/\s*\n\s*/g, " ");
}
