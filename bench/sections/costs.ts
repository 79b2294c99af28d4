// What does not depend on the machine: round trips, provider calls and rows.
import type { Counts } from "../../dev/controls.ts";
import type { SignedEvent } from "../../dev/sandbox.ts";
import { POLAR_PRO, PRO } from "../../scripts/story/catalog.ts";
import { type Arena, buy, ofKind } from "../lib/arena.ts";
import { type Call, get, post, type Side, webhook } from "../lib/client.ts";
import { BUSY, type Name, operations } from "../lib/operations.ts";
import { table, type Verdict } from "../lib/report.ts";
import { rotated } from "../lib/turns.ts";

const THANKS = "https://example.com/thanks";
const MOST_ROWS_A_RENEWAL = 25;

type Costs = Record<Name, Counts>;

function cells(cost?: Counts): (string | number)[] {
  return cost ? [cost.round_trips, cost.fetches, cost.rows_read, cost.rows_written] : ["", "", "", ""];
}

async function polarCosts(arena: Arena, side: Side): Promise<Record<"Polar renewal" | "Polar change", Counts>> {
  const { made } = await arena.hear(buy(POLAR_PRO, "polar_user"));
  const subscription = made[0]?.subscription;
  async function costOf(events: SignedEvent[], kind: string): Promise<Counts> {
    const cost = await side.cost(webhook(ofKind(events, kind)[0] as SignedEvent));
    await arena.deliver(events);
    return cost;
  }
  const renewed = await arena.happen({ action: "renew", subscription });
  const renewal = await costOf(renewed.events, "order.paid");
  const changed = await arena.happen({ action: "cancel", subscription, when: "period_end" });
  return { "Polar renewal": renewal, "Polar change": await costOf(changed.events, "subscription.updated") };
}

/** Sends a purchase's events at once, each of them first in turn, and reads the account on the first reply. */
async function checkoutAtOnce(arena: Arena, side: Side, provider: string, price: string): Promise<Verdict> {
  await arena.delay(true);
  let [most, visible, events] = [0, 0, 0];
  const purchases = 12;
  for (let n = 0; n < purchases; n++) {
    const account = `/v1/accounts/${provider}_buyer_${n}`;
    const { url } = await side.json<{ url: string }>(post(`${account}/checkouts`, { price, success_url: THANKS }));
    await arena.hear();
    const sent = (await arena.happen({ action: "complete_checkout", checkout: url.split("/").at(-1) })).events;
    events = sent.length;
    const usage = await side.usage(async () => {
      const replies = rotated(sent, n).map((event) => side.ok(webhook(event)));
      await Promise.race(replies);
      if ((await side.json<{ plan: string }>(get(account))).plan === "pro") visible++;
      await Promise.all(replies);
    });
    most = Math.max(most, usage.most.fetches);
  }
  return {
    measure: `The ${events} events of one ${provider} checkout, sent at once`,
    target: "at most 2 provider calls each; the plan is visible when the first reply is",
    result: `at most ${most}; visible in ${visible} of ${purchases} purchases`,
    met: most <= 2 && visible === purchases,
  };
}

export async function costs(arena: Arena): Promise<Verdict[]> {
  const { tallyhook, baseline } = await arena.trio();
  const [ours, theirs] = [{} as Costs, {} as Costs];
  for (const [name, prepare] of Object.entries(await operations(arena, 1, 1))) {
    const call = (await prepare()).at(-1) as Call;
    ours[name as Name] = await tallyhook.cost(call);
    theirs[name as Name] = await baseline.cost(call);
  }
  await arena.kill();

  const side = await arena.alone();
  await side.ok(post(`${BUSY}/grants`, { amount: 100 }));
  const opening = post(`${BUSY}/holds`, { amount: 10 });
  const hold = await side.cost(opening);
  const { id } = (await side.json<{ hold: { id: string } }>(opening)).hold;
  const capture = await side.cost(post(`${BUSY}/holds/${id}/capture`, { amount: 7 }));
  const polar = await polarCosts(arena, side);
  table(
    "Cost of one request",
    ["", "Round trips", "Calls", "Rows read", "Rows written", "Baseline: trips", "calls", "read", "written"],
    Object.entries({ ...ours, hold, capture, ...polar }).map(([name, cost]) => [
      name,
      ...cells(cost),
      ...cells(theirs[name as Name]),
    ]),
  );

  const single = [ours.read, ours.spend, hold, capture, ours["duplicate event"]].map((cost) => cost.round_trips);
  const stripe = [ours.renewal, ours["subscription change"]];
  const events = [...stripe, ...Object.values(polar)];
  const pairs = (costs: Counts[]): string => costs.map((cost) => `${cost.round_trips} and ${cost.fetches}`).join(", ");
  return [
    {
      measure: "D1 round trips: read, spend, hold, capture, duplicate event",
      target: "1 each",
      result: single.join(", "),
      met: single.every((trips) => trips === 1),
    },
    {
      measure: "Renewal, subscription change",
      target: "2 round trips and 1 Stripe call; no Polar call",
      result: `Stripe ${pairs(stripe)}; Polar ${pairs(Object.values(polar))}`,
      met: events.every((cost) => cost.round_trips <= 2 && cost.fetches <= (stripe.includes(cost) ? 1 : 0)),
    },
    await checkoutAtOnce(arena, side, "Stripe", PRO),
    await checkoutAtOnce(arena, side, "Polar", POLAR_PRO),
    {
      measure: "Rows written: spend, duplicate event",
      target: "at most 4, and 0",
      result: `${ours.spend.rows_written}, ${ours["duplicate event"].rows_written}`,
      met: ours.spend.rows_written <= 4 && ours["duplicate event"].rows_written === 0,
    },
    {
      measure: "Rows written: renewal",
      target: `at most ${MOST_ROWS_A_RENEWAL}`,
      result: String(ours.renewal.rows_written),
      met: ours.renewal.rows_written <= MOST_ROWS_A_RENEWAL,
    },
  ];
}
