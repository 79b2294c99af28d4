// Shouter's one page. It holds no key, and names no account.
import { type ReactNode, StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";
import type { CheckoutStatus, Subscription } from "tallyhook";
import {
  PricingTable,
  TallyhookProvider,
  UsageBar,
  useAccount,
  useCheckoutStatus,
  usePortal,
  useSubscriptionActions,
  useUsage,
} from "tallyhook/react";
import "./page.css";

const OUTCOMES: Partial<Record<CheckoutStatus, string>> = {
  open: "We are waiting for your payment.",
  processing: "Your payment is on its way. A bank debit can take some days.",
  fulfilled: "Thank you. Your purchase is in your account.",
  scheduled: "Your plan changes when its period ends.",
};

const post = (path: string, body: string): Promise<Response> => fetch(path, { method: "POST", body });

function CheckoutOutcome(): ReactNode {
  const { data } = useCheckoutStatus(new URLSearchParams(location.search).get("checkout"));
  return (
    data && (
      <p role="status" className="notice">
        {OUTCOMES[data.status] ?? "That purchase was not completed."}
      </p>
    )
  );
}

function Shout(): ReactNode {
  const { data: usage, refresh } = useUsage();
  const [reply, setReply] = useState("");

  async function shout(form: FormData): Promise<void> {
    setReply(await (await post("/api/shout", String(form.get("text")))).text());
    await refresh();
  }

  return (
    <form action={shout}>
      <label>
        Your text, at a credit a word <input name="text" required />
      </label>
      <button type="submit">Shout</button>
      <output>{reply}</output>
      {usage && <small>Credits used this month: {usage.total}</small>}
    </form>
  );
}

function ManageSubscription({
  subscription: { id, cancel_at, scheduled_change },
}: {
  subscription: Subscription;
}): ReactNode {
  const [portal, actions] = [usePortal(), useSubscriptionActions()];
  const error = portal.error ?? actions.error;
  return (
    <div className="row">
      {cancel_at && <span>It ends on {new Date(cancel_at).toLocaleDateString()}.</span>}
      <button type="button" onClick={() => portal.open()}>
        Cards and invoices
      </button>
      {(cancel_at || scheduled_change) && (
        <button type="button" onClick={() => actions.resume(id)}>
          Keep this plan
        </button>
      )}
      {!cancel_at && (
        <button type="button" onClick={() => actions.cancel(id)}>
          Cancel
        </button>
      )}
      {error && <p role="alert">{error.message}</p>}
    </div>
  );
}

function YourPlan(): ReactNode {
  const { data: account } = useAccount();
  const subscription = account?.subscription;
  return (
    <section>
      <h2>{account ? `You are on the ${account.plan} plan` : "Your plan"}</h2>
      <div className="row">
        <UsageBar />
        <UsageBar balance="posters" />
      </div>
      {subscription && subscription.status !== "ended" && <ManageSubscription subscription={subscription} />}
    </section>
  );
}

function App({ firstUser }: { firstUser: string | null }): ReactNode {
  const [user, setUser] = useState(firstUser);

  /** The form that signs out has no name. */
  async function changeUser(form: FormData): Promise<void> {
    const response = await post("/api/session", String(form.get("name") ?? ""));
    history.replaceState(null, "", "/");
    setUser(await response.json());
  }

  return (
    <TallyhookProvider url="/api/billing" user={user}>
      <header>
        <h1>Shouter</h1>
        <form action={changeUser}>
          {user ?? (
            <label>
              Your name <input id="name" name="name" required />
            </label>
          )}
          <button type="submit">{user ? "Sign out" : "Sign in"}</button>
        </form>
      </header>
      <main>
        {user && (
          <>
            <CheckoutOutcome />
            <Shout />
            <YourPlan />
          </>
        )}
        <h2>Pricing</h2>
        <PricingTable onSignIn={() => document.getElementById("name")?.focus()} />
      </main>
    </TallyhookProvider>
  );
}

const firstUser: string | null = await (await fetch("/api/session")).json();
createRoot(document.getElementById("app") as HTMLElement).render(
  <StrictMode>
    <App firstUser={firstUser} />
  </StrictMode>,
);
