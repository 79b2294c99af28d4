import { createContext, type ReactNode, useContext, useEffect, useInsertionEffect, useMemo, useRef } from "react";
import { callHandler, type Fetch } from "./connection.ts";
import { type Call, Store } from "./store.ts";

const StoreContext = createContext<Store | null>(null);

export interface TallyhookProviderProps {
  /** Where the handler is mounted, such as `/api/billing`. */
  url: string;
  /**
   * Any id that changes when the user or their workspace does, and null while nobody is signed in. A change drops all
   * that was read. It is never sent: the server alone decides whose account is shown.
   */
  user: string | number | null | undefined;
  /** Replaces `fetch`, for example to add a token. Keep the headers of `init`. */
  fetch?: Fetch;
  children?: ReactNode;
}

export function TallyhookProvider({ url, user, fetch, children }: TallyhookProviderProps): ReactNode {
  // An inline function is new at each render, which must not drop what was read. This effect runs before the children's.
  const latestFetch = useRef(fetch);
  useInsertionEffect((): void => {
    latestFetch.current = fetch;
  });

  const store = useMemo((): Store => {
    const base = url.replace(/\/+$/, "");
    const call: Call = (method, route) =>
      callHandler(latestFetch.current ?? globalThis.fetch, method, `${base}/${route}`);
    return new Store(call, user !== null && user !== undefined);
  }, [url, user]);

  // The user may have paid, spent or signed out in another tab.
  useEffect(() => {
    function refreshIfVisible(): void {
      if (document.visibilityState === "visible") void store.refresh();
    }
    document.addEventListener("visibilitychange", refreshIfVisible);
    return (): void => document.removeEventListener("visibilitychange", refreshIfVisible);
  }, [store]);

  return <StoreContext.Provider value={store}>{children}</StoreContext.Provider>;
}

export function useStore(): Store {
  const store = useContext(StoreContext);
  if (!store) throw new Error("Tallyhook's hooks and components need a <TallyhookProvider> above them");
  return store;
}
