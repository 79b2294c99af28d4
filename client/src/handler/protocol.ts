// What the handler and the pages agree on. Pages load this file, so it imports no code.
import type { Plans } from "../schema.ts";

/** Another site cannot send a header of its own without the app's consent through CORS. A form or a link never can. */
export const PAGE_HEADER = "x-tallyhook-page";

/** What is on sale. The API's `problems` and `warnings` are left out, because they name products that are not. */
export type Catalog = Pick<Plans, "data" | "free">;

/** The body of every reply that is not a 200. `detail` is written for the app's user. */
export interface RefusalBody {
  code: string;
  detail: string;
}

export type UsageGrouping = "day" | "reason" | "spender";
