// The command line, the keys, and the refusal of anything that could move real money.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { VerifyFlags } from "../cli/verify.ts";
import { Failure } from "../lib/command.ts";
import { readDevVars } from "../lib/dev-vars.ts";
import { takeFromEnvironment, type Vars } from "../lib/input.ts";
import { project, reportPath, userPath, VARS_FILE } from "../lib/project.ts";
import { askForSecrets } from "../lib/prompts.ts";
import { modeOf } from "../lib/stripe-key.ts";
import { PARTS, type Part } from "./parts.ts";

const PROVIDER_KEYS: string[] = ["STRIPE_SECRET_KEY", "POLAR_ACCESS_TOKEN"];

export interface Options {
  /** The Worker's settings for the providers. */
  settings: Vars;
  /** The Stripe key that plays the merchant and the buyers. */
  setupKey: string | undefined;
  secrets: string[];
  parts: Set<Part>;
  timeout: number;
  report: string | undefined;
}

/** Other settings, such as FREE_PLAN and NOTIFY_URL, would change the figures or reach the user's app. */
function isForAProvider(name: string): boolean {
  return /^(STRIPE|POLAR)_/.test(name);
}

function refuseLiveKeys(vars: Vars): void {
  for (const name of ["STRIPE_SECRET_KEY", "STRIPE_SETUP_KEY"]) {
    if (vars[name]?.split(",").some((key) => modeOf(key) !== "test")) {
      throw new Failure(`${name} must be a test key (sk_test_ or rk_test_). Live keys are refused.`);
    }
  }
  // A token does not tell its mode, but Polar's sandbox accepts none from production.
  const { POLAR_ACCESS_TOKEN, POLAR_SERVER = "sandbox", POLAR_API_BASE = "" } = vars;
  const isProduction = POLAR_SERVER !== "sandbox" || URL.parse(POLAR_API_BASE)?.hostname === "api.polar.sh";
  if (POLAR_ACCESS_TOKEN && isProduction) throw new Failure("Only Polar's sandbox can be used. Production is refused.");
}

async function readVars(path: string): Promise<Vars> {
  const inFile = Object.entries(readDevVars(path)).filter(([name]) => isForAProvider(name));
  const vars = {
    ...Object.fromEntries(inFile),
    ...takeFromEnvironment(Object.keys(process.env).filter(isForAProvider)),
  };
  const hasKey = (): boolean => PROVIDER_KEYS.some((name) => name in vars);
  if (!hasKey()) Object.assign(vars, await askForSecrets(PROVIDER_KEYS));
  if (!hasKey())
    throw new Failure(`Set STRIPE_SECRET_KEY or POLAR_ACCESS_TOKEN, in the environment or in ${VARS_FILE}.`);
  refuseLiveKeys(vars);
  return vars;
}

export async function readOptions(flags: VerifyFlags): Promise<Options> {
  const { only = PARTS, timeout } = flags;
  const parts = new Set(only);
  if (flags.vars && !existsSync(userPath(flags.vars))) throw new Failure(`There is no file ${flags.vars}.`);
  const report = flags.report && reportPath(flags.report);

  const vars = await readVars(flags.vars ? userPath(flags.vars) : join(project, VARS_FILE));
  const secrets = Object.entries(vars).flatMap(([name, value]) =>
    /_(KEY|SECRET|TOKEN)$/.test(name) ? value.split(",") : [],
  );
  // Of a list of keys, the Worker calls with the first.
  for (const name of PROVIDER_KEYS) if (vars[name]) [vars[name] = ""] = vars[name].split(",");
  const { STRIPE_SETUP_KEY, ...settings } = vars;
  const setupKey = STRIPE_SETUP_KEY ?? settings.STRIPE_SECRET_KEY;
  if (parts.size === 1 && parts.has("polar")) delete settings.STRIPE_SECRET_KEY;
  if (!parts.has("polar")) delete settings.POLAR_ACCESS_TOKEN;
  if (!PROVIDER_KEYS.some((name) => name in settings)) throw new Failure("No key was given for those parts.");
  return { settings: { ...settings, POLAR_SERVER: "sandbox" }, setupKey, secrets, parts, timeout, report };
}
