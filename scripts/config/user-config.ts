// tallyhook.toml: what the user adds to the release's own wrangler.toml.
import { join } from "node:path";
import { z } from "zod";
import type { Vars } from "../lib/input.ts";
import { CONFIG_FILE, project } from "../lib/project.ts";
import { isTable, readChecked, type Table } from "../lib/toml.ts";
import { planKeys, valueAsText } from "./plan-keys.ts";

const SECRET = /_(KEY|SECRET|TOKEN)$|^ALERT_WEBHOOK_URL$/;

/** The Worker cannot tell a mistyped name from a variable that is not its own, so it would use the default. */
export const SETTINGS: string[] = [
  "DATABASE_LIMIT_MB",
  "FREE_PLAN",
  "GRACE_DAYS",
  "LEDGER_RETENTION_DAYS",
  "NOTIFY_URL",
  "PAYLOAD_RETENTION_DAYS",
  "POLAR_API_BASE",
  "POLAR_API_VERSION",
  "POLAR_SERVER",
  "SHARD_COUNT",
  "SHARD_LOCATION",
  "STRIPE_API_BASE",
  "STRIPE_MANAGED_PAYMENTS",
];

const settingName = z
  .string()
  .refine((name) => !SECRET.test(name), "This is a secret, so it does not belong in this file")
  .refine((name) => SETTINGS.includes(name), `There is no such setting. There are ${SETTINGS.join(", ")}`);

/** The Worker reads every setting as text. That of FREE_PLAN is JSON, and here it may be a table too. */
const setting = z.unknown().transform((value, context) => {
  const { data, error } = (isTable(value) ? planKeys : valueAsText).safeParse(value);
  for (const { message, path } of error?.issues ?? []) context.addIssue({ code: "custom", message, path });
  return typeof data === "string" ? data : JSON.stringify(data);
});

const vars = z.record(settingName, setting).default({});

/** Other keys are Wrangler's, which checks them. But it would only warn of a setting in the wrong place. */
function refuseMisplaced({ vars: _, ...others }: Table, context: z.RefinementCtx): void {
  for (const [key, value] of Object.entries(others)) {
    const misplaced = [key, ...(isTable(value) ? Object.keys(value) : [])].find((name) => SETTINGS.includes(name));
    if (misplaced) context.addIssue({ code: "custom", path: [key], message: `${misplaced} belongs under [vars]` });
  }
}

const environment = z.looseObject({ vars }).superRefine(refuseMisplaced).default({ vars: {} });

const schema = z
  .looseObject({
    name: z
      .string()
      .regex(/^[a-z0-9][a-z0-9-]{0,49}$/, "Use up to 50 small letters, digits and dashes")
      .default("tallyhook"),
    vars,
    env: z.strictObject({ test: environment, live: environment }).prefault({}),
  })
  .superRefine(refuseMisplaced);

export type UserConfig = z.infer<typeof schema>;

export function readUserConfig(path: string = join(project, CONFIG_FILE)): UserConfig {
  return readChecked(path, schema);
}

/** The settings of a local Worker. Those for the real providers would not fit the sandbox. */
export function sandboxSettings({ vars }: UserConfig): Vars {
  const fits = (name: string): boolean => !/^(STRIPE_API_BASE|POLAR_API_BASE|POLAR_SERVER)$/.test(name);
  return Object.fromEntries(Object.entries(vars).filter(([name]) => fits(name)));
}
