import { SpendBatches } from "./batches.ts";
import { day, path, query } from "./encoding.ts";
import { CaptureError, TallyhookError } from "./errors.ts";
import type {
  Account,
  AccountSpend,
  AmountRequest,
  Booked,
  Cap,
  CapRequest,
  Checkout,
  CheckoutRequest,
  Destination,
  Entry,
  EntryKind,
  Grant,
  GrantRequest,
  Held,
  Hold,
  HoldRequest,
  PassReply,
  PassRequest,
  Plans,
  Portal,
  PortalRequest,
  Recharge,
  RechargeRequest,
  RevokeRequest,
  SpendRequest,
  Usage,
} from "./schema.ts";
import { type Call, type Options, Transport } from "./transport.ts";

export interface Keyed {
  /**
   * Names the action, so that it is done once however often your own code runs: a job's id, say. Printable ASCII, so
   * pass other text through `encodeURIComponent`. Default: a random one, which covers the client's own retries.
   */
  idempotencyKey?: string;
}

/** `replayed`: the key had been used for this request, and `credits` are as they were then. */
export type Replayable<T> = T & { replayed: boolean };

export interface Page<T> {
  data: T[];
  /** The `cursor` of the next page. */
  next: string | null;
}

export interface Paging {
  limit?: number;
  cursor?: string | null;
}

export interface EntryFilters {
  /** A balance's name, or `*` for all. Default: `credits`. */
  balance?: string;
  kind?: EntryKind;
  /** This and `until` are inclusive, and go by `created_at`. A string is an RFC 3339 time. */
  since?: Date | string;
  until?: Date | string;
}

export interface UsageFilters {
  /** Default: `credits`. */
  balance?: string;
  /** Default: `day`. */
  by?: "day" | "reason" | "spender";
  /** This and `until` are days in UTC, like `2027-03-10`, and inclusive. Default: this month. */
  since?: Date | string;
  until?: Date | string;
}

export interface Work {
  hold: Hold;
  /** Sets the real cost, which is captured when the work ends. The last call counts. Default: all that is held. */
  setCost(amount: number): void;
}

export interface Worked<T> extends Held {
  result: T;
}

/** One of many spends. */
export type SpendOf = { account: string } & SpendRequest & Keyed;

function forBatch({ account, idempotencyKey = crypto.randomUUID(), ...request }: SpendOf): AccountSpend {
  return { ...request, account_id: account, idempotency_key: idempotencyKey };
}

/** The app's routes. It keeps nothing between calls, so making one for each request costs nothing. */
export class Tallyhook {
  readonly #transport: Transport;
  readonly #batches: SpendBatches;
  readonly #gathersSpends: boolean;

  constructor(options: Options) {
    this.#transport = new Transport(options);
    this.#batches = new SpendBatches(this.#transport);
    this.#gathersSpends = options.batchSpends ?? false;
  }

  /** One that has never been seen is on the free plan. */
  async getAccount(account: string): Promise<Account> {
    return this.#send("GET", path`/v1/accounts/${account}`);
  }

  /** Erases what is personal and keeps the amounts. It cannot be undone, and is refused while a subscription is live. */
  async deleteAccount(account: string): Promise<void> {
    await this.#send("DELETE", path`/v1/accounts/${account}`);
  }

  /** All or nothing. Throws `InsufficientCreditsError` or `CapReachedError`. */
  async spend(account: string, request: SpendRequest & Keyed): Promise<Replayable<Booked>> {
    if (this.#gathersSpends) return this.#batches.gather(forBatch({ ...request, account }));
    return this.#keyed(path`/v1/accounts/${account}/spends`, request);
  }

  /**
   * Any number of spends, 100 to a request. Each stands alone, so look at each result, as with `Promise.allSettled`:
   * its `value` is what `spend` would give, or its `reason` what `spend` would throw.
   */
  async spendMany(spends: SpendOf[]): Promise<PromiseSettledResult<Replayable<Booked>>[]> {
    return this.#batches.sendAll(spends.map(forBatch));
  }

  /** Gives back a spend, or the entry of a captured hold. Without an `amount`, all that is left of it. */
  async refundSpend(account: string, entry: string, request: AmountRequest & Keyed = {}): Promise<Replayable<Booked>> {
    return this.#keyed(path`/v1/accounts/${account}/spends/${entry}/refund`, request);
  }

  async grant(account: string, request: GrantRequest & Keyed): Promise<Replayable<Booked>> {
    return this.#keyed(path`/v1/accounts/${account}/grants`, request);
  }

  /** Takes back a grant of yours, an operator's or an import's. Without an `amount`, all that is left of it. */
  async revokeGrant(account: string, entry: string, request: RevokeRequest & Keyed = {}): Promise<Replayable<Booked>> {
    return this.#keyed(path`/v1/accounts/${account}/grants/${entry}/revoke`, request);
  }

  /** Sets credits aside until they are captured or released, or the hold expires. Throws as `spend` does. */
  async hold(account: string, request: HoldRequest & Keyed): Promise<Replayable<Held>> {
    return this.#keyed(path`/v1/accounts/${account}/holds`, request);
  }

  async getHold(account: string, hold: string): Promise<Hold> {
    return this.#send("GET", path`/v1/accounts/${account}/holds/${hold}`);
  }

  /** Spends the real cost and returns the rest. What the account cannot cover is the hold's `shortfall`. */
  async captureHold(account: string, hold: string, request: AmountRequest = {}): Promise<Held> {
    return this.#send("POST", path`/v1/accounts/${account}/holds/${hold}/capture`, request);
  }

  async releaseHold(account: string, hold: string): Promise<Held> {
    return this.#send("POST", path`/v1/accounts/${account}/holds/${hold}/release`);
  }

  /**
   * Holds credits, runs `work`, and captures its cost. If `work` throws, the hold is released and that error is thrown.
   * `work` is not run without the credits or past a cap, nor for an `idempotencyKey` whose hold has ended (`hold_closed`).
   */
  async withHold<T>(
    account: string,
    request: HoldRequest & Keyed,
    work: (work: Work) => T | Promise<T>,
  ): Promise<Worked<T>> {
    const { hold } = await this.hold(account, request);
    if (hold.status !== "open") {
      const { idempotencyKey } = request;
      throw new TallyhookError("hold_closed", `the hold of this key is ${hold.status} already`, { idempotencyKey });
    }
    let cost = hold.amount;
    let result: T;
    try {
      result = await work({
        hold,
        setCost(amount: number): void {
          cost = amount;
        },
      });
    } catch (error) {
      // The work's error matters more, and a hold that cannot be released expires.
      await this.releaseHold(account, hold.id).catch((): void => {});
      throw error;
    }
    try {
      if (typeof cost !== "number") throw new TypeError(`the cost is ${cost}, and must be a number`);
      return { ...(await this.captureHold(account, hold.id, { amount: cost })), result };
    } catch (cause) {
      throw new CaptureError(result, hold, cost, cause);
    }
  }

  /** One page of the ledger, newest first. */
  async listEntries(account: string, page: EntryFilters & Paging = {}): Promise<Page<Entry>> {
    return this.#send("GET", path`/v1/accounts/${account}/ledger` + query(page));
  }

  /** The whole ledger, newest first. Pages are fetched as they are needed. */
  async *entries(
    account: string,
    { pageSize = 200, ...filters }: EntryFilters & { pageSize?: number } = {},
  ): AsyncGenerator<Entry, void> {
    let cursor: string | null = null;
    do {
      const page: Page<Entry> = await this.listEntries(account, { ...filters, limit: pageSize, cursor });
      yield* page.data;
      cursor = page.next;
    } while (cursor);
  }

  /** The bonuses and purchased credits that have something left, in all balances, with their expiry. */
  async listGrants(account: string, page: Paging = {}): Promise<Page<Grant>> {
    return this.#send("GET", path`/v1/accounts/${account}/grants` + query(page));
  }

  /** Spends and captures less their refunds, by day, reason or spender. */
  async getUsage(account: string, { since, until, ...filters }: UsageFilters = {}): Promise<Usage> {
    const days = { since: day(since), until: day(until) };
    return this.#send("GET", path`/v1/accounts/${account}/usage` + query({ ...filters, ...days }));
  }

  /** Limits what one of your own ids may spend, or with `*` the whole account. Another `per` starts the count again. */
  async setCap(account: string, spender: string, request: CapRequest): Promise<Cap> {
    return this.#send("PUT", path`/v1/accounts/${account}/caps/${spender}`, request);
  }

  async deleteCap(account: string, spender: string, options: { balance?: string } = {}): Promise<void> {
    await this.#send("DELETE", path`/v1/accounts/${account}/caps/${spender}` + query(options));
  }

  /** The caps of all balances, with what each has counted in the period that is running. */
  async listCaps(account: string, page: Paging = {}): Promise<Page<Cap>> {
    return this.#send("GET", path`/v1/accounts/${account}/caps` + query(page));
  }

  /** Gives a plan without a payment. For a trial, it throws `trial_used` or `already_subscribed`. */
  async givePass(account: string, request: PassRequest & Keyed): Promise<Replayable<PassReply>> {
    return this.#keyed(path`/v1/accounts/${account}/passes`, request);
  }

  /** Ends a pass now, and takes what is left of its allowance. No money is refunded. Safe to repeat. */
  async endPass(account: string, pass: string): Promise<PassReply> {
    return this.#send("POST", path`/v1/accounts/${account}/passes/${pass}/end`);
  }

  /** Has the saved card buy a pack whenever a spend leaves the balance low. It ends a suspension. Stripe only. */
  async setRecharge(account: string, balance: string, request: RechargeRequest): Promise<Recharge> {
    return this.#send("PUT", path`/v1/accounts/${account}/recharges/${balance}`, request);
  }

  /** Null if the balance has none. */
  async getRecharge(account: string, balance: string): Promise<Recharge | null> {
    try {
      return await this.#send("GET", path`/v1/accounts/${account}/recharges/${balance}`);
    } catch (error) {
      if (error instanceof TallyhookError && error.code === "not_found") return null;
      throw error;
    }
  }

  /** Safe to repeat. A payment that has been asked for already still grants its pack. */
  async deleteRecharge(account: string, balance: string): Promise<void> {
    await this.#send("DELETE", path`/v1/accounts/${account}/recharges/${balance}`);
  }

  /** What is on sale, for a pricing page. `fresh` asks the providers, in place of a copy that may be ten minutes old. */
  async listPlans(options: { fresh?: boolean } = {}): Promise<Plans> {
    return this.#send("GET", `/v1/plans${query(options)}`);
  }

  /** Send the buyer to `url`. One who has a subscription is sent to change or fix it, never to buy another. */
  async openCheckout(account: string, request: CheckoutRequest): Promise<Destination> {
    return this.#send("POST", path`/v1/accounts/${account}/checkouts`, request);
  }

  /** For the success page: `fulfilled` means that the account shows the purchase. */
  async getCheckout(account: string, checkout: string): Promise<Checkout> {
    return this.#send("GET", path`/v1/accounts/${account}/checkouts/${checkout}`);
  }

  /** The provider's page for cards, invoices and canceling. */
  async openPortal(account: string, request: PortalRequest): Promise<Portal> {
    return this.#send("POST", path`/v1/accounts/${account}/portal`, request);
  }

  /** Cancels at the end of the period, also while a change is scheduled. Safe to repeat. */
  async cancelSubscription(account: string, subscription: string): Promise<Account> {
    return this.#send("POST", path`/v1/accounts/${account}/subscriptions/${subscription}/cancel`);
  }

  /** Undoes a cancellation and any scheduled change. Safe to repeat. Throws `subscription_ended` if it is too late. */
  async resumeSubscription(account: string, subscription: string): Promise<Account> {
    return this.#send("POST", path`/v1/accounts/${account}/subscriptions/${subscription}/resume`);
  }

  async #send<T>(method: Call["method"], path: string, body?: object): Promise<T> {
    return (await this.#transport.send<T>({ method, path, body })).body;
  }

  async #keyed<T>(path: string, { idempotencyKey = crypto.randomUUID(), ...body }: Keyed): Promise<Replayable<T>> {
    const answer = await this.#transport.send<T>({ method: "POST", path, body, idempotencyKey });
    return { ...answer.body, replayed: answer.replayed };
  }
}
