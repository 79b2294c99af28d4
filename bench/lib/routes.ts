// Every route, as a request against a seeded database.
import type { Made, SignedEvent } from "../../dev/sandbox.ts";
import { MAX, PACK, POLAR_PACK, POLAR_PRO, PRO } from "../../scripts/story/catalog.ts";
import { type Arena, buy, ofKind } from "./arena.ts";
import { type Call, get, post, type Side, webhook } from "./client.ts";
import { BUSY, manySpends, openBusyAccount, spend } from "./operations.ts";
import { copyAccount, copyOf, repeatSpend } from "./seed.ts";

/** Makes the request for one turn. It may first send others, which are not measured. */
export type Route = (side: Side, turn: number) => Call | Promise<Call>;

/** Gives each Worker that many accounts with 9 entries each, and as many entries again on the account at `BUSY`. */
export async function populate(arena: Arena, sizes: Map<Side, number>): Promise<void> {
  await arena.hear(buy(PRO, "seed"));
  await openBusyAccount(arena);
  for (const [side, accounts] of sizes) {
    for (let n = 0; n < 8; n++) await side.ok(spend("/v1/accounts/seed"));
    await copyAccount(side, "seed", accounts - 2);
    await side.ok(post(`${BUSY}/spends`, { amount: 500 }));
    await side.ok(spend());
    await repeatSpend(side, "busy", accounts + 5);
  }
}

async function made(side: Side, call: Call, what: "entry" | "hold"): Promise<string> {
  return (await side.json<Record<typeof what, { id: string }>>(call))[what].id;
}

export function appRoutes(): Record<string, Route> {
  const hold = (): Call => post(`${BUSY}/holds`, { amount: 10 });
  const held = async (side: Side): Promise<string> => `${BUSY}/holds/${await made(side, hold(), "hold")}`;
  const checkout = (turn: number): Call =>
    post(`/v1/accounts/shopper_${turn}/checkouts`, { price: PRO, success_url: "https://example.com/thanks" });
  return {
    read: () => get(BUSY),
    "read, a different account each time": (_, turn) => get(`/v1/accounts/${copyOf("seed", turn + 1)}`),
    spend: () => spend(),
    "spend, a different account each time": (_, turn) => spend(`/v1/accounts/${copyOf("seed", turn + 1)}`),
    "100 spends at once": () => manySpends(100),
    refund: async (side) => post(`${BUSY}/spends/${await made(side, spend(), "entry")}/refund`),
    capture: async (side) => post(`${await held(side)}/capture`, { amount: 7 }),
    release: async (side) => post(`${await held(side)}/release`),
    hold,
    "read a hold": async (side) => get(await held(side)),
    grant: (_, turn) => post(`/v1/accounts/${copyOf("seed", turn + 1)}/grants`, { amount: 5 }),
    revoke: async (side, turn) => {
      const grants = `/v1/accounts/${copyOf("seed", turn + 1)}/grants`;
      return post(`${grants}/${await made(side, post(grants, { amount: 5 }), "entry")}/revoke`);
    },
    "give a pass": (_, turn) => post(`/v1/accounts/guest_${turn}/passes`, { keys: { plan: "guest", credits: 50 } }),
    ledger: () => get(`${BUSY}/ledger`),
    "ledger, an old page": () => get(`${BUSY}/ledger?cursor=entry_60`),
    checkout: (_, turn) => checkout(turn),
    "read a checkout": async (side, turn) =>
      get(`${checkout(turn).path}/${(await side.json<{ id: string }>(checkout(turn))).id}`),
    portal: () => post(`${BUSY}/portal`, { return_url: "https://example.com/account" }),
    plans: () => get("/v1/plans"),
    delete: (_, turn) => ({ ...get(`/v1/accounts/shopper_${turn}`), method: "DELETE" }),
  };
}

export function adminRoutes(): Record<string, Route> {
  const paths = [
    "events",
    "events?status=done",
    "events?status=failed",
    "events?status=pending",
    "events?type=invoice.paid",
    "events?provider=polar",
    "events?account_id=busy",
    "events?object=sub_none",
    "events?until=2026-12-01T00:00:00Z",
    "alerts",
    "reconciliations",
    "search?q=seed@example.com",
    "accounts/busy",
    "stats",
  ];
  return Object.fromEntries(paths.map((path) => [`admin ${path}`, () => get(`/v1/admin/${path}`)]));
}

/** Brings about `count` events of each kind, one kind after the other. */
export async function* webhookRoutes(arena: Arena, count: number): AsyncGenerator<[string, Route]> {
  async function* each(name: string, kind: string, events: SignedEvent[]): AsyncGenerator<[string, Route]> {
    yield [`webhook: ${name}`, (_, turn) => webhook(ofKind(events, kind)[turn] as SignedEvent)];
    await arena.deliver(events);
  }
  const buyers = (price: string, prefix: string): Promise<{ made: Made[]; events: SignedEvent[] }> =>
    arena.happen(...Array.from({ length: count }, (_, n) => buy(price, `${prefix}_${n}`)));

  const plans = await buyers(PRO, "user");
  yield* each("Stripe subscription", "invoice.paid", plans.events);
  yield* each("duplicate", "invoice.paid", plans.events);
  const packs = await buyers(PACK, "packer");
  yield* each("Stripe pack", "checkout.session.completed", packs.events);
  const refunds = await arena.happen(...packs.made.map(({ payment }) => ({ action: "refund", payment })));
  yield* each("Stripe refund", "charge.refunded", refunds.events);
  const changes = await arena.happen(
    ...plans.made.map(({ subscription }) => ({ action: "change_plan", subscription, price: MAX, proration: "none" })),
  );
  yield* each("Stripe change", "customer.subscription.updated", changes.events);
  yield* each("Stripe renewal", "invoice.paid", await arena.renew(1));
  yield* each("Polar subscription", "order.paid", (await buyers(POLAR_PRO, "polar_user")).events);
  yield* each("Polar pack", "order.paid", (await buyers(POLAR_PACK, "polar_packer")).events);
}

export async function* everyRoute(arena: Arena, count: number): AsyncGenerator<[string, Route]> {
  yield* Object.entries({ ...adminRoutes(), ...appRoutes() });
  yield* webhookRoutes(arena, count);
}
