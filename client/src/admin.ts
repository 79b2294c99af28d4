// tallyhook/admin: the operator's routes.
import { type Page, Tallyhook } from "./client.ts";
import { headerValue, path, query } from "./encoding.ts";
import type {
  AccountSummary,
  Alert,
  AuditRecord,
  CreditsReport,
  Dossier,
  DuplicateRequest,
  Event,
  EventDetail,
  Export,
  ExportRequest,
  Forecast,
  ForecastRequest,
  Health,
  Imported,
  ImportRequest,
  Linking,
  LinkRequest,
  Match,
  Merge,
  MergeRequest,
  MoveProgress,
  operations,
  Reconciliation,
  ReconciliationRequest,
  Replay,
  ReplayRequest,
  Resolution,
  Restored,
  RestoreRequest,
  RevenueReport,
  RunSummary,
  Setup,
  Shards,
  Started,
  Stats,
} from "./schema.ts";
import { type Address, type Retrying, Transport } from "./transport.ts";

export type AdminOptions = Address & Retrying & { adminKey: string };

export type AccountDetail = Dossier;

type Query<Name extends keyof operations> = NonNullable<operations[Name]["parameters"]["query"]>;

/** A route's query, without `format` because the client reads only JSON. Null counts as left out, as `next` may be. */
export type Filters<Name extends keyof operations> = {
  [Field in Exclude<keyof Query<Name>, "format">]?: Query<Name>[Field] | null;
};

/** The operator's routes, and the app's too, since the admin key opens both. Its writes go into the audit log. */
export class TallyhookAdmin extends Tallyhook {
  readonly #transport: Transport;

  constructor({ adminKey, ...rest }: AdminOptions) {
    const options = { ...rest, apiKey: headerValue("`adminKey`", adminKey?.trim()) };
    super(options);
    this.#transport = new Transport(options);
  }

  /** Finds a whole account id, e-mail address or provider's id. */
  async search(text: string): Promise<Page<Match>> {
    return this.#get("/search", { q: text });
  }

  /** In the order of their ids. Deleted accounts are left out. */
  async listAccounts(filters: Filters<"listAccounts"> = {}): Promise<Page<AccountSummary>> {
    return this.#get("/accounts", filters);
  }

  /** The account with its customers, checkouts, payments and subscriptions, and where its newest purchase stopped. */
  async getAccountDetail(account: string): Promise<AccountDetail> {
    return this.#get(path`/accounts/${account}`);
  }

  /** Shows the plan and balances that giving or ending a pass would result in. It changes nothing. */
  async forecastAccount(account: string, request: ForecastRequest): Promise<Forecast> {
    return this.#post(path`/accounts/${account}/forecast`, request);
  }

  /** Gives a preview. With its `token` as `confirm`, it merges the account into another. Repeat that until `done`. */
  async mergeAccount(account: string, request: MergeRequest): Promise<Merge> {
    return this.#post(path`/accounts/${account}/merge`, request);
  }

  /** Gives a preview. With its `token` as `confirm`, it cancels and refunds all but `keep`. Repeat that until `done`. */
  async resolveDuplicate(account: string, request: DuplicateRequest): Promise<Resolution> {
    return this.#post(path`/accounts/${account}/duplicates`, request);
  }

  /** Brings an account's balances over from another system. Safe to repeat with the same figures. */
  async importAccount(request: ImportRequest): Promise<Imported> {
    return this.#post("/imports", request);
  }

  /** Gives a provider's customer to an account, and applies its unmatched events. */
  async link(request: LinkRequest): Promise<Linking> {
    return this.#post("/links", request);
  }

  async listEvents(filters: Filters<"listEvents"> = {}): Promise<Page<Event>> {
    return this.#get("/events", filters);
  }

  /** An event with its payload and its attempts. */
  async getEvent(provider: string, event: string): Promise<EventDetail> {
    return this.#get(path`/events/${provider}/${event}`);
  }

  /**
   * Gives a preview. With its `token` as `confirm`, it runs the events again. That call is not retried: a replay
   * changes what its filters match, so a retry could report `selection_changed` for a replay that has happened.
   */
  async replay(request: ReplayRequest = {}): Promise<Replay> {
    return this.#post("/replays", request, { once: Boolean(request.confirm) });
  }

  /** Starts a comparison with the providers. It is not retried, because each call starts another run. */
  async startReconciliation(request: ReconciliationRequest = {}): Promise<Started> {
    return this.#post("/reconciliations", request, { once: true });
  }

  async listReconciliations(page: Filters<"listReconciliations"> = {}): Promise<Page<RunSummary>> {
    return this.#get("/reconciliations", page);
  }

  /** A run with its findings. */
  async getReconciliation(run: string): Promise<Reconciliation> {
    return this.#get(path`/reconciliations/${run}`);
  }

  async listAlerts(filters: Filters<"listAlerts"> = {}): Promise<Page<Alert>> {
    return this.#get("/alerts", filters);
  }

  /** Hides an alert until it has a new cause. */
  async dismissAlert(alert: string): Promise<void> {
    await this.#post(path`/alerts/${alert}/dismiss`);
  }

  /** The writes that were made with an admin key. */
  async listAudit(filters: Filters<"listAudit"> = {}): Promise<Page<AuditRecord>> {
    return this.#get("/audit", filters);
  }

  /** `month` is in UTC, such as `2027-03`. Default: this month. */
  async getCreditsReport(filters: Filters<"getCreditsReport"> = {}): Promise<CreditsReport> {
    return this.#get("/reports/credits", filters);
  }

  /** The monthly recurring revenue, by plan and currency. */
  async getRevenueReport(): Promise<RevenueReport> {
    return this.#get("/reports/revenue");
  }

  /** Counts events by day and outcome. */
  async getStats(filters: Filters<"getStats"> = {}): Promise<Stats> {
    return this.#get("/stats", filters);
  }

  /** It includes the set-up check, which makes about 20 calls to each provider, so do not poll it. */
  async getHealth(): Promise<Health> {
    return this.#get("/health");
  }

  /** Checks the keys and their permissions, the webhook endpoints and the products' metadata. */
  async checkSetup(): Promise<Setup> {
    return this.#get("/setup");
  }

  /** How each shard is, and how far the move to them has got. */
  async getShards(): Promise<Shards> {
    return this.#get("/shards");
  }

  /** Moves accounts from D1 to their shards for a few seconds. Repeat it until `done`. */
  async moveToShards(): Promise<MoveProgress> {
    return this.#post("/shards/move");
  }

  /** Gives the shards' next rows. Pass `next_cursor` as `cursor` within 20 seconds, until it is null. */
  async exportShards(request: ExportRequest = {}): Promise<Export> {
    return this.#post("/shards/export", request);
  }

  /** Takes one step of a restore. `tallyhook shards restore` takes them all, in their order. */
  async restoreShard(request: RestoreRequest): Promise<Restored> {
    return this.#post("/shards/restore", request);
  }

  async #get<T>(route: string, filters: object = {}): Promise<T> {
    return (await this.#transport.send<T>({ method: "GET", path: `/v1/admin${route}${query(filters)}` })).body;
  }

  async #post<T>(route: string, body?: object, { once = false }: { once?: boolean } = {}): Promise<T> {
    return (await this.#transport.send<T>({ method: "POST", path: `/v1/admin${route}`, body, once })).body;
  }
}
