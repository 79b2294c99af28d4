import { Command, Option } from "commander";
import type { Mark } from "../import/amounts.ts";
import type { Mode } from "../lib/stripe-key.ts";
import { dryRunOption, MODES, positiveNumber } from "./options.ts";

const DETAILS = `
Every row is checked before any is written. If it is interrupted, the same command goes on from where it stopped.

The columns, in any order:

  account_id           Your app's id for the account
  allowance            What is left of this window's subscription credits
  purchased            Credits that never expire
  customer             Optional. Stripe's or Polar's id for the customer, which is linked to the account
  as_of                Optional with --as-of
  allowance.NAME and purchased.NAME
                       Optional. The same two figures for another balance

See docs/moving-in.md.`;

export interface ImportFlags {
  dryRun: boolean;
  asOf?: string;
  env?: Mode;
  url?: string;
  report?: string;
  decimalMark?: Mark;
  rate?: number;
}

export function importCommand(): Command {
  const decimalMark = new Option(
    "--decimal-mark <mark>",
    "The file's decimal mark, which tells what 1.000 and 1,000 mean",
  );
  return new Command("import")
    .description("Import the accounts in a spreadsheet")
    .usage("FILE.csv [options]")
    .argument("<FILE.csv>")
    .addOption(dryRunOption("Check every row, show each account's plan and credits, and write nothing"))
    .option("--as-of <time>", "When the balances were true, for rows with no as_of. Such as 2027-04-11T09:00:00Z")
    .addOption(new Option("--env <name>", "The Worker that you deployed, test by default").choices(MODES))
    .option("--url <url>", "Another Worker, whose key is ADMIN_KEY in the environment (default: TALLYHOOK_URL)")
    .option("--report <file>", "Also write the results as CSV")
    .addOption(decimalMark.choices([".", ","]))
    .option("--rate <number>", "Rows a second for each provider (default: what its rate limit allows)", positiveNumber)
    .addHelpText("after", DETAILS)
    .action(async (path: string, flags: ImportFlags) =>
      (await import("../import/import.ts")).importAccounts(path, flags),
    );
}
