// Where secrets come from: the user gives the providers' keys, and the Worker's own are generated.
import { randomBytes } from "node:crypto";
import { chmodSync, writeFileSync } from "node:fs";
import { Failure } from "../lib/command.ts";
import { readEnvironment, readVarsFile, takeFromEnvironment } from "../lib/input.ts";
import { askForSecrets } from "../lib/prompts.ts";
import { type Mode, modeOf } from "../lib/stripe-key.ts";

export type Secrets = Record<string, string>;

export const PROVIDER_KEYS: string[] = ["STRIPE_SECRET_KEY", "POLAR_ACCESS_TOKEN"];
const OWN_KEYS: string[] = ["API_KEY", "ADMIN_KEY", "NOTIFY_SECRET"];
const PASSED_ON: string[] = [...PROVIDER_KEYS, "ALERT_WEBHOOK_URL", "NOTIFY_URL"];

export function givenSecrets(mode: Mode, names: string[] = PASSED_ON): Secrets {
  return ofMode(takeFromEnvironment(names), mode);
}

function ofMode(secrets: Secrets, mode: Mode): Secrets {
  const key = secrets.STRIPE_SECRET_KEY;
  if (key && modeOf(key) !== mode) {
    throw new Failure(`The ${mode} environment needs a STRIPE_SECRET_KEY that starts with sk_${mode}_ or rk_${mode}_.`);
  }
  return secrets;
}

export async function askForProviderKeys(mode: Mode, names: string[] = PROVIDER_KEYS): Promise<Secrets> {
  return ofMode(await askForSecrets(names), mode);
}

/** The file that holds the generated keys and the Worker's address. Cloudflare never shows a secret again. */
export class KeyFile {
  readonly path: string;
  readonly values: Secrets;

  constructor(path: string) {
    this.path = path;
    this.values = readVarsFile(path);
  }

  save(changes: Secrets): void {
    const lines = Object.entries(Object.assign(this.values, changes)).map(([name, value]) => `${name}='${value}'\n`);
    writeFileSync(this.path, lines.join(""), { mode: 0o600 });
    chmodSync(this.path, 0o600);
  }
}

function generate(name: string): string {
  const bytes = randomBytes(32);
  return name === "NOTIFY_SECRET" ? `whsec_${bytes.toString("base64")}` : bytes.toString("base64url");
}

/** The Worker's own keys that it lacks. One that it has is never replaced, because an app is using it. */
export function missingKeys(deployed: Set<string>, given: Secrets, file: KeyFile): Secrets {
  const notifies = "NOTIFY_URL" in given || deployed.has("NOTIFY_URL");
  const names = OWN_KEYS.filter((name) => !deployed.has(name) && (notifies || name !== "NOTIFY_SECRET"));
  const known = { ...file.values, ...readEnvironment(names) };
  return Object.fromEntries(names.map((name) => [name, known[name] ?? generate(name)]));
}
