import { Command, Option } from "commander";
import type { Mark } from "../import/amounts.ts";
import { addTargetOptions, dryRunOption, positiveNumber, type TargetFlags } from "./options.ts";

const DETAILS = `
Every row is checked before any is written. If it is interrupted, the same command goes on from where it stopped.

The columns, in any order:

  account_id           Your app's id for the account
  allowance            What is left of this month's subscription credits
  purchased            Credits that never expire
  customer             Optional. Stripe's or Polar's id for the customer, which is linked to the account
  as_of                Optional with --as-of
  allowance.NAME and purchased.NAME
                       Optional. The same two figures for another balance

See docs/moving-in.md.`;

export interface ImportFlags extends TargetFlags {
  dryRun: boolean;
  asOf?: string;
  report?: string;
  decimalMark?: Mark;
  rate?: number;
}

export function importCommand(): Command {
  const decimalMark = new Option(
    "--decimal-mark <mark>",
    "The file's decimal mark, which tells what 1.000 and 1,000 mean",
  );
  return addTargetOptions(new Command("import"))
    .description("Import the accounts in a spreadsheet")
    .usage("FILE.csv [options]")
    .argument("<FILE.csv>")
    .addOption(dryRunOption("Check every row, show each account's plan and credits, and write nothing"))
    .option("--as-of <time>", "When the balances were true, for rows with no as_of. Such as 2027-04-11T09:00:00Z")
    .option("--report <file>", "Also write the results as CSV")
    .addOption(decimalMark.choices([".", ","]))
    .option("--rate <number>", "Rows a second for each provider (default: what its rate limit allows)", positiveNumber)
    .addHelpText("after", DETAILS)
    .action(async (path: string, flags: ImportFlags) =>
      (await import("../import/import.ts")).importAccounts(path, flags),
    );
}
