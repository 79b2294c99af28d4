// The Worker's routes, as the console uses them.
import { type Query, withQuery } from "../routes.ts";
import type * as T from "../types.ts";
import { call, path, patiently } from "./http.ts";
import { type IdempotentWrite, idempotentWrite } from "./idempotent.ts";
import { wholeCsv } from "./paging.ts";

const LARGEST_PAGE = "200";

const ACCOUNTS = "/v1/admin/accounts";
const AUDIT = "/v1/admin/audit";
const CREDITS = "/v1/admin/reports/credits";
const REVENUE = "/v1/admin/reports/revenue";
const usagePath = (id: string): string => path`/v1/accounts/${id}/usage`;

function report<Body>(route: string, query: Query = {}): Promise<Body> {
  return patiently(() => call(withQuery(route, query)));
}

function page<Body>(route: string, query: Query): Promise<Body> {
  return call(withQuery(route, { limit: LARGEST_PAGE, ...query }));
}

export const api = {
  tryKey: (key: string): Promise<unknown> =>
    call("/v1/admin/reconciliations?limit=1", undefined, { authorization: `Bearer ${key}` }),
  health: (): Promise<T.Health> => call("/v1/admin/health"),
  stats: (days: number): Promise<T.Stats> => report("/v1/admin/stats", { days: String(days) }),
  plans: (): Promise<T.Plans> => call("/v1/plans?fresh=true"),
  search: (q: string): Promise<T.ListMatch> => call(withQuery("/v1/admin/search", { q })),

  alerts: (query: Query): Promise<T.ListAlert> => page("/v1/admin/alerts", query),
  dismiss: ({ id }: T.Alert): Promise<unknown> => call(path`/v1/admin/alerts/${id}/dismiss`, {}),

  events: (query: Query): Promise<T.ListEvent> => page("/v1/admin/events", query),
  event: (provider: string, id: string): Promise<T.EventDetail> => call(path`/v1/admin/events/${provider}/${id}`),
  replay: (filters: Query, confirm?: string): Promise<T.Replay> => call("/v1/admin/replays", { ...filters, confirm }),
  link: (link: T.LinkRequest): Promise<T.Linking> => call("/v1/admin/links", link),

  account: (id: string): Promise<T.AccountDetail> => call(path`/v1/admin/accounts/${id}`),
  ledger: (id: string, balance: string, cursor?: string): Promise<T.ListEntry> =>
    page(path`/v1/accounts/${id}/ledger`, { balance, cursor }),
  caps: (id: string, cursor?: string): Promise<T.ListCap> => page(path`/v1/accounts/${id}/caps`, { cursor }),
  grants: (id: string, cursor?: string): Promise<T.ListGrant> => page(path`/v1/accounts/${id}/grants`, { cursor }),

  grant: (id: string, grant: T.GrantRequest): IdempotentWrite =>
    idempotentWrite(path`/v1/accounts/${id}/grants`, grant),
  revoke: (id: string, entry: string, revocation: { amount?: number; reason?: string }): IdempotentWrite =>
    idempotentWrite(path`/v1/accounts/${id}/grants/${entry}/revoke`, revocation),
  givePass: (id: string, gift: T.PassRequest): IdempotentWrite =>
    idempotentWrite(path`/v1/accounts/${id}/passes`, gift),
  endPass: (id: string, pass: string): Promise<T.PassReply> => call(path`/v1/accounts/${id}/passes/${pass}/end`, {}),
  forecast: (id: string, change: T.ForecastRequest): Promise<T.Forecast> =>
    call(path`/v1/admin/accounts/${id}/forecast`, change),
  cancel: (id: string, subscription: string): Promise<T.Account> =>
    call(path`/v1/accounts/${id}/subscriptions/${subscription}/cancel`, {}),
  resume: (id: string, subscription: string): Promise<T.Account> =>
    call(path`/v1/accounts/${id}/subscriptions/${subscription}/resume`, {}),
  merge: (id: string, into: string, confirm?: string): Promise<T.Merge> =>
    call(path`/v1/admin/accounts/${id}/merge`, { into, confirm }),
  resolveDuplicate: (id: string, keep: string, confirm?: string): Promise<T.Resolution> =>
    call(path`/v1/admin/accounts/${id}/duplicates`, { keep, confirm }),

  reconciliations: (query: Query): Promise<T.ListRunSummary> => page("/v1/admin/reconciliations", query),
  reconciliation: (id: string): Promise<T.Reconciliation> => call(path`/v1/admin/reconciliations/${id}`),
  reconcile: (repair: boolean, account?: string | null): Promise<T.Started> =>
    call("/v1/admin/reconciliations", { repair, account_id: account ?? undefined }),

  accounts: (query: Query): Promise<T.List<T.AccountSummary>> => report(ACCOUNTS, query),
  audit: (query: Query): Promise<T.List<T.AuditRecord>> => report(AUDIT, query),
  usage: (id: string, query: Query): Promise<T.Usage> => report(usagePath(id), query),
  credits: (month?: string): Promise<T.CreditsReport> => report(CREDITS, { month }),
  revenue: (): Promise<T.RevenueReport> => report(REVENUE),

  csv: {
    accounts: (query: Query): Promise<string> => wholeCsv(ACCOUNTS, query),
    audit: (query: Query): Promise<string> => wholeCsv(AUDIT, query),
    usage: (id: string, query: Query): Promise<string> => wholeCsv(usagePath(id), query),
    credits: (month: string): Promise<string> => wholeCsv(CREDITS, { month }),
    revenue: (): Promise<string> => wholeCsv(REVENUE, {}),
  },
};
