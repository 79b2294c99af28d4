import { type ReactNode, useId } from "react";
import { formatMoney } from "../money.ts";
import type { Plan } from "../schema.ts";
import { useCheckout } from "./actions.ts";
import { type Offer, offersOf } from "./offers.ts";
import { PRICING_LABELS, type PricingLabels } from "./pricing-labels.ts";
import { useStore } from "./provider.tsx";
import { useAccount, usePlans } from "./queries.ts";

export interface PricingTableProps {
  /** Which plans this table shows, such as the monthly ones. To keep a plan from being sold, use the handler's `sells`. */
  filter?(plan: Plan): boolean;
  /** Default: true, if there is a free plan. */
  showFree?: boolean;
  /** Shown where a plan has it. It must be the `currency` that the handler's `checkout` sets. */
  currency?: string;
  /** For numbers and money. Default: the browser's. */
  locale?: string;
  /** Called in place of a checkout when a visitor who is not signed in chooses a plan. */
  onSignIn?(plan: Plan): void;
  /** Of the plans' names. Default: 3. */
  headingLevel?: 2 | 3 | 4 | 5 | 6;
  labels?: Partial<PricingLabels>;
  className?: string;
}

/** What all the cards of a table share. */
interface Presentation {
  Heading: `h${2 | 3 | 4 | 5 | 6}`;
  labels: PricingLabels;
  locale: string | undefined;
}

function Benefits({ lines }: { lines: string[] }): ReactNode {
  return (
    <ul data-part="benefits">
      {[...new Set(lines)].map((line: string) => (
        <li key={line}>{line}</li>
      ))}
    </ul>
  );
}

function OfferCard(props: Presentation & { offer: Offer; isBusy: boolean; onChoose(plan: Plan): void }): ReactNode {
  const { Heading, labels, locale, offer, isBusy, onChoose } = props;
  const { plan, state, amount, currency } = offer;
  const id = useId();
  const isDisabled = isBusy || state !== "available";
  return (
    <li data-part="plan" data-plan={plan.plan} data-state={state}>
      <Heading id={`${id}name`}>{plan.name}</Heading>
      <p id={`${id}price`} data-part="price">
        <strong>{amount !== null && currency ? formatMoney(amount, currency, locale) : labels.noAmount}</strong>{" "}
        {labels.period(plan)}
      </p>
      {plan.description && <p data-part="description">{plan.description}</p>}
      <Benefits lines={labels.benefits(plan, locale)} />
      {/* A screen reader hears which plan each button is for. With `disabled`, a pressed button would lose the focus. */}
      <button
        type="button"
        id={id}
        aria-labelledby={`${id} ${id}name ${id}price`}
        aria-disabled={isDisabled}
        onClick={isDisabled ? undefined : (): void => onChoose(plan)}
      >
        {labels[state]}
      </button>
    </li>
  );
}

/** The plans, each with a button that opens its checkout. It has no styles: select its parts by `data-part`. */
export function PricingTable(props: PricingTableProps): ReactNode {
  const { filter = (): boolean => true, showFree = true, currency, locale, onSignIn, headingLevel = 3 } = props;
  const presentation: Presentation = {
    Heading: `h${headingLevel}`,
    labels: { ...PRICING_LABELS, ...props.labels },
    locale,
  };
  const { Heading, labels } = presentation;
  const { isSignedIn } = useStore();
  const [plans, account, checkout] = [usePlans(), useAccount(), useCheckout()];

  const isSignedOut = !isSignedIn || account.error?.code === "signed_out";
  // The prices and buttons depend on the account, so none is shown before it is known.
  const isLoading = plans.loading || account.loading;
  const catalog = account.data || isSignedOut ? plans.data : undefined;
  const loadError = catalog || isLoading ? undefined : (plans.error ?? account.error);
  const error = loadError ?? checkout.error;

  function choose(plan: Plan): void {
    if (isSignedOut && onSignIn) onSignIn(plan);
    else void checkout.open(plan.price);
  }

  return (
    <div className={props.className} data-tallyhook="pricing-table" aria-busy={isLoading || checkout.pending}>
      {isLoading && <p role="status">{labels.loading}</p>}
      {error && <p role="alert">{error.message}</p>}
      {loadError && (
        <button type="button" onClick={plans.refresh}>
          {labels.retry}
        </button>
      )}
      {catalog && (
        <ul data-part="plans">
          {showFree && catalog.free && (
            <li
              data-part="plan"
              data-plan={catalog.free.plan}
              data-state={account.data?.plan === catalog.free.plan ? "current" : undefined}
            >
              <Heading>{labels.free}</Heading>
              <Benefits lines={labels.benefits(catalog.free, locale)} />
            </li>
          )}
          {offersOf(catalog.data.filter(filter), account.data, currency).map((offer: Offer) => (
            <OfferCard
              key={offer.plan.price}
              {...presentation}
              offer={offer}
              isBusy={checkout.pending}
              onChoose={choose}
            />
          ))}
        </ul>
      )}
    </div>
  );
}
