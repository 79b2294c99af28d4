// tallyhook/react: hooks and components for the app's pages. They talk to tallyhook/handler, and hold no key.
"use client";

export type { Catalog } from "../handler/protocol.ts";
export { type Action, useCheckout, usePortal, useSubscriptionActions } from "./actions.ts";
export { BillingError } from "./connection.ts";
export type { PricingLabels } from "./pricing-labels.ts";
export { PricingTable, type PricingTableProps } from "./pricing-table.tsx";
export { TallyhookProvider, type TallyhookProviderProps } from "./provider.tsx";
export { type Query, useAccount, useCheckoutStatus, usePlans, useUsage } from "./queries.ts";
export { UsageBar, type UsageBarProps, type UsageLabels } from "./usage-bar.tsx";
