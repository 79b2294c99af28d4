// The requests that are timed on all three Workers.
import { randomUUID } from "node:crypto";
import type { SignedEvent } from "../../dev/sandbox.ts";
import { MAX, PACK, PRO } from "../../scripts/story/catalog.ts";
import { type Arena, buy, ofKind } from "./arena.ts";
import { type Call, get, post, times, webhook } from "./client.ts";

export type Name = "read" | "spend" | "duplicate event" | "renewal" | "subscription change";

/** Each brings about what it needs at the provider, and gives its calls. */
export type Operations = Record<Name, () => Promise<Call[]>>;

export const BUSY = "/v1/accounts/busy";

export function spend(account: string = BUSY): Call {
  return post(`${account}/spends`, { amount: 1, reason: "render" });
}

export function manySpends(count: number): Call {
  const one = (): object => ({ account_id: "busy", idempotency_key: randomUUID(), amount: 1, reason: "render" });
  return post("/v1/spends", { spends: times(count, one) });
}

/** Gives every Worker the account at `BUSY`: a plan and 1,000,000 purchased credits. */
export async function openBusyAccount(arena: Arena): Promise<void> {
  const { made } = await arena.hear(buy(PRO, "busy"));
  await arena.hear(buy(PACK, "busy", { customer: made[0]?.customer, quantity: 1000 }));
}

/** There are `requests` of each of the app's calls, and `subscribers` of each event. */
export async function operations(arena: Arena, requests: number, subscribers: number): Promise<Operations> {
  await openBusyAccount(arena);
  const { made, events } = await arena.hear(...times(subscribers, (n) => buy(PRO, `user_${n}`)));
  let [month, price, heard]: [number, string, SignedEvent[]] = [0, PRO, events];
  function fresh(events: SignedEvent[]): Call[] {
    heard = events;
    return events.map(webhook);
  }
  return {
    read: async () => times(requests, () => get(BUSY)),
    spend: async () => times(requests, () => spend()),
    "duplicate event": async () => times(requests, (n) => webhook(heard[n % heard.length] as SignedEvent)),
    renewal: async () => fresh(await arena.renew(++month)),
    async "subscription change"() {
      price = price === PRO ? MAX : PRO;
      const changes = made.map(({ subscription }) => ({
        action: "change_plan",
        subscription,
        price,
        proration: "none",
      }));
      return fresh(ofKind((await arena.happen(...changes)).events, "customer.subscription.updated"));
    },
  };
}
