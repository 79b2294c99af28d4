export {
  type EntryFilters,
  type Keyed,
  type Page,
  type Paging,
  type Replayable,
  type SpendOf,
  Tallyhook,
  type UsageFilters,
  type Work,
  type Worked,
} from "./client.ts";
export {
  CapReachedError,
  CaptureError,
  type Code,
  InsufficientCreditsError,
  NotificationError,
  TallyhookError,
} from "./errors.ts";
export { formatMoney } from "./money.ts";
export { isNotification, type Notifications, verifyNotification } from "./notifications.ts";
export type * from "./schema.ts";
export type { Binding, Options } from "./transport.ts";
