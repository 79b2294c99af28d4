// The hooks that read.
import { useCallback, useEffect, useSyncExternalStore } from "react";
import type { UsageFilters } from "../client.ts";
import { day, query } from "../encoding.ts";
import type { Catalog } from "../handler/protocol.ts";
import type { Account, Checkout, Usage } from "../schema.ts";
import { useStore } from "./provider.tsx";
import { LOADING, type Snapshot } from "./store.ts";

export interface Query<T> extends Snapshot<T> {
  /** Reads again all that the page shows. Call it after your server has spent credits. */
  refresh(): Promise<void>;
}

const NOTHING: Snapshot<never> = { data: undefined, error: undefined, loading: false };
const POLL_MILLISECONDS = 2000;
/** The errors that asking again may get past. */
const TEMPORARY: string[] = ["unavailable", "unreachable", "unexpected_reply"];

/** Without a route, nothing is read. Nor is anything read on a server, where users would share it. */
function useQuery<T>(route: string | null): Query<T> {
  const store = useStore();
  const subscribe = useCallback(
    (listener: () => void) => (route ? store.subscribe(route, listener) : (): void => {}),
    [store, route],
  );
  const snapshot = useSyncExternalStore(
    subscribe,
    (): Snapshot<T> => (route ? store.snapshot(route) : NOTHING),
    (): Snapshot<T> => (route ? LOADING : NOTHING),
  );
  return { ...snapshot, refresh: store.refresh };
}

function useUserQuery<T>(route: string | null): Query<T> {
  return useQuery(useStore().isSignedIn ? route : null);
}

/** What is on sale, and the free plan. It needs no sign-in. */
export function usePlans(): Query<Catalog> {
  return useQuery("plans");
}

/** The user's plan, features, limits and credits. Use it to show things, and check again on your server. */
export function useAccount(): Query<Account> {
  return useUserQuery("account");
}

/** What the user has spent. Default: this month's `credits`, by day. */
export function useUsage({ balance, by, since, until }: UsageFilters = {}): Query<Usage> {
  return useUserQuery(`usage${query({ balance, by, since: day(since), until: day(until) })}`);
}

/** For the success page, with the `checkout` of its URL. It asks again while the checkout is `open`. */
export function useCheckoutStatus(id: string | null | undefined): Query<Checkout> {
  const store = useStore();
  const route = id ? `checkout${query({ id })}` : null;
  const checkout = useUserQuery<Checkout>(route);
  const { data, error } = checkout;
  const status = data?.status;

  // Each reply is a new `data` or `error`, and so sets the timer again.
  useEffect(() => {
    const isWaiting = error ? TEMPORARY.includes(error.code) : data?.status === "open";
    if (!route || !isWaiting) return;
    const timer = setTimeout(() => store.reload(route), POLL_MILLISECONDS);
    return (): void => clearTimeout(timer);
  }, [store, route, data, error]);

  // Reading the checkout may be what applied the purchase, so the account is read after it.
  useEffect((): void => {
    if (status && status !== "open") void store.reload("account");
  }, [store, status]);

  return checkout;
}
