import { Command, Option } from "commander";
import { VARS_FILE } from "../lib/project.ts";
import { PARTS, type Part } from "../verify/parts.ts";
import { positiveNumber } from "./options.ts";

const DETAILS = `
Give STRIPE_SECRET_KEY, POLAR_ACCESS_TOKEN or both. Live keys are refused.
With a restricted Stripe key, also give STRIPE_SETUP_KEY: a secret test key that makes the products and test clocks.`;

export interface VerifyFlags {
  report?: string;
  only?: Part[];
  timeout: number;
  vars?: string;
}

export function verifyCommand(): Command {
  return new Command("verify")
    .description("Play billing flows in your Stripe test account or Polar sandbox")
    .option("--report <file>", "Also write the results, without secrets or personal data")
    .addOption(new Option("--only <part...>", "Run only these parts").choices(PARTS))
    .option("--timeout <seconds>", "How long to wait for the result of a step", positiveNumber, 120)
    .option("--vars <file>", `Where to look for keys that are not in the environment (default: ${VARS_FILE})`)
    .addHelpText("after", DETAILS)
    .action(async (flags: VerifyFlags) => (await import("../verify/verify.ts")).verify(flags));
}
