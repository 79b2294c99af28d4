// The hooks that act. Their functions never throw, so they can be called straight from a button.
import { useEffect, useMemo, useState } from "react";
import { query } from "../encoding.ts";
import type { BillingError } from "./connection.ts";
import { useStore } from "./provider.tsx";
import type { Store } from "./store.ts";

export interface Action {
  /** A call is under way. Further calls are ignored until it has ended. */
  pending: boolean;
  /** Why the last call failed. */
  error: BillingError | undefined;
}

const IDLE: Action = { pending: false, error: undefined };

/** One hook's calls for one user. A late reply for an earlier user, or for a page that has gone, is dropped. */
interface Caller {
  store: Store;
  isBusy: boolean;
  isMounted: boolean;
}

type Post = (route: string, then: "redirect" | "refresh") => Promise<void>;

function useAction(): [Action, Post] {
  const store = useStore();
  const caller = useMemo((): Caller => ({ store, isBusy: false, isMounted: true }), [store]);
  const [last, setLast] = useState<{ caller: Caller; action: Action }>();

  useEffect(() => {
    caller.isMounted = true;
    return (): void => {
      caller.isMounted = false;
    };
  }, [caller]);

  const post = useMemo((): Post => {
    function report(action: Action): void {
      caller.isBusy = action.pending;
      if (caller.isMounted) setLast({ caller, action });
    }
    return async (route, then): Promise<void> => {
      if (caller.isBusy) return;
      report({ pending: true, error: undefined });
      try {
        const { url } = await caller.store.call<{ url: string }>("POST", route);
        if (then === "refresh") await caller.store.refresh();
        else if (caller.isMounted) location.assign(url);
        // It does not stay pending, because the user may stop the navigation, or come back to this page as it was.
        report(IDLE);
      } catch (error) {
        report({ pending: false, error: error as BillingError });
      }
    };
  }, [caller]);

  return [last?.caller === caller ? last.action : IDLE, post];
}

/** `open` sends the user to pay for a plan's `price`, or to change their subscription to it. */
export function useCheckout(): Action & { open(price: string): Promise<void> } {
  const [action, post] = useAction();
  return { ...action, open: (price) => post(`checkout${query({ price })}`, "redirect") };
}

/** `open` sends the user to the provider's page for cards and invoices. */
export function usePortal(): Action & { open(options?: { subscription?: string }): Promise<void> } {
  const [action, post] = useAction();
  return { ...action, open: ({ subscription } = {}) => post(`portal${query({ subscription })}`, "redirect") };
}

/** `cancel` ends a subscription with its period, and `resume` undoes that and any scheduled change. Both take its id. */
export function useSubscriptionActions(): Action &
  Record<"cancel" | "resume", (subscription: string) => Promise<void>> {
  const [action, post] = useAction();
  return {
    ...action,
    cancel: (subscription) => post(`cancel${query({ subscription })}`, "refresh"),
    resume: (subscription) => post(`resume${query({ subscription })}`, "refresh"),
  };
}
