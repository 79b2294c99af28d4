// tallyhook.toml: what the user adds to the release's own wrangler.toml.
import { join } from "node:path";
import { z } from "zod";
import type { Vars } from "../lib/input.ts";
import { CONFIG_FILE, project } from "../lib/project.ts";
import { isTable, readChecked } from "../lib/toml.ts";
import { planKeys, valueAsText } from "./plan-keys.ts";

const SECRET = /_(KEY|SECRET|TOKEN)$|^ALERT_WEBHOOK_URL$/;

const settingName = z
  .string()
  .refine((name) => !SECRET.test(name), "This is a secret, so it does not belong in this file");

/** The Worker reads every setting as text. That of FREE_PLAN is JSON, and here it may be a table too. */
const setting = z.unknown().transform((value, context) => {
  const { data, error } = (isTable(value) ? planKeys : valueAsText).safeParse(value);
  for (const { message, path } of error?.issues ?? []) context.addIssue({ code: "custom", message, path });
  return typeof data === "string" ? data : JSON.stringify(data);
});

const vars = z.record(settingName, setting).default({});

/** Other keys are Wrangler's, which checks them. */
const environment = z.looseObject({ vars }).default({ vars: {} });

const schema = z.looseObject({
  name: z
    .string()
    .regex(/^[a-z0-9][a-z0-9-]{0,49}$/, "Use up to 50 small letters, digits and dashes")
    .default("tallyhook"),
  vars,
  env: z.strictObject({ test: environment, live: environment }).prefault({}),
});

export type UserConfig = z.infer<typeof schema>;

export function readUserConfig(path: string = join(project, CONFIG_FILE)): UserConfig {
  return readChecked(path, schema);
}

/** The settings of a local Worker. Those for the real providers would not fit the sandbox. */
export function sandboxSettings({ vars }: UserConfig): Vars {
  const fits = (name: string): boolean => !/^(STRIPE_API_BASE|POLAR_API_BASE|POLAR_SERVER)$/.test(name);
  return Object.fromEntries(Object.entries(vars).filter(([name]) => fits(name)));
}
