// Shared by the tests that hold the sandbox against the providers' official packages.
import { fileURLToPath } from "node:url";
import ts from "typescript";
import { startSandbox } from "../../dev/sandbox.ts";

/** A sandbox that stops with the test, with a small catalog at one provider. */
export async function openShop(t, provider, options = {}) {
  const sandbox = await startSandbox({ now: 1_800_000_000, ...options });
  t.after(() => sandbox.stop());
  const act = (action, fields = {}) => sandbox.act({ action, ...fields });
  const define = (name, price) => act("define_product", { provider, name, metadata: { credits: 500 }, price });
  return {
    sandbox,
    act,
    env: (await sandbox.state()).env,
    pro: await define("Pro <b>é</b>", { amount: 2000, interval: "month" }),
    max: await define("Max", { amount: 8000, interval: "month" }),
    usage: await define("Usage", { amount: 5, interval: "month", metered: true }),
    pack: await define("Pack", { amount: 1000 }),
  };
}

/** Takes a subscription and a pack through every state that both providers have. */
export async function playEverything({ act, pro, max, pack }) {
  await act("configure", { settings: { tax_percent: 20 } });
  const { subscription, customer } = await act("buy", { price: pro.price, account: "user_1", trial_days: 7 });
  await act("renew", { subscription });
  await act("advance", { days: 10 });
  await act("change_plan", { subscription, price: max.price, quantity: 2 });
  await act("change_plan", { subscription, price: pro.price, proration: "at_period_end" });
  await act("set_card", { customer, works: false });
  await act("renew", { subscription });
  await act("pay_invoice", { invoice: subscription });
  await act("change_plan", { subscription, price: max.price, pending_if_unpaid: true });
  await act("set_card", { customer, works: true });
  await act("cancel", { subscription, when: "period_end" });
  await act("uncancel", { subscription });
  await act("pause", { subscription });
  await act("advance", { months: 1 });
  await act("resume", { subscription });
  await act("set_metadata", { id: customer, metadata: { team: "a" } });

  const { payment } = await act("buy", { price: pack.price, customer, percent_off: 10, invoice_creation: true });
  const { refund } = await act("refund", { payment, amount: 200 });
  await act("update_refund", { refund, status: "failed" });
  const { dispute } = await act("dispute", { payment, status: "inquiry" });
  await act("update_dispute", { dispute, status: "open" });
  await act("update_dispute", { dispute, status: "won" });
  await act("dispute", { payment, status: "prevented" });
  for (const succeeds of [true, false]) {
    const debit = await act("buy", { price: pack.price, payment: "delay" });
    await act("settle_debit", { payment: debit.payment, succeeds });
  }
  await act("buy", { price: pack.price, payment: "decline" });
  await act("advance", { days: 1 });
  await act("delete_customer", { customer });
}

/**
 * What the compiler says of `[type, source]` pairs. It finds missing, mistyped and unknown fields, and since
 * Stripe's open enums are closed here, unknown values too.
 */
export function typeErrors(imports, checks) {
  const file = fileURLToPath(new URL("checked.mts", import.meta.url));
  const source = [imports, ...checks.map(([type, value]) => `(${value}) satisfies ${type};`)].join("\n");
  const options = { strict: true, noEmit: true, skipLibCheck: true, module: ts.ModuleKind.NodeNext, types: [] };
  const host = ts.createCompilerHost(options);
  host.readFile = (name) =>
    name === file ? source : ts.sys.readFile(name)?.replace(/type OtherString = .*;/, "type OtherString = never;");
  const program = ts.createProgram([file], options, host);
  const messages = ts.getPreEmitDiagnostics(program, program.getSourceFile(file)).map((error) => {
    const lines = ts.flattenDiagnosticMessageText(error.messageText, "\n").split("\n");
    return `${source.slice(error.start, error.start + 60)}: ${lines.at(-1).trim()}`;
  });
  return [...new Set(messages)];
}
