// Decides where the Worker is reached, and waits until it can be.
import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../lib/command.ts";
import { HttpError } from "../lib/http.ts";
import { checkSetup } from "../lib/setup-check.ts";
import type { Cloudflare } from "./cloudflare.ts";

const PAUSE_SECONDS = 3;
/** A new workers.dev subdomain or custom domain needs its DNS record and its certificate. */
const NEW_ADDRESS_SECONDS = 600;
/** A new secret only has to reach every Cloudflare location. */
const NEW_SECRET_SECONDS = 60;

function isWorkersDev(url: string): boolean {
  return new URL(url).hostname.endsWith(".workers.dev");
}

/** The address that `--url` gives or the last deploy used, if it will work. Undefined stands for workers.dev. */
export function chooseAddress(cloudflare: Cloudflare, given?: string, remembered?: string): string | undefined {
  if (cloudflare.hasWorkersDev) return given ?? remembered;
  const address = given ?? (remembered && !isWorkersDev(remembered) ? remembered : cloudflare.customDomain);
  if (address && !isWorkersDev(address)) return address;
  throw new Failure(
    "Your config turns the Worker's workers.dev address off, as `routes` does by itself. " +
      "Give its public address with --url, or add `workers_dev = true` beside the routes.",
  );
}

export async function passesSetupCheck(url: string, adminKey: string): Promise<boolean> {
  let refusedFor = 0;
  for (let waited = 0; ; waited += PAUSE_SECONDS) {
    try {
      return await checkSetup(url, adminKey);
    } catch (error) {
      if (error instanceof HttpError && error.status === 401) refusedFor += PAUSE_SECONDS;
      if (refusedFor > NEW_SECRET_SECONDS) {
        throw new Failure("The Worker is deployed, but refuses this ADMIN_KEY. Set its own in the environment.");
      }
      if (waited >= NEW_ADDRESS_SECONDS) {
        throw new Failure(
          `The Worker is deployed, but its set-up check did not answer. Run this again later. ${error}`,
        );
      }
      if (waited === 5 * PAUSE_SECONDS) console.log(`    Waiting for ${url}. A new address can take some minutes.`);
      await sleep(PAUSE_SECONDS * 1000);
    }
  }
}
