import { api } from "../api/index.ts";
import { dateTime, money, words } from "../format.ts";
import type { Pass } from "../types.ts";
import { openAction, type Preview } from "../ui/dialog.ts";
import { facts, twoLines } from "../ui/parts.ts";
import { forecast, holdings } from "./effects.ts";

async function preview(id: string, pass: Pass): Promise<Preview> {
  const [{ account, payments }, result] = await Promise.all([api.account(id), api.forecast(id, { end_pass: pass.id })]);
  const payment = payments.find((each) => each.pass === pass.id);
  const paid = payment && `${money(payment.amount, payment.currency)} was paid for it at ${words(payment.provider)}`;
  async function run(): Promise<string> {
    await api.endPass(id, pass.id);
    return `Ended the ${pass.plan} plan.`;
  }
  return {
    body: facts({
      Account: twoLines(id, `Now with ${holdings(account)}`),
      Ends: `Now. It was to run ${pass.ends_at ? `until ${dateTime(pass.ends_at)} UTC` : "without end"}.`,
      Afterwards: twoLines(forecast(result), "Its allowance is removed. Packs and bonuses stay."),
      Money: paid ? `${paid}, and is not refunded.` : "Nothing is refunded.",
    }),
    confirm: { label: `End ${pass.plan}`, emphasis: "danger", run },
  };
}

export function endPlan(account: string, pass: Pass): void {
  openAction({
    title: "End a plan",
    about: "The pass ends at once. This cannot be undone.",
    preview: () => preview(account, pass),
  });
}
