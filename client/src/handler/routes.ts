// Everything that a browser can ask for. Each route picks its parameters by name, and no body is ever read.
import { segment } from "../encoding.ts";
import type { Plan, Portal, Usage } from "../schema.ts";
import type { HandlerOptions } from "./options.ts";
import type { Catalog, UsageGrouping } from "./protocol.ts";
import { Refusal } from "./refusals.ts";

const DEFAULT_GROUPINGS: UsageGrouping[] = ["day", "reason"];

/** The answers to one request. */
export class Routes {
  readonly #options: HandlerOptions;
  readonly #request: Request;
  readonly #url: URL;

  constructor(options: HandlerOptions, request: Request) {
    this.#options = options;
    this.#request = request;
    this.#url = new URL(request.url);
  }

  /** Only the last part of the path counts, so that the app can mount the handler anywhere. */
  async answer(): Promise<object> {
    const { billing } = this.#options;
    switch (`${this.#request.method} ${this.#url.pathname.split("/").at(-1)}`) {
      case "GET plans":
        return this.#catalog();
      case "GET account":
        return billing.getAccount(await this.#user());
      case "GET usage":
        return this.#getUsage(await this.#user());
      case "GET checkout":
        return billing.getCheckout(await this.#user(), this.#id("id"));
      case "POST checkout":
        return this.#openCheckout(await this.#manager());
      case "POST portal":
        return this.#openPortal(await this.#manager());
      case "POST cancel":
        return billing.cancelSubscription(await this.#manager(), this.#id("subscription"));
      case "POST resume":
        return billing.resumeSubscription(await this.#manager(), this.#id("subscription"));
      default:
        throw new Refusal("not_found");
    }
  }

  async #user(): Promise<string> {
    const account = await this.#options.account(this.#request);
    if (!account) throw new Refusal("signed_out");
    return account;
  }

  async #manager(): Promise<string> {
    const [{ canManage }, account] = [this.#options, await this.#user()];
    if (canManage && !(await canManage({ request: this.#request, account }))) throw new Refusal("forbidden");
    return account;
  }

  #parameter(name: string): string | undefined {
    return this.#url.searchParams.get(name) || undefined;
  }

  /** An id from the browser is safe to pass on, because Tallyhook refuses one that belongs to another account. */
  #id(name: string): string {
    const id = this.#parameter(name) ?? "";
    try {
      segment(id);
    } catch {
      throw new Refusal("invalid_request");
    }
    return id;
  }

  #page(path: string = "/"): string {
    return new URL(path, this.#options.origin).href;
  }

  async #catalog(): Promise<Catalog> {
    const { billing, sells = (): boolean => true } = this.#options;
    const { data, free } = await billing.listPlans();
    const isSold = await Promise.all(data.map((plan: Plan) => sells(plan, this.#request)));
    return { data: data.filter((_: Plan, index: number) => isSold[index]), free };
  }

  async #getUsage(account: string): Promise<Usage> {
    const { billing, usageBy = DEFAULT_GROUPINGS } = this.#options;
    const by = usageBy.find((allowed: UsageGrouping) => allowed === (this.#parameter("by") ?? "day"));
    if (!by) throw new Refusal("forbidden");
    const [balance, since, until] = ["balance", "since", "until"].map((name: string) => this.#parameter(name));
    return billing.getUsage(account, { by, balance, since, until });
  }

  async #openCheckout(account: string): Promise<{ url: string }> {
    const { billing, checkout, returnPath, successPath = returnPath } = this.#options;
    const price = this.#id("price");
    const plan = (await this.#catalog()).data.find((listed: Plan) => listed.price === price);
    if (!plan) throw new Refusal("not_on_sale");
    const { url } = await billing.openCheckout(account, {
      success_url: this.#page(successPath),
      cancel_url: this.#page(returnPath),
      // A buyer who comes back from one checkout expects to be able to pick another plan.
      replace: true,
      ...(await checkout?.({ request: this.#request, account, plan })),
      price,
      provider: plan.provider,
    });
    return { url };
  }

  async #openPortal(account: string): Promise<Portal> {
    const { billing, returnPath } = this.#options;
    const subscription = this.#parameter("subscription");
    return billing.openPortal(account, { return_url: this.#page(returnPath), subscription });
  }
}
