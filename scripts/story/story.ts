// Six weeks in the life of a small shop, played against the real Worker.
import type { Made } from "../../dev/sandbox.ts";
import { timeTravel } from "../../dev/schedule.ts";
import type { Stack } from "../../dev/stack.ts";
import { openShop, PACK, POLAR_PACK, POLAR_PRO, PRO, PRO_ANNUAL } from "./catalog.ts";
import { chapter, confirm, confirmAccount, type List, ledgerOf, showLedger, tell } from "./narrator.ts";

const DAY = 86_400;
/** The longest month, the grace after it, and some slack. The story begins this long ago, so that it ends today. */
export const STORY_SECONDS: number = 41 * DAY;

interface Stage extends Stack {
  /** Moves the clocks on a day at a time, running the scheduled jobs on the way. */
  waitUntil(time: number): Promise<void>;
}

async function buy({ sandbox, worker }: Stage, name: string, price: string, more: object = {}): Promise<Made> {
  const made = await sandbox.act({ action: "buy", price, account: name, email: `${name}@example.com`, ...more });
  await worker.idle();
  return made;
}

async function purchaseInDisorder(stage: Stage): Promise<void> {
  chapter("A purchase, delivered twice and out of order");
  await stage.sandbox.server({ deliver: false });
  await buy(stage, "ada", PRO);
  const events = (await stage.sandbox.take()).toReversed();
  await stage.sandbox.server({ deliver: true });
  tell(`Ada buys Pro, with 500 credits a month. Stripe's ${events.length} events arrive last first, and then again.`);
  const replies = new Set<number>();
  for (const event of [...events, ...events]) replies.add(await stage.deliver(event));
  await stage.worker.idle();
  const entries = (await ledgerOf(stage, "ada")).length;
  confirm("webhooks", { replies: [...replies], "ledger entries": entries }, { replies: [200], "ledger entries": 1 });
  await confirmAccount(stage, "ada", { plan: "pro", status: "active", credits: 500 });

  chapter("A spend");
  tell("Ada renders a video for 120 credits.");
  await stage.api("/v1/accounts/ada/spends", { amount: 120, reason: "Rendered a video" });
  await confirmAccount(stage, "ada", { plan: "pro", status: "active", credits: 380 });
}

async function tripleClick(stage: Stage): Promise<void> {
  chapter("A triple click");
  tell("Ben wants Pro for a year, and clicks Buy three times at once.");
  const order = { price: PRO_ANNUAL, success_url: "https://example.com/thanks", email: "ben@example.com" };
  const click = (): Promise<{ url: string }> => stage.api("/v1/accounts/ben/checkouts", order);
  const urls = [...new Set((await Promise.all([click(), click(), click()])).map(({ url }) => url))];
  confirm("ben", { "pages to pay on": urls.length }, { "pages to pay on": 1 });

  tell("He pays, and clicks once more for luck.");
  await stage.sandbox.act({ action: "complete_checkout", checkout: urls[0]?.split("/").at(-1) });
  await stage.worker.idle();
  const answer = await click().then(
    () => "another checkout",
    (error: Error) => /"code":"(\w+)"/.exec(error.message)?.[1],
  );
  confirm("the fourth click", { answer }, { answer: "already_subscribed" });
  await confirmAccount(stage, "ben", { plan: "pro", status: "active", credits: 500 });
}

async function twoProviders(stage: Stage): Promise<Made> {
  chapter("Packs, and a second provider");
  tell("Cy buys Pro and a pack of 1,000 credits on Stripe. Dee buys the same on Polar.");
  const cy = await buy(stage, "cy", PRO);
  await buy(stage, "cy", PACK, { customer: cy.customer });
  await buy(stage, "dee", POLAR_PRO);
  await buy(stage, "dee", POLAR_PACK);
  for (const id of ["cy", "dee"]) await confirmAccount(stage, id, { plan: "pro", status: "active", credits: 1500 });
  return cy;
}

async function aMonthLater(stage: Stage, cy: Made): Promise<void> {
  await stage.sandbox.act({ action: "set_card", customer: cy.customer, works: false });
  for (const [day, amount] of [40, 95, 20, 130, 65, 110].entries()) {
    await stage.waitUntil(cy.now + (day + 1) * 4.5 * DAY);
    await stage.api("/v1/accounts/ben/spends", { amount, reason: "Transcribed a meeting" });
  }
  const { now } = await stage.sandbox.act({ action: "renew", subscription: cy.subscription });
  await stage.waitUntil(now + DAY);

  chapter("A renewal");
  tell("A month passes, and Ada's card is charged. Her new allowance replaces the 380 that were left.");
  await confirmAccount(stage, "ada", { plan: "pro", status: "active", credits: 500 });

  chapter("An annual plan's second month");
  tell("Ben has spent 460. He paid for the year, so Stripe sends nothing; the midnight job grants his next month.");
  const allowances = (await ledgerOf(stage, "ben")).filter(({ kind }) => kind === "allowance").length;
  confirm("ben", { allowances }, { allowances: 2 });
  await confirmAccount(stage, "ben", { plan: "pro", status: "active", credits: 500 });

  chapter("A failed payment");
  tell("Cy's card is declined. For seven days he keeps everything.");
  await confirmAccount(stage, "cy", { plan: "pro", status: "grace", credits: 1500 });
  await stage.waitUntil(now + 8 * DAY);
  tell("Stripe's retries fail too, and the grace runs out. The plan and its allowance go; the pack stays.");
  await confirmAccount(stage, "cy", { plan: "free", status: "suspended", credits: 1000 });
}

async function workForAnOperator(stage: Stage, end: number): Promise<void> {
  chapter("Three things for an operator, left in the console");
  const anyEvent = async (status: string): Promise<boolean> =>
    (await stage.admin<List<unknown>>(`/v1/admin/events?status=${status}`)).data.length > 0;
  await stage.waitUntil(end - 3600);

  tell("Eve pays through a Payment Link that names no account. Her payment is kept until it is linked.");
  await buy(stage, "eve", PRO, { account: null });
  confirm("events", { unmatched: await anyEvent("unmatched") }, { unmatched: true });

  tell('Fay buys a product on which somebody typed credits = "5k". Nothing is guessed; the event will be retried.');
  const mistyped = { id: "prod_bulk", name: "5,000 credits", metadata: { credits: "5k" }, price: { amount: 4000 } };
  await buy(stage, "fay", (await stage.sandbox.act({ action: "define_product", ...mistyped })).price);
  confirm("events", { failed: await anyEvent("failed") }, { failed: true });

  tell("Gus subscribes twice through a Payment Link. He gets what he paid for, and an alert is raised.");
  await buy(stage, "gus", PRO);
  await buy(stage, "gus", PRO);
  await stage.waitUntil(end);
  await confirmAccount(stage, "gus", { plan: "pro", status: "active", credits: 1000 });
  const alerts = await stage.admin<List<{ kind: string; account_id: string | null }>>("/v1/admin/alerts");
  const alert = alerts.data.filter(({ account_id }) => account_id === "gus").map(({ kind }) => kind);
  confirm("gus", { alert }, { alert: ["duplicate_subscription"] });
}

export async function playStory(stack: Stack): Promise<void> {
  const { sandbox } = stack;
  const start = (await sandbox.state()).now;
  const stage: Stage = { ...stack, waitUntil: await timeTravel(stack) };

  await openShop(sandbox);
  await purchaseInDisorder(stage);
  await tripleClick(stage);
  await aMonthLater(stage, await twoProviders(stage));
  await workForAnOperator(stage, start + STORY_SECONDS);
  for (const id of ["ada", "cy"]) await showLedger(stack, id);
}
