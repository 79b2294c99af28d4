// Made from docs/openapi.json by `npm run openapi`. Do not edit.

export interface paths {
    "/health": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Check that the database answers */
        get: operations["health"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/accounts/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Read an account
         * @description One that has never been seen is on the free plan.
         */
        get: operations["getAccount"];
        put?: never;
        post?: never;
        /**
         * Delete an account
         * @description Erases what is personal and keeps the amounts. It cannot be undone, and is refused while a subscription is live.
         */
        delete: operations["deleteAccount"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/accounts/{id}/caps": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List an account's caps
         * @description By spender, and then by balance.
         */
        get: operations["listCaps"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/accounts/{id}/caps/{spender}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /**
         * Set a cap
         * @description The spender `*` caps the whole account. A new `amount` keeps the count, and a new `per` starts it again.
         */
        put: operations["setCap"];
        post?: never;
        /**
         * Remove a cap
         * @description Safe to repeat.
         */
        delete: operations["deleteCap"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/accounts/{id}/checkouts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Open a checkout
         * @description Safe to repeat. An account that has a subscription is sent to change it or fix its payment, never to buy another.
         */
        post: operations["openCheckout"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/accounts/{id}/checkouts/{checkout}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Read a checkout
         * @description For the success page. If no event has come yet it asks the provider, so `fulfilled` means that the account shows the purchase.
         */
        get: operations["getCheckout"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/accounts/{id}/grants": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the bonuses and purchased credits that have something left */
        get: operations["listGrants"];
        put?: never;
        /** Grant credits */
        post: operations["grant"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/accounts/{id}/grants/{entry}/revoke": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Revoke a grant
         * @description Takes back what is left of a grant that the app, an operator or an import made. `entry` is null if nothing was left.
         */
        post: operations["revokeGrant"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/accounts/{id}/holds": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Hold credits */
        post: operations["hold"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/accounts/{id}/holds/{hold}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read a hold */
        get: operations["getHold"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/accounts/{id}/holds/{hold}/capture": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Capture a hold
         * @description Spends the real cost and returns the rest. Above the hold, or after it has expired, it takes what the account has
         *     and reports the `shortfall`.
         */
        post: operations["captureHold"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/accounts/{id}/holds/{hold}/release": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Release a hold */
        post: operations["releaseHold"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/accounts/{id}/ledger": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List an account's ledger
         * @description A filtered page of archived entries can be short or empty. The ledger ends only where `next` is null.
         */
        get: operations["listEntries"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/accounts/{id}/passes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Give a plan without a payment
         * @description A complimentary plan, a custom contract or a trial with no card.
         */
        post: operations["givePass"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/accounts/{id}/passes/{pass}/end": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * End a pass now
         * @description Safe to repeat. It gives no money back.
         */
        post: operations["endPass"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/accounts/{id}/portal": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Open the provider's portal */
        post: operations["openPortal"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/accounts/{id}/recharges/{balance}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read a recharge */
        get: operations["getRecharge"];
        /**
         * Set a recharge
         * @description From now on, a spend that leaves the balance under `below` buys the pack with the customer's saved card. This request
         *     itself charges nothing. It also ends a suspension. Stripe only.
         */
        put: operations["setRecharge"];
        post?: never;
        /**
         * Turn a recharge off
         * @description Safe to repeat. A payment that has been asked for already still grants its pack.
         */
        delete: operations["deleteRecharge"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/accounts/{id}/spends": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Spend credits
         * @description All or nothing: the daily allowance first, then other allowances, then bonuses, then packs.
         */
        post: operations["spend"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/accounts/{id}/spends/{entry}/refund": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Refund a spend
         * @description The credits return to the grants that they came from. The entry of a captured hold can be refunded too.
         */
        post: operations["refundSpend"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/accounts/{id}/subscriptions/{subscription}/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Cancel a subscription at the end of its period
         * @description Safe to repeat. It works while a change is scheduled too. A subscription with no running period ends at once.
         */
        post: operations["cancelSubscription"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/accounts/{id}/subscriptions/{subscription}/resume": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Undo a cancellation and any scheduled change
         * @description Safe to repeat. The subscription then renews as it is.
         */
        post: operations["resumeSubscription"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/accounts/{id}/usage": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Sum up what an account has used
         * @description Use is spends and captures less their refunds, with the uncovered part.
         */
        get: operations["getUsage"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/accounts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List accounts
         * @description By id. Deleted accounts are left out.
         */
        get: operations["listAccounts"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/accounts/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read an account's customers, checkouts, payments and subscriptions */
        get: operations["getDossier"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/accounts/{id}/duplicates": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Resolve a duplicate subscription
         * @description Previews, or with `confirm` refunds and cancels, the account's other subscriptions. Safe to repeat.
         */
        post: operations["resolveDuplicate"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/accounts/{id}/forecast": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Preview giving or ending a pass
         * @description Shows the plan and the balances that would result, before any daily allowance is filled. It changes nothing.
         */
        post: operations["forecastAccount"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/accounts/{id}/merge": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Merge an account into another
         * @description Previews, or with `confirm` moves, its customers, subscriptions, passes, credits and debt. Repeat until `done`.
         */
        post: operations["mergeAccount"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/alerts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List open alerts */
        get: operations["listAlerts"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/alerts/{alert}/dismiss": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Dismiss an alert
         * @description It stays hidden until it has a new cause, or its cause has gone and come back.
         */
        post: operations["dismissAlert"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/audit": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List the writes that were made with an admin key
         * @description Previews, refusals and repeats are left out.
         */
        get: operations["listAudit"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List events */
        get: operations["listEvents"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/events/{provider}/{event}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read an event, with its payload and its attempts */
        get: operations["getEvent"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/health": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Find out whether all is well
         * @description Runs the set-up check, which makes about 20 calls to each provider, so it is not for polling.
         */
        get: operations["getHealth"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/imports": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Import an account's balances
         * @description Safe to repeat with the same figures.
         */
        post: operations["importAccount"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/links": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Link a customer to an account
         * @description Applies the customer's unmatched events, and moves its live subscriptions.
         */
        post: operations["link"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/reconciliations": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List reconciliations */
        get: operations["listReconciliations"];
        put?: never;
        /** Start a reconciliation */
        post: operations["startReconciliation"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/reconciliations/{run}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read a reconciliation and its findings */
        get: operations["getReconciliation"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/replays": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Replay events
         * @description Lists what the filters match. With `confirm` it runs them again, unless the set has changed.
         */
        post: operations["replay"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/reports/credits": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Report a month's credits */
        get: operations["getCreditsReport"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/reports/revenue": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Report the monthly recurring revenue */
        get: operations["getRevenueReport"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/search": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Search */
        get: operations["search"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/setup": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Check the set-up */
        get: operations["checkSetup"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/shards": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read the state of the shards */
        get: operations["getShards"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/shards/export": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Export the shards
         * @description Gives their rows a few pages at a time. The shard that is being read refuses its accounts meanwhile.
         */
        post: operations["exportShards"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/shards/move": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Move accounts from D1 to their shards
         * @description Works for a few seconds. Repeat until `done`.
         */
        post: operations["moveToShards"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/shards/restore": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Take one step in restoring a shard
         * @description The steps are `check` for each page of an export, `clear`, `write` for each page, and `open`.
         */
        post: operations["restoreShard"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/stats": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Count events by day and outcome */
        get: operations["getStats"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/plans": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List what is on sale
         * @description Cached for up to ten minutes.
         */
        get: operations["listPlans"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/spends": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Make many spends at once
         * @description Each stands alone, and one account's are applied in order. A spend that gets 503 may be sent again with its key.
         */
        post: operations["spendMany"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/webhooks/polar": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Receive a Polar event
         * @description Answers 200 once the event is stored, whether it is applied, a duplicate, ignored or left for a retry.
         */
        post: operations["receivePolarEvent"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/webhooks/stripe": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Receive a Stripe event
         * @description Answers 200 once the event is stored, whether it is applied, a duplicate, ignored or left for a retry.
         */
        post: operations["receiveStripeEvent"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export interface webhooks {
    "account.updated": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Sent to NOTIFY_URL, signed by Standard Webhooks */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": components["schemas"]["Notification"];
                };
            };
            responses: {
                /** @description Any 2xx counts as delivered. */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content?: never;
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "balance.low": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Sent to NOTIFY_URL, signed by Standard Webhooks */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": components["schemas"]["BalanceLow"];
                };
            };
            responses: {
                /** @description Any 2xx counts as delivered. */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content?: never;
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "recharge.failed": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Sent to NOTIFY_URL, signed by Standard Webhooks */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": components["schemas"]["RechargeFailed"];
                };
            };
            responses: {
                /** @description Any 2xx counts as delivered. */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content?: never;
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export interface components {
    schemas: {
        Account: {
            /** @description `credits`, and each other balance that the plan names or that has something available, held or owed. */
            balances: {
                [key: string]: components["schemas"]["Credits"];
            };
            /** @description The default balance. */
            credits: components["schemas"]["Credits"];
            features: string[];
            id: string;
            limits: {
                [key: string]: number;
            };
            next_grant_at: null | components["schemas"]["Timestamp"];
            other_subscriptions: components["schemas"]["Subscription"][];
            /** @description Those that have not ended, even if they have yet to start. */
            passes: components["schemas"]["Pass"][];
            plan: string;
            subscription: null | components["schemas"]["Subscription"];
        };
        AccountSpend: {
            account_id: components["schemas"]["Id"];
            amount: components["schemas"]["Amount"];
            balance?: null | components["schemas"]["BalanceName"];
            /** @description The same key as in the `Idempotency-Key` header of a single spend. */
            idempotency_key: components["schemas"]["Id"];
            metadata?: null | components["schemas"]["Metadata"];
            reason?: null | components["schemas"]["Text"];
            spenders?: null | components["schemas"]["Spenders"];
        };
        /** @description All but `id`, `plan` and `email` are of the account's subscription, and are null if it has none. */
        AccountSummary: {
            cancel_at: null | components["schemas"]["Timestamp"];
            email: string | null;
            grace_until: null | components["schemas"]["Timestamp"];
            id: string;
            paid_through: null | components["schemas"]["Timestamp"];
            plan: string;
            provider: string | null;
            status: null | components["schemas"]["SubscriptionStatus"];
            subscription: string | null;
        };
        AccountUpdate: {
            account: components["schemas"]["Account"];
            /**
             * Format: int64
             * @description Rises with each change of the account. Drop a notification whose revision is not above the last one seen.
             */
            revision: number;
        };
        /** @description The reply of a request that has nothing to tell. */
        Acknowledged: {
            ok: boolean;
        };
        Alert: {
            account_id: string | null;
            dismissed: boolean;
            events: null | components["schemas"]["EventSelection"];
            first_seen: components["schemas"]["Timestamp"];
            id: string;
            kind: components["schemas"]["AlertKind"];
            last_seen: components["schemas"]["Timestamp"];
            message: string;
        };
        /** @enum {string} */
        AlertKind: "duplicate_subscription" | "unknown_status" | "payment_after_end" | "reversed_with_access" | "foreign_product" | "abandoned_checkout_paid" | "payment_for_deleted_account" | "broken_account" | "database_restored" | "events_backlog" | "events_failing" | "dead_event" | "unmatched_payment" | "bad_signatures" | "endpoint_disabled" | "catch_up_failing" | "api_version_retiring" | "cron_stopped" | "database_size" | "reconciliation" | "notifications_failing" | "internal_error" | "unpaid_access" | "early_downgrade" | "two_accounts_named" | "unreadable_product" | "payment_gave_nothing" | "overage_unpaid" | "charge_stuck" | "webhooks_missing" | "archive_failing" | "shard_down";
        /**
         * Format: int64
         * @description A whole number of credits.
         */
        Amount: number;
        AmountRequest: {
            amount?: null | components["schemas"]["Amount"];
        };
        /** @description A write that was made with an admin key. */
        AuditRecord: {
            account_id: string | null;
            /** @description The name that the key begins with. */
            actor: string | null;
            created_at: components["schemas"]["Timestamp"];
            id: string;
            method: string;
            path: string;
            /**
             * Format: int32
             * @description That of the reply. Null if the request did not get as far as one, and may or may not have written.
             */
            status: number | null;
        };
        /** @description A spend, a hold or a capture has taken a balance down to its plan's `low_at`. */
        BalanceLow: {
            data: components["schemas"]["BalanceLowData"];
            timestamp: components["schemas"]["Timestamp"];
            /** @description `balance.low`. */
            type: string;
        };
        BalanceLowData: {
            /** @description As it is when the notification is sent. */
            account: components["schemas"]["Account"];
            balance: string;
            /**
             * Format: int64
             * @description In credits.
             */
            threshold: number;
        };
        /** @description The name of a balance: a letter and then up to 23 letters, digits or `_`. */
        BalanceName: string;
        Booked: {
            credits: components["schemas"]["Credits"];
            entry: null | components["schemas"]["Entry"];
        };
        /** @enum {string} */
        Bucket: "bonus" | "purchased";
        Cancellation: {
            id: string;
            paid_through: null | components["schemas"]["Timestamp"];
            /** @description Those that paid for time which the kept subscription paid for too, or which is still to come. */
            payments: components["schemas"]["Refund"][];
            plan: string;
            provider: string;
            refunded_from: null | components["schemas"]["Timestamp"];
            refunded_until: null | components["schemas"]["Timestamp"];
        };
        Cap: {
            /** Format: int64 */
            amount: number;
            balance: string;
            per: components["schemas"]["CapPeriod"];
            resets_at: components["schemas"]["Timestamp"];
            spender: string;
            /**
             * Format: int64
             * @description In the period that is running. A capture can take it past `amount`.
             */
            used: number;
        };
        /**
         * @description In UTC. A week starts on Monday.
         * @enum {string}
         */
        CapPeriod: "day" | "week" | "month";
        CapRequest: {
            amount: components["schemas"]["Amount"];
            balance?: null | components["schemas"]["BalanceName"];
            per: components["schemas"]["CapPeriod"];
        };
        Charge: {
            balance: string;
            created_at: components["schemas"]["Timestamp"];
            /** @description What kept the latest try from getting further. */
            error: string | null;
            failure: null | components["schemas"]["ChargeFailure"];
            id: string;
            /** @description Stripe's id of its invoice. */
            invoice: string | null;
            kind: components["schemas"]["ChargeKind"];
            paid_at: null | components["schemas"]["Timestamp"];
            price: string;
            /** Format: int64 */
            quantity: number;
            status: components["schemas"]["ChargeStatus"];
        };
        /**
         * @description Why a charge could not be collected.
         * @enum {string}
         */
        ChargeFailure: "declined" | "authentication_required" | "no_payment_method" | "no_customer" | "price_unavailable";
        /** @enum {string} */
        ChargeKind: "recharge" | "overage";
        /** @enum {string} */
        ChargeStatus: "pending" | "past_due" | "paid" | "failed" | "canceled";
        Check: {
            detail: string;
            name: string;
            status: components["schemas"]["CheckStatus"];
        };
        /** @enum {string} */
        CheckStatus: "ok" | "warning" | "failed";
        Checkout: {
            /**
             * Format: int64
             * @description In minor units.
             */
            amount: number | null;
            currency: string | null;
            id: string;
            price: string | null;
            status: components["schemas"]["CheckoutStatus"];
        };
        /** @enum {string} */
        CheckoutKind: "checkout" | "plan_change" | "portal" | "invoice";
        CheckoutRequest: {
            allow_promotion_codes?: boolean | null;
            /** @description Lets a price with `unlisted=true` be sold. */
            allow_unlisted?: boolean | null;
            /** @description Turns Stripe Tax on. Polar always works out the tax. */
            automatic_tax?: boolean | null;
            cancel_url?: null | components["schemas"]["Url"];
            currency?: null | components["schemas"]["Text"];
            customer_ip_address?: null | components["schemas"]["Text"];
            email?: null | components["schemas"]["Text"];
            /** @description A Stripe price or a Polar product. */
            price: components["schemas"]["Id"];
            provider?: null | components["schemas"]["Text"];
            /** Format: int64 */
            quantity?: number | null;
            /** @description End an open checkout for another price. */
            replace?: boolean | null;
            /** @description Stripe saves the card that pays for a pack, so that a recharge can use it. A subscription always saves its card. */
            save_card?: boolean | null;
            /** @description The buyer returns here with `checkout=<id>` added. */
            success_url: components["schemas"]["Url"];
            /**
             * Format: int64
             * @description Dropped for an account that has had a trial.
             */
            trial_days?: number | null;
            /** @description Stripe starts the trial with no card, and cancels at its end unless one has been added. Polar always asks for one. */
            trial_without_card?: boolean | null;
        };
        /** @enum {string} */
        CheckoutStatus: "open" | "processing" | "fulfilled" | "failed" | "expired" | "scheduled" | "declined" | "unconfirmed" | "reactivated";
        CheckoutSummary: {
            /** Format: int64 */
            amount: number | null;
            created_at: components["schemas"]["Timestamp"];
            currency: string | null;
            expires_at: null | components["schemas"]["Timestamp"];
            id: string;
            price: string | null;
            provider: string;
            provider_id: string | null;
            status: components["schemas"]["CheckoutStatus"];
        };
        Credits: {
            /** Format: int64 */
            allowance: number;
            /**
             * Format: int64
             * @description `allowance + bonus + purchased`. Held credits are in none of them.
             */
            available: number;
            /** Format: int64 */
            bonus: number;
            /** Format: int64 */
            debt: number;
            /** Format: int64 */
            held: number;
            /**
             * Format: int64
             * @description What the plans have put into the windows in force, with the carry and the size of the daily allowance.
             */
            included: number;
            overage: null | components["schemas"]["Overage"];
            /** Format: int64 */
            purchased: number;
            resets_at: null | components["schemas"]["Timestamp"];
            /** @description Every spend succeeds, apart from caps, and takes nothing from the balance. */
            unlimited: boolean;
        };
        CreditsReport: {
            data: components["schemas"]["MonthOfCredits"][];
            month: string;
        };
        Cron: {
            cron: string;
            last_ran_at: null | components["schemas"]["Timestamp"];
        };
        /** @description What giving a customer to an account would do. */
        CustomerPreview: {
            /** @description The customer's address at the provider. */
            email: string | null;
            result: null | components["schemas"]["Forecast"];
            /** @description Those that would come to the account. */
            subscriptions: components["schemas"]["MovingSubscription"][];
        };
        Day: components["schemas"]["EventCounts"] & {
            /** @description A UTC date. */
            day: string;
        };
        /** @description Where to send the buyer. */
        Destination: {
            expires_at: components["schemas"]["Timestamp"];
            id: string;
            kind: components["schemas"]["CheckoutKind"];
            url: string;
        };
        Diagnosis: {
            steps: components["schemas"]["DiagnosisSteps"];
            verdict: components["schemas"]["Verdict"];
        };
        DiagnosisStep: {
            detail: string | null;
            state: string;
            tone: components["schemas"]["Tone"];
        };
        DiagnosisSteps: {
            access: components["schemas"]["DiagnosisStep"];
            checkout: components["schemas"]["DiagnosisStep"];
            grant: components["schemas"]["DiagnosisStep"];
            payment: components["schemas"]["DiagnosisStep"];
            subscription: components["schemas"]["DiagnosisStep"];
        };
        /** @description The newest 100 checkouts, payments and charges, and the newest 20 subscriptions. */
        Dossier: {
            account: components["schemas"]["Account"];
            charges: components["schemas"]["Charge"][];
            checkouts: components["schemas"]["CheckoutSummary"][];
            customers: components["schemas"]["LinkedCustomer"][];
            deleted_at: null | components["schemas"]["Timestamp"];
            diagnosis: components["schemas"]["Diagnosis"];
            /** @description The subscriptions that charge the account side by side: two or more, or else none. */
            duplicate_subscriptions: components["schemas"]["Subscription"][];
            /** @description Events that name this account go to that one. */
            merged_into: string | null;
            payments: components["schemas"]["PaymentSummary"][];
            recharges: components["schemas"]["Recharge"][];
            /** @description False if nothing at all is stored about the account, as for a mistyped id. */
            seen: boolean;
            subscriptions: components["schemas"]["Subscription"][];
        };
        DuplicateRequest: {
            /** @description The `token` of the preview. Without it nothing is canceled or refunded. */
            confirm?: string | null;
            /** @description The id of the subscription to keep. */
            keep: components["schemas"]["Id"];
        };
        Entry: {
            /**
             * Format: int64
             * @description The signed change of that balance.
             */
            amount: number;
            balance: string;
            /**
             * Format: int64
             * @description `available − debt` of that balance.
             */
            balance_after: number;
            created_at: components["schemas"]["Timestamp"];
            effective_at: components["schemas"]["Timestamp"];
            id: string;
            kind: components["schemas"]["EntryKind"];
            metadata: {
                [key: string]: unknown;
            } | null;
            reason: string | null;
            source: components["schemas"]["Source"];
            spenders: string[];
            /**
             * Format: int64
             * @description The part of a spend or a hold that the balance did not pay. It is negative when that is given back.
             */
            uncovered: number;
        };
        /** @enum {string} */
        EntryKind: "allowance" | "purchase" | "bonus" | "spend" | "spend_refund" | "hold" | "hold_return" | "expiry" | "payment_reversed" | "restoration" | "transfer" | "revocation";
        /** @enum {string} */
        ErrorCode: "invalid_request" | "invalid_signature" | "unauthorized" | "insufficient_credits" | "not_found" | "idempotency_conflict" | "hold_closed" | "checkout_open" | "already_subscribed" | "no_customer" | "selection_changed" | "customer_linked" | "too_large" | "provider_error" | "unavailable" | "not_configured" | "internal_error" | "subscription_ended" | "cap_reached" | "trial_used" | "holds_open";
        Event: {
            account_id: string | null;
            /** Format: int64 */
            attempts: number;
            customer: string | null;
            id: string;
            ignored_reason: string | null;
            last_error: string | null;
            object: string | null;
            occurred_at: components["schemas"]["Timestamp"];
            provider: string;
            received_at: components["schemas"]["Timestamp"];
            status: components["schemas"]["EventStatus"];
            type: string;
        };
        EventCounts: {
            /** Format: int64 */
            dead: number;
            /** Format: int64 */
            done: number;
            /** Format: int64 */
            failed: number;
            /** Format: int64 */
            ignored: number;
            /** Format: int64 */
            pending: number;
            /** Format: int64 */
            unmatched: number;
        };
        EventDetail: components["schemas"]["Event"] & {
            attempt_log: components["schemas"]["LoggedAttempt"][];
            /** @description Null once it has been erased. */
            payload: {
                [key: string]: unknown;
            } | null;
        };
        /** @description The filters that list exactly the events which were counted. */
        EventSelection: {
            provider?: string;
            set?: components["schemas"]["EventSet"];
            status?: components["schemas"]["EventStatus"];
        };
        /** @enum {string} */
        EventSet: "stuck" | "failing" | "unapplied" | "unmatched_payments" | "undelivered";
        /** @enum {string} */
        EventStatus: "pending" | "done" | "ignored" | "unmatched" | "failed" | "dead";
        Export: {
            /** @description For each shard, how many handovers have left or reached it. Only the first reply has them, and a restore needs them. */
            handovers: number[] | null;
            /** @description Send it within 20 seconds. It is null once the export is complete. */
            next_cursor: string | null;
            pages: components["schemas"]["ExportPage"][];
        };
        ExportPage: {
            rows: {
                [key: string]: unknown;
            }[];
            /** Format: int32 */
            shard: number;
            table: string;
        };
        ExportRequest: {
            /** @description The `next_cursor` of the reply before. Without it an export begins. */
            cursor?: string | null;
        };
        FailureCount: {
            /** Format: int64 */
            count: number;
            last_error: string | null;
            provider: string;
            type: string;
        };
        Finding: {
            account_id: string | null;
            actual: string;
            expected: string;
            kind: components["schemas"]["FindingKind"];
            money: null | components["schemas"]["MoneyDifference"];
            /** @description The provider's id of what is wrong, or the account's. */
            object: string;
            repaired: boolean;
        };
        /** @enum {string} */
        FindingKind: "duplicate_subscription" | "status_mismatch" | "customer_mismatch" | "plan_mismatch" | "missing_payment" | "missing_reversal" | "ledger_mismatch";
        /** @description The account as it would be. */
        Forecast: {
            /** @description `credits`, and each other balance that the plan names or that has something available or owed. */
            balances: {
                [key: string]: components["schemas"]["ForecastBalance"];
            };
            plan: string;
        };
        ForecastBalance: {
            /** Format: int64 */
            allowance: number;
            /** Format: int64 */
            available: number;
            /** Format: int64 */
            debt: number;
            /** Format: int64 */
            purchased: number;
            unlimited: boolean;
        };
        /** @description It has one of its fields. */
        ForecastRequest: {
            end_pass?: null | components["schemas"]["Id"];
            give_pass?: null | components["schemas"]["PassRequest"];
        };
        Gap: {
            from: components["schemas"]["Timestamp"];
            to: components["schemas"]["Timestamp"];
        };
        /** @description A bonus, or purchased credits, of which something is left. */
        Grant: {
            /** Format: int64 */
            amount: number;
            balance: string;
            bucket: components["schemas"]["Bucket"];
            created_at: components["schemas"]["Timestamp"];
            /** @description The id of the entry that made it. */
            entry: string;
            expires_at: null | components["schemas"]["Timestamp"];
            reason: string | null;
            /** Format: int64 */
            remaining: number;
            /** @description The app, an operator or an import made it, and no payment. */
            revocable: boolean;
        };
        GrantRequest: {
            amount: components["schemas"]["Amount"];
            balance?: null | components["schemas"]["BalanceName"];
            bucket?: null | components["schemas"]["Bucket"];
            expires_at?: null | components["schemas"]["Timestamp"];
            reason?: null | components["schemas"]["Text"];
        };
        Health: {
            /** @description The worst is first. At most the newest 50 alerts are among them. */
            problems: components["schemas"]["HealthProblem"][];
            setup: components["schemas"]["Setup"];
            /** @description That of the worst problem. */
            status: components["schemas"]["HealthStatus"];
            webhooks: components["schemas"]["LastWebhook"][];
        };
        HealthProblem: {
            alert: null | components["schemas"]["Alert"];
            events: null | components["schemas"]["EventSelection"];
            kind: components["schemas"]["HealthProblemKind"];
            message: string;
            status: components["schemas"]["HealthStatus"];
        };
        /** @enum {string} */
        HealthProblemKind: "alert" | "setup" | "dead_events" | "unmatched_events" | "no_webhooks";
        /** @enum {string} */
        HealthStatus: "healthy" | "warning" | "failing";
        Held: {
            credits: components["schemas"]["Credits"];
            hold: components["schemas"]["Hold"];
        };
        Hold: {
            /** Format: int64 */
            amount: number;
            balance: string;
            /** Format: int64 */
            captured: number;
            expires_at: components["schemas"]["Timestamp"];
            id: string;
            /**
             * Format: int64
             * @description What a capture asked for and the account did not have.
             */
            shortfall: number;
            status: components["schemas"]["HoldStatus"];
        };
        HoldRequest: {
            amount: components["schemas"]["Amount"];
            balance?: null | components["schemas"]["BalanceName"];
            /**
             * Format: int64
             * @description In seconds: 900 if left out, and at most 30 days.
             */
            expires_in?: number | null;
            metadata?: null | components["schemas"]["Metadata"];
            reason?: null | components["schemas"]["Text"];
            spenders?: null | components["schemas"]["Spenders"];
        };
        /** @enum {string} */
        HoldStatus: "open" | "captured" | "released" | "expired";
        /** @description From 1 to 200 characters, and no control characters. */
        Id: string;
        ImportRequest: {
            account_id: components["schemas"]["Id"];
            allowance?: null | components["schemas"]["Amount"];
            /** @description When the balances were true. */
            as_of: components["schemas"]["Timestamp"];
            /** @description By the name of the balance. One that is not named was empty. */
            balances?: {
                [key: string]: components["schemas"]["ImportedBalance"];
            } | null;
            customer?: null | components["schemas"]["Id"];
            dry_run?: boolean | null;
            provider?: null | components["schemas"]["Text"];
            purchased?: null | components["schemas"]["Amount"];
        };
        Imported: {
            /** @description Afterwards; for a dry run, as it is. */
            account: components["schemas"]["Account"];
            /**
             * Format: int64
             * @description What the import adds to the default balance, which is nothing if it had been made already.
             */
            allowance: number;
            /** @description False for a dry run, and for an import that had been made already. */
            imported: boolean;
            preview: null | components["schemas"]["CustomerPreview"];
            /** Format: int64 */
            purchased: number;
        };
        ImportedBalance: {
            allowance: components["schemas"]["Amount"];
            purchased: components["schemas"]["Amount"];
        };
        LastWebhook: {
            last_event_at: null | components["schemas"]["Timestamp"];
            provider: string;
        };
        /** @enum {string} */
        Lifetime: "lifetime";
        LinkRequest: {
            account_id: components["schemas"]["Id"];
            customer: components["schemas"]["Id"];
            dry_run?: boolean | null;
            provider?: null | components["schemas"]["Text"];
            /** @description Also moves the customer's one-time payments, with their passes and what is left of their credits. */
            with_credits?: boolean | null;
        };
        /**
         * @description Who said that a customer belongs to an account.
         * @enum {string}
         */
        LinkedBy: "operator" | "app" | "buyer";
        LinkedCustomer: {
            deleted: boolean;
            email: string | null;
            id: string;
            linked_by: components["schemas"]["LinkedBy"];
            provider: string;
        };
        Linking: {
            /** @description The customer's unmatched events, as they were before the link. */
            events: components["schemas"]["Event"][];
            linked: boolean;
            preview: null | components["schemas"]["CustomerPreview"];
            previous_account_id: string | null;
            purchases: null | components["schemas"]["Purchases"];
        };
        /** @description Newest first. */
        List_AccountSummary: {
            data: {
                cancel_at: null | components["schemas"]["Timestamp"];
                email: string | null;
                grace_until: null | components["schemas"]["Timestamp"];
                id: string;
                paid_through: null | components["schemas"]["Timestamp"];
                plan: string;
                provider: string | null;
                status: null | components["schemas"]["SubscriptionStatus"];
                subscription: string | null;
            }[];
            /** @description The `cursor` of the next page. */
            next: string | null;
        };
        /** @description Newest first. */
        List_Alert: {
            data: {
                account_id: string | null;
                dismissed: boolean;
                events: null | components["schemas"]["EventSelection"];
                first_seen: components["schemas"]["Timestamp"];
                id: string;
                kind: components["schemas"]["AlertKind"];
                last_seen: components["schemas"]["Timestamp"];
                message: string;
            }[];
            /** @description The `cursor` of the next page. */
            next: string | null;
        };
        /** @description Newest first. */
        List_AuditRecord: {
            data: {
                account_id: string | null;
                /** @description The name that the key begins with. */
                actor: string | null;
                created_at: components["schemas"]["Timestamp"];
                id: string;
                method: string;
                path: string;
                /**
                 * Format: int32
                 * @description That of the reply. Null if the request did not get as far as one, and may or may not have written.
                 */
                status: number | null;
            }[];
            /** @description The `cursor` of the next page. */
            next: string | null;
        };
        /** @description Newest first. */
        List_Cap: {
            data: {
                /** Format: int64 */
                amount: number;
                balance: string;
                per: components["schemas"]["CapPeriod"];
                resets_at: components["schemas"]["Timestamp"];
                spender: string;
                /**
                 * Format: int64
                 * @description In the period that is running. A capture can take it past `amount`.
                 */
                used: number;
            }[];
            /** @description The `cursor` of the next page. */
            next: string | null;
        };
        /** @description Newest first. */
        List_Entry: {
            data: {
                /**
                 * Format: int64
                 * @description The signed change of that balance.
                 */
                amount: number;
                balance: string;
                /**
                 * Format: int64
                 * @description `available − debt` of that balance.
                 */
                balance_after: number;
                created_at: components["schemas"]["Timestamp"];
                effective_at: components["schemas"]["Timestamp"];
                id: string;
                kind: components["schemas"]["EntryKind"];
                metadata: {
                    [key: string]: unknown;
                } | null;
                reason: string | null;
                source: components["schemas"]["Source"];
                spenders: string[];
                /**
                 * Format: int64
                 * @description The part of a spend or a hold that the balance did not pay. It is negative when that is given back.
                 */
                uncovered: number;
            }[];
            /** @description The `cursor` of the next page. */
            next: string | null;
        };
        /** @description Newest first. */
        List_Event: {
            data: {
                account_id: string | null;
                /** Format: int64 */
                attempts: number;
                customer: string | null;
                id: string;
                ignored_reason: string | null;
                last_error: string | null;
                object: string | null;
                occurred_at: components["schemas"]["Timestamp"];
                provider: string;
                received_at: components["schemas"]["Timestamp"];
                status: components["schemas"]["EventStatus"];
                type: string;
            }[];
            /** @description The `cursor` of the next page. */
            next: string | null;
        };
        /** @description Newest first. */
        List_Grant: {
            data: {
                /** Format: int64 */
                amount: number;
                balance: string;
                bucket: components["schemas"]["Bucket"];
                created_at: components["schemas"]["Timestamp"];
                /** @description The id of the entry that made it. */
                entry: string;
                expires_at: null | components["schemas"]["Timestamp"];
                reason: string | null;
                /** Format: int64 */
                remaining: number;
                /** @description The app, an operator or an import made it, and no payment. */
                revocable: boolean;
            }[];
            /** @description The `cursor` of the next page. */
            next: string | null;
        };
        /** @description Newest first. */
        List_Match: {
            data: {
                account_id: string | null;
                /**
                 * Format: int64
                 * @description That of a payment or a checkout, in minor units.
                 */
                amount: number | null;
                at: null | components["schemas"]["Timestamp"];
                currency: string | null;
                /** @description The buyer's address, or else one of the account's. */
                email: string | null;
                event_type: string | null;
                id: string;
                /** @description The account's plan. */
                plan: string | null;
                provider: string | null;
                /** @description That of a checkout or an event, or the provider's for a subscription. */
                status: string | null;
                /** @description `account`, `customer`, `subscription`, `payment`, `checkout`, `reversal` or `event`. */
                type: string;
            }[];
            /** @description The `cursor` of the next page. */
            next: string | null;
        };
        /** @description Newest first. */
        List_RunSummary: {
            data: {
                account_id: string | null;
                error: string | null;
                finished_at: null | components["schemas"]["Timestamp"];
                id: string;
                repair: boolean;
                started_at: components["schemas"]["Timestamp"];
                status: components["schemas"]["RunStatus"];
                waiting_until: null | components["schemas"]["Timestamp"];
            }[];
            /** @description The `cursor` of the next page. */
            next: string | null;
        };
        LoggedAttempt: {
            ended_at: null | components["schemas"]["Timestamp"];
            error_code: string | null;
            message: string | null;
            /** Format: int64 */
            number: number;
            result: null | components["schemas"]["EventStatus"];
            started_at: components["schemas"]["Timestamp"];
            worker_version: string | null;
        };
        Match: {
            account_id: string | null;
            /**
             * Format: int64
             * @description That of a payment or a checkout, in minor units.
             */
            amount: number | null;
            at: null | components["schemas"]["Timestamp"];
            currency: string | null;
            /** @description The buyer's address, or else one of the account's. */
            email: string | null;
            event_type: string | null;
            id: string;
            /** @description The account's plan. */
            plan: string | null;
            provider: string | null;
            /** @description That of a checkout or an event, or the provider's for a subscription. */
            status: string | null;
            /** @description `account`, `customer`, `subscription`, `payment`, `checkout`, `reversal` or `event`. */
            type: string;
        };
        /** @description What was still to be moved when the request came. */
        Merge: {
            balances: components["schemas"]["MovingCredits"][];
            customers: components["schemas"]["LinkedCustomer"][];
            /** @description False after a confirmation means that there is more to do: send the same again. */
            done: boolean;
            into: string;
            passes: components["schemas"]["Pass"][];
            /** @description How many one-time payments there are. */
            payments: number;
            /** @description Those that have not ended. The others move too. */
            subscriptions: components["schemas"]["Subscription"][];
            /** @description To pass as `confirm`. */
            token: string;
            warnings: string[];
        };
        MergeRequest: {
            /** @description The `token` of the preview. Without it nothing is moved. */
            confirm?: string | null;
            /** @description The account that receives. */
            into: components["schemas"]["Id"];
        };
        /** @description Any JSON object of at most 1 KiB. */
        Metadata: {
            [key: string]: unknown;
        };
        /** @description What was paid or has gone back, in minor units: by the provider's word, and by the records. */
        MoneyDifference: {
            /** Format: int64 */
            actual: number;
            currency: string;
            /** Format: int64 */
            expected: number;
        };
        /** @description One balance of all accounts. The signed changes lead from `opening` to `closing`, which are `available − debt`. */
        MonthOfCredits: {
            /** Format: int64 */
            allowance: number;
            balance: string;
            /** Format: int64 */
            bonus: number;
            /** Format: int64 */
            closing: number;
            /** Format: int64 */
            expired: number;
            /**
             * Format: int64
             * @description What open holds have set aside since the month began.
             */
            held: number;
            /** Format: int64 */
            imported: number;
            /** Format: int64 */
            opening: number;
            /** Format: int64 */
            purchased: number;
            /**
             * Format: int64
             * @description Refunds and disputes, net of all restorations.
             */
            reversed: number;
            /** Format: int64 */
            revoked: number;
            /**
             * Format: int64
             * @description Moves between accounts. It is 0 unless one was under way when a month ended.
             */
            transferred: number;
            /**
             * Format: int64
             * @description Use that no balance paid for. It is no change of the credits.
             */
            uncovered: number;
            /**
             * Format: int64
             * @description Spends and captures, less their refunds.
             */
            used: number;
        };
        MoveProgress: {
            /**
             * Format: int64
             * @description Those that still live in D1.
             */
            accounts_left: number;
            /** Format: int64 */
            accounts_moved: number;
            /** @description Every account lives in a shard. */
            done: boolean;
        };
        MovingCredits: {
            /**
             * Format: int64
             * @description Debt is below 0.
             */
            amount: number;
            balance: string;
            /**
             * Format: int64
             * @description The receiver's `available − debt` afterwards.
             */
            resulting: number;
        };
        MovingSubscription: {
            /** @description The account that has it now. */
            account_id: string | null;
            id: string;
            /** @description Null if the request could not read it. */
            plan: string | null;
            provider: string;
        };
        /** @description What `NOTIFY_URL` gets, signed by Standard Webhooks. */
        Notification: {
            data: components["schemas"]["AccountUpdate"];
            timestamp: components["schemas"]["Timestamp"];
            /** @description `account.updated`. */
            type: string;
        };
        OpenEvents: {
            /** Format: int64 */
            dead: number;
            /** Format: int64 */
            failed: number;
            /** Format: int64 */
            pending: number;
            /** Format: int64 */
            unmatched: number;
        };
        Overage: {
            /** Format: int64 */
            limit: number;
            /**
             * Format: int64
             * @description What has been spent past the balance in this window, or is set aside by open holds.
             */
            used: number;
        };
        /** @description A plan without a subscription. */
        Pass: {
            ends_at: null | components["schemas"]["Timestamp"];
            id: string;
            kind: components["schemas"]["PassKind"];
            plan: string;
            starts_at: components["schemas"]["Timestamp"];
        };
        /** @description How long a pass lasts: `"lifetime"`, or a number of days. */
        PassDuration: components["schemas"]["Lifetime"] | number;
        /** @enum {string} */
        PassKind: "purchased" | "complimentary" | "trial";
        PassReply: {
            account: components["schemas"]["Account"];
            pass: components["schemas"]["Pass"];
        };
        /** @description It has either `price` or `keys`. */
        PassRequest: {
            /**
             * Format: int64
             * @description It never ends if left out.
             */
            days?: number | null;
            /** @description Plan keys that include `plan`, for a custom contract. */
            keys?: {
                [key: string]: unknown;
            } | null;
            price?: null | components["schemas"]["Id"];
            provider?: null | components["schemas"]["Text"];
            reason?: null | components["schemas"]["Text"];
            /** @description Makes it the account's one trial. It needs `days`. */
            trial?: boolean | null;
        };
        PaymentSummary: {
            /** Format: int64 */
            amount: number;
            checkout: string | null;
            currency: string;
            /**
             * Format: int64
             * @description The credits that it has granted to the default balance.
             */
            granted: number;
            granted_by_balance: {
                [key: string]: number;
            };
            id: string;
            paid_at: components["schemas"]["Timestamp"];
            /** @description The pass that it has bought. */
            pass: string | null;
            provider: string;
            reason: string;
            /**
             * Format: int64
             * @description The money that has gone back.
             */
            reversed: number;
            subscription: string | null;
            /** @description The end of the time that it paid for. */
            until: components["schemas"]["Timestamp"];
        };
        Plan: {
            /**
             * Format: int64
             * @description In minor units. Null where the price has no one amount.
             */
            amount: number | null;
            balances: {
                [key: string]: components["schemas"]["PlanBalance"];
            };
            /** Format: int64 */
            credits: number;
            currency: string | null;
            /** @description The amount in each currency that a checkout can ask for, `currency` included. */
            currency_options: {
                [key: string]: number | null;
            };
            description: string | null;
            features: string[];
            /** @description Null for a pack or a pass. */
            interval: string | null;
            /** Format: int64 */
            interval_count: number | null;
            limits: {
                [key: string]: number;
            };
            name: string;
            pass: null | components["schemas"]["PassDuration"];
            plan: string;
            /** @description What to pass to a checkout. */
            price: string;
            product: string;
            provider: string;
            /** Format: int64 */
            rank: number;
            /**
             * Format: int64
             * @description Null unless it is a pack that expires.
             */
            valid_days: number | null;
        };
        PlanBalance: {
            /**
             * Format: int64
             * @description 0 if it is unlimited.
             */
            credits: number;
            /** Format: int64 */
            daily_credits: number;
            /** Format: int64 */
            rollover: number;
            unlimited: boolean;
        };
        /** @description What a plan gives, at a quantity of 1. */
        PlanTerms: {
            balances: {
                [key: string]: components["schemas"]["PlanBalance"];
            };
            /**
             * Format: int64
             * @description Those of the default balance.
             */
            credits: number;
            features: string[];
            limits: {
                [key: string]: number;
            };
            plan: string;
            /**
             * Format: int64
             * @description Of two plans that an account has, the higher names it.
             */
            rank: number;
        };
        Plans: {
            data: components["schemas"]["Plan"][];
            /** @description When the providers were asked. */
            fetched_at: components["schemas"]["Timestamp"];
            free: null | components["schemas"]["PlanTerms"];
            /** @description Always null: the list is whole. */
            next: string | null;
            problems: components["schemas"]["UnreadableProduct"][];
            /** @description Keys that are probably a mistyped plan key, on any product, and plan keys that have no effect. */
            warnings: components["schemas"]["UnreadableProduct"][];
        };
        Portal: {
            url: string;
        };
        PortalRequest: {
            provider?: null | components["schemas"]["Text"];
            return_url: components["schemas"]["Url"];
            subscription?: null | components["schemas"]["Text"];
        };
        /** @description RFC 9457. */
        Problem: {
            /**
             * Format: int64
             * @description With `insufficient_credits`.
             */
            available?: number;
            code: components["schemas"]["ErrorCode"];
            detail: string;
            /** @description With `cap_reached`. */
            resets_at?: components["schemas"]["Timestamp"];
            /** @description With `cap_reached`: of the caps that refuse, the spender of the one that resets last. */
            spender?: string;
            /** Format: int32 */
            status: number;
            title: string;
        };
        /** @description The customer's one-time payments that other accounts had, and what was left of their credits. */
        Purchases: {
            balances: components["schemas"]["MovingCredits"][];
            payments: string[];
        };
        Received: {
            received: boolean;
        };
        Recharge: {
            automatic_tax: boolean;
            balance: string;
            /** Format: int64 */
            below: number;
            last_error: null | components["schemas"]["ChargeFailure"];
            /** Format: int64 */
            max_per_month: number;
            price: string;
            /** Format: int64 */
            quantity: number;
            status: components["schemas"]["RechargeStatus"];
            /**
             * Format: int64
             * @description The recharges that have been paid in this calendar month. Nothing lowers it.
             */
            used_this_month: number;
        };
        /** @description An automatic recharge was declined, or needs the buyer. */
        RechargeFailed: {
            data: components["schemas"]["RechargeFailedData"];
            timestamp: components["schemas"]["Timestamp"];
            /** @description `recharge.failed`. */
            type: string;
        };
        RechargeFailedData: {
            /** @description As it is when the notification is sent. */
            account: components["schemas"]["Account"];
            balance: string;
            /** @description The recharge's `last_error`. */
            reason: components["schemas"]["ChargeFailure"];
        };
        RechargeRequest: {
            /** @description Turns Stripe Tax on. It is on anyway if the account's subscription has it. */
            automatic_tax?: boolean | null;
            /**
             * Format: int64
             * @description A spend that leaves less than this starts a recharge.
             */
            below: number;
            /**
             * Format: int64
             * @description The most recharges to pay for in a calendar month, in UTC.
             */
            max_per_month: number;
            /** @description The Stripe price of a pack that gives this balance. */
            price: components["schemas"]["Id"];
            /** Format: int64 */
            quantity?: number | null;
        };
        /** @enum {string} */
        RechargeStatus: "on" | "suspended";
        Reconciliation: components["schemas"]["RunSummary"] & {
            /** @description At most 5,000. */
            findings: components["schemas"]["Finding"][];
        };
        ReconciliationRequest: {
            account_id?: null | components["schemas"]["Id"];
            /** @description Without it the run only reports. */
            repair?: boolean | null;
            /** @description Payments that gave no credits take their product's keys as they are now. Use it after correcting a key. */
            reread_keys?: boolean | null;
        };
        Refund: {
            /** Format: int64 */
            amount: number;
            currency: string;
            id: string;
            /**
             * Format: int64
             * @description That time's share of `amount`, less what has gone back already.
             */
            refund: number;
        };
        /** @enum {string} */
        Remedy: "reconcile" | "duplicate" | "unmatched" | "event";
        Replay: {
            count: number;
            /** @description The newest 200, as they were before the replay. */
            events: components["schemas"]["Event"][];
            replayed: boolean;
            /** @description To pass as `confirm`. */
            token: string;
        };
        ReplayRequest: {
            account_id?: string | null;
            /** @description The `token` of the listing. Without it nothing is run. */
            confirm?: string | null;
            id?: string | null;
            /** @description The provider's id of the object that the event carries. */
            object?: string | null;
            provider?: string | null;
            set?: null | components["schemas"]["EventSet"];
            since?: null | components["schemas"]["Timestamp"];
            status?: null | components["schemas"]["EventStatus"];
            /** @description A whole type, or else words that the type must have. */
            type?: string | null;
            until?: null | components["schemas"]["Timestamp"];
        };
        Resolution: {
            cancel: components["schemas"]["Cancellation"][];
            /** @description False after a confirmation means that there is more to do: send the same again. */
            done: boolean;
            ends_at: null | components["schemas"]["Timestamp"];
            keep: string;
            paid_through: null | components["schemas"]["Timestamp"];
            result: null | components["schemas"]["Forecast"];
            /** @description To pass as `confirm`. */
            token: string;
            /** @description The reasons why this choice may leave the buyer with no plan. */
            warnings: string[];
        };
        RestoreRequest: {
            /**
             * Format: int64
             * @description The export's count for this shard. `open` needs it, and any step is refused if there have been more since.
             */
            handovers?: number | null;
            rows?: {
                [key: string]: unknown;
            }[] | null;
            /** Format: int32 */
            shard: number;
            step: components["schemas"]["RestoreStep"];
            /** @description This and `rows` are those of an export's page, for `check`, `write` and `index`. */
            table?: string | null;
        };
        /** @enum {string} */
        RestoreStep: "check" | "clear" | "write" | "open" | "index";
        Restored: {
            /** @description False means that there is more to do: send the same again. */
            done: boolean;
        };
        /** @description The subscriptions to one plan in one currency that are active or in grace. */
        Revenue: {
            currency: string;
            /**
             * Format: int64
             * @description Monthly recurring revenue, in minor units.
             */
            mrr: number;
            plan: string;
            /** Format: int64 */
            subscriptions: number;
        };
        RevenueReport: {
            data: components["schemas"]["Revenue"][];
        };
        RevokeRequest: {
            amount?: null | components["schemas"]["Amount"];
            reason?: null | components["schemas"]["Text"];
        };
        /** @enum {string} */
        RunStatus: "running" | "done" | "failed";
        RunSummary: {
            account_id: string | null;
            error: string | null;
            finished_at: null | components["schemas"]["Timestamp"];
            id: string;
            repair: boolean;
            started_at: components["schemas"]["Timestamp"];
            status: components["schemas"]["RunStatus"];
            waiting_until: null | components["schemas"]["Timestamp"];
        };
        /** @description A change of price or quantity that the provider will make later. */
        ScheduledChange: {
            at: components["schemas"]["Timestamp"];
            /** @description Null if the product has no plan keys that can be read. */
            plan: string | null;
            price: string;
            /** Format: int64 */
            quantity: number;
        };
        Setup: {
            checks: components["schemas"]["Check"][];
            /** @description `test` or `live`. */
            mode: string | null;
            /** @description No check has failed. */
            ok: boolean;
            /** @description That of the Tallyhook release which is running. */
            version: string;
        };
        Shard: {
            /**
             * Format: int64
             * @description Null if it does not answer.
             */
            bytes: number | null;
            /** @description Why its accounts cannot be used. */
            problem: string | null;
            shard: number;
        };
        Shards: {
            move: components["schemas"]["MoveProgress"];
            shards: components["schemas"]["Shard"][];
        };
        /** @description An entry's cause, with the ids that apply. */
        Source: {
            /** @description The spend that was refunded, or the grant that was revoked. */
            entry?: string | null;
            event?: string | null;
            hold?: string | null;
            idempotency_key?: string | null;
            pass?: string | null;
            payment?: string | null;
            provider?: string | null;
            subscription?: string | null;
            /** @description `payment`, `subscription`, `reversal`, `free_plan`, `daily`, `pass`, `import`, `expiry`, `hold`, `handover` or `request`. */
            type: string;
        };
        SpendRequest: {
            amount: components["schemas"]["Amount"];
            balance?: null | components["schemas"]["BalanceName"];
            metadata?: null | components["schemas"]["Metadata"];
            reason?: null | components["schemas"]["Text"];
            spenders?: null | components["schemas"]["Spenders"];
        };
        /** @description What the single route would have answered. `status` tells which of the two it is. */
        SpendResult: components["schemas"]["Spent"] | components["schemas"]["Problem"];
        SpendResults: {
            /** @description In the order of `spends`. */
            results: components["schemas"]["SpendResult"][];
        };
        /** @description Up to 3 of the app's own ids for those who spend, such as a member and an API key. */
        Spenders: components["schemas"]["Id"][];
        SpendsRequest: {
            /** @description Each is read by itself, so a malformed one fails alone. */
            spends: components["schemas"]["AccountSpend"][];
        };
        Spent: components["schemas"]["Booked"] & {
            /** @description The key had been used for the same spend, and `credits` are as they were then. */
            replayed: boolean;
            /** Format: int32 */
            status: number;
        };
        Started: {
            id: string;
        };
        Stats: {
            crons: components["schemas"]["Cron"][];
            /** Format: int64 */
            database_bytes: number;
            /** @description Oldest first, by `occurred_at`. */
            days: components["schemas"]["Day"][];
            /** @description Over all of `days`. */
            events: components["schemas"]["EventCounts"];
            /** @description The events that are failed or dead now, however old. */
            failures: components["schemas"]["FailureCount"][];
            last_gap: null | components["schemas"]["Gap"];
            /** @description The events that are not finished now, however old. */
            open: components["schemas"]["OpenEvents"];
        };
        Subscription: {
            cancel_at: null | components["schemas"]["Timestamp"];
            /** @description What it is billed in. Null until the provider has next been heard from. */
            currency: string | null;
            current_period_end: null | components["schemas"]["Timestamp"];
            current_period_start: null | components["schemas"]["Timestamp"];
            grace_until: null | components["schemas"]["Timestamp"];
            has_access: boolean;
            id: string;
            interval: string;
            /** Format: int64 */
            interval_count: number;
            paid_through: null | components["schemas"]["Timestamp"];
            payment_failed_at: null | components["schemas"]["Timestamp"];
            plan: string;
            price: string;
            provider: string;
            provider_status: string;
            /** Format: int64 */
            quantity: number;
            scheduled_change: null | components["schemas"]["ScheduledChange"];
            status: components["schemas"]["SubscriptionStatus"];
        };
        /** @enum {string} */
        SubscriptionStatus: "pending" | "trialing" | "active" | "grace" | "suspended" | "paused" | "ended";
        /** @description At most 200 characters, and no control characters. */
        Text: string;
        /**
         * Format: date-time
         * @description A time in RFC 3339, in UTC when Tallyhook writes it.
         */
        Timestamp: string;
        /** @enum {string} */
        Tone: "good" | "warn" | "bad" | "plain";
        /** @description A product whose keys need correcting. One in `problems` cannot be sold until then. */
        UnreadableProduct: {
            detail: string;
            /** @description The product's name. */
            name: string | null;
            /** @description The price that has the key, if the product does not. */
            price: string | null;
            product: string;
            provider: string;
        };
        /**
         * Format: uri
         * @description An absolute http or https URL of at most 2,000 bytes.
         */
        Url: string;
        Usage: {
            /** @description The days with use, oldest first, or the 10,000 reasons or spenders that used most. */
            data: components["schemas"]["UsageRow"][];
            /**
             * Format: int64
             * @description Each spender counts a spend in full, and this counts it once.
             */
            total: number;
        };
        UsageRow: {
            /** @description The day, the reason or the spender. Null for none. */
            key: string | null;
            /** Format: int64 */
            used: number;
        };
        /** @description The worst problem of any step, or that there is none. */
        Verdict: {
            event: null | components["schemas"]["Event"];
            hint: string;
            remedies: components["schemas"]["Remedy"][];
            title: string;
            tone: components["schemas"]["Tone"];
        };
    };
    responses: {
        /** @description A refusal or a failure. See `code`. */
        Problem: {
            headers: {
                [name: string]: unknown;
            };
            content: {
                "application/problem+json": components["schemas"]["Problem"];
            };
        };
    };
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type Account = components['schemas']['Account'];
export type AccountSpend = components['schemas']['AccountSpend'];
export type AccountSummary = components['schemas']['AccountSummary'];
export type AccountUpdate = components['schemas']['AccountUpdate'];
export type Acknowledged = components['schemas']['Acknowledged'];
export type Alert = components['schemas']['Alert'];
export type AlertKind = components['schemas']['AlertKind'];
export type Amount = components['schemas']['Amount'];
export type AmountRequest = components['schemas']['AmountRequest'];
export type AuditRecord = components['schemas']['AuditRecord'];
export type BalanceLow = components['schemas']['BalanceLow'];
export type BalanceLowData = components['schemas']['BalanceLowData'];
export type BalanceName = components['schemas']['BalanceName'];
export type Booked = components['schemas']['Booked'];
export type Bucket = components['schemas']['Bucket'];
export type Cancellation = components['schemas']['Cancellation'];
export type Cap = components['schemas']['Cap'];
export type CapPeriod = components['schemas']['CapPeriod'];
export type CapRequest = components['schemas']['CapRequest'];
export type Charge = components['schemas']['Charge'];
export type ChargeFailure = components['schemas']['ChargeFailure'];
export type ChargeKind = components['schemas']['ChargeKind'];
export type ChargeStatus = components['schemas']['ChargeStatus'];
export type Check = components['schemas']['Check'];
export type CheckStatus = components['schemas']['CheckStatus'];
export type Checkout = components['schemas']['Checkout'];
export type CheckoutKind = components['schemas']['CheckoutKind'];
export type CheckoutRequest = components['schemas']['CheckoutRequest'];
export type CheckoutStatus = components['schemas']['CheckoutStatus'];
export type CheckoutSummary = components['schemas']['CheckoutSummary'];
export type Credits = components['schemas']['Credits'];
export type CreditsReport = components['schemas']['CreditsReport'];
export type Cron = components['schemas']['Cron'];
export type CustomerPreview = components['schemas']['CustomerPreview'];
export type Day = components['schemas']['Day'];
export type Destination = components['schemas']['Destination'];
export type Diagnosis = components['schemas']['Diagnosis'];
export type DiagnosisStep = components['schemas']['DiagnosisStep'];
export type DiagnosisSteps = components['schemas']['DiagnosisSteps'];
export type Dossier = components['schemas']['Dossier'];
export type DuplicateRequest = components['schemas']['DuplicateRequest'];
export type Entry = components['schemas']['Entry'];
export type EntryKind = components['schemas']['EntryKind'];
export type ErrorCode = components['schemas']['ErrorCode'];
export type Event = components['schemas']['Event'];
export type EventCounts = components['schemas']['EventCounts'];
export type EventDetail = components['schemas']['EventDetail'];
export type EventSelection = components['schemas']['EventSelection'];
export type EventSet = components['schemas']['EventSet'];
export type EventStatus = components['schemas']['EventStatus'];
export type Export = components['schemas']['Export'];
export type ExportPage = components['schemas']['ExportPage'];
export type ExportRequest = components['schemas']['ExportRequest'];
export type FailureCount = components['schemas']['FailureCount'];
export type Finding = components['schemas']['Finding'];
export type FindingKind = components['schemas']['FindingKind'];
export type Forecast = components['schemas']['Forecast'];
export type ForecastBalance = components['schemas']['ForecastBalance'];
export type ForecastRequest = components['schemas']['ForecastRequest'];
export type Gap = components['schemas']['Gap'];
export type Grant = components['schemas']['Grant'];
export type GrantRequest = components['schemas']['GrantRequest'];
export type Health = components['schemas']['Health'];
export type HealthProblem = components['schemas']['HealthProblem'];
export type HealthProblemKind = components['schemas']['HealthProblemKind'];
export type HealthStatus = components['schemas']['HealthStatus'];
export type Held = components['schemas']['Held'];
export type Hold = components['schemas']['Hold'];
export type HoldRequest = components['schemas']['HoldRequest'];
export type HoldStatus = components['schemas']['HoldStatus'];
export type Id = components['schemas']['Id'];
export type ImportRequest = components['schemas']['ImportRequest'];
export type Imported = components['schemas']['Imported'];
export type ImportedBalance = components['schemas']['ImportedBalance'];
export type LastWebhook = components['schemas']['LastWebhook'];
export type Lifetime = components['schemas']['Lifetime'];
export type LinkRequest = components['schemas']['LinkRequest'];
export type LinkedBy = components['schemas']['LinkedBy'];
export type LinkedCustomer = components['schemas']['LinkedCustomer'];
export type Linking = components['schemas']['Linking'];
export type ListAccountSummary = components['schemas']['List_AccountSummary'];
export type ListAlert = components['schemas']['List_Alert'];
export type ListAuditRecord = components['schemas']['List_AuditRecord'];
export type ListCap = components['schemas']['List_Cap'];
export type ListEntry = components['schemas']['List_Entry'];
export type ListEvent = components['schemas']['List_Event'];
export type ListGrant = components['schemas']['List_Grant'];
export type ListMatch = components['schemas']['List_Match'];
export type ListRunSummary = components['schemas']['List_RunSummary'];
export type LoggedAttempt = components['schemas']['LoggedAttempt'];
export type Match = components['schemas']['Match'];
export type Merge = components['schemas']['Merge'];
export type MergeRequest = components['schemas']['MergeRequest'];
export type Metadata = components['schemas']['Metadata'];
export type MoneyDifference = components['schemas']['MoneyDifference'];
export type MonthOfCredits = components['schemas']['MonthOfCredits'];
export type MoveProgress = components['schemas']['MoveProgress'];
export type MovingCredits = components['schemas']['MovingCredits'];
export type MovingSubscription = components['schemas']['MovingSubscription'];
export type Notification = components['schemas']['Notification'];
export type OpenEvents = components['schemas']['OpenEvents'];
export type Overage = components['schemas']['Overage'];
export type Pass = components['schemas']['Pass'];
export type PassDuration = components['schemas']['PassDuration'];
export type PassKind = components['schemas']['PassKind'];
export type PassReply = components['schemas']['PassReply'];
export type PassRequest = components['schemas']['PassRequest'];
export type PaymentSummary = components['schemas']['PaymentSummary'];
export type Plan = components['schemas']['Plan'];
export type PlanBalance = components['schemas']['PlanBalance'];
export type PlanTerms = components['schemas']['PlanTerms'];
export type Plans = components['schemas']['Plans'];
export type Portal = components['schemas']['Portal'];
export type PortalRequest = components['schemas']['PortalRequest'];
export type Problem = components['schemas']['Problem'];
export type Purchases = components['schemas']['Purchases'];
export type Received = components['schemas']['Received'];
export type Recharge = components['schemas']['Recharge'];
export type RechargeFailed = components['schemas']['RechargeFailed'];
export type RechargeFailedData = components['schemas']['RechargeFailedData'];
export type RechargeRequest = components['schemas']['RechargeRequest'];
export type RechargeStatus = components['schemas']['RechargeStatus'];
export type Reconciliation = components['schemas']['Reconciliation'];
export type ReconciliationRequest = components['schemas']['ReconciliationRequest'];
export type Refund = components['schemas']['Refund'];
export type Remedy = components['schemas']['Remedy'];
export type Replay = components['schemas']['Replay'];
export type ReplayRequest = components['schemas']['ReplayRequest'];
export type Resolution = components['schemas']['Resolution'];
export type RestoreRequest = components['schemas']['RestoreRequest'];
export type RestoreStep = components['schemas']['RestoreStep'];
export type Restored = components['schemas']['Restored'];
export type Revenue = components['schemas']['Revenue'];
export type RevenueReport = components['schemas']['RevenueReport'];
export type RevokeRequest = components['schemas']['RevokeRequest'];
export type RunStatus = components['schemas']['RunStatus'];
export type RunSummary = components['schemas']['RunSummary'];
export type ScheduledChange = components['schemas']['ScheduledChange'];
export type Setup = components['schemas']['Setup'];
export type Shard = components['schemas']['Shard'];
export type Shards = components['schemas']['Shards'];
export type Source = components['schemas']['Source'];
export type SpendRequest = components['schemas']['SpendRequest'];
export type SpendResult = components['schemas']['SpendResult'];
export type SpendResults = components['schemas']['SpendResults'];
export type Spenders = components['schemas']['Spenders'];
export type SpendsRequest = components['schemas']['SpendsRequest'];
export type Spent = components['schemas']['Spent'];
export type Started = components['schemas']['Started'];
export type Stats = components['schemas']['Stats'];
export type Subscription = components['schemas']['Subscription'];
export type SubscriptionStatus = components['schemas']['SubscriptionStatus'];
export type Text = components['schemas']['Text'];
export type Timestamp = components['schemas']['Timestamp'];
export type Tone = components['schemas']['Tone'];
export type UnreadableProduct = components['schemas']['UnreadableProduct'];
export type Url = components['schemas']['Url'];
export type Usage = components['schemas']['Usage'];
export type UsageRow = components['schemas']['UsageRow'];
export type Verdict = components['schemas']['Verdict'];
export type ResponseProblem = components['responses']['Problem'];
export type $defs = Record<string, never>;
export interface operations {
    health: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Acknowledged"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    getAccount: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Account"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    deleteAccount: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Acknowledged"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    listCaps: {
        parameters: {
            query?: {
                /** @description 50 if left out. */
                limit?: number;
                /** @description The `next` of the page before. */
                cursor?: string;
            };
            header?: never;
            path: {
                id: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["List_Cap"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    setCap: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["schemas"]["Id"];
                spender: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["CapRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Cap"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    deleteCap: {
        parameters: {
            query?: {
                /** @description `credits` if left out. */
                balance?: string;
            };
            header?: never;
            path: {
                id: components["schemas"]["Id"];
                spender: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Acknowledged"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    openCheckout: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["CheckoutRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Destination"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    getCheckout: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["schemas"]["Id"];
                checkout: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Checkout"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    listGrants: {
        parameters: {
            query?: {
                /** @description The name of a balance. All if left out. */
                balance?: string;
                /** @description 50 if left out. */
                limit?: number;
                /** @description The `next` of the page before. */
                cursor?: string;
            };
            header?: never;
            path: {
                id: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["List_Grant"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    grant: {
        parameters: {
            query?: never;
            header: {
                /** @description Scoped to the account. UTF-8 is taken too, but many HTTP libraries cannot send it. */
                "Idempotency-Key": string;
            };
            path: {
                id: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["GrantRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    /** @description `true` if the key had been used for the same request. */
                    "Idempotent-Replayed"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Booked"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    revokeGrant: {
        parameters: {
            query?: never;
            header: {
                /** @description Scoped to the account. UTF-8 is taken too, but many HTTP libraries cannot send it. */
                "Idempotency-Key": string;
            };
            path: {
                id: components["schemas"]["Id"];
                entry: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["RevokeRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    /** @description `true` if the key had been used for the same request. */
                    "Idempotent-Replayed"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Booked"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    hold: {
        parameters: {
            query?: never;
            header: {
                /** @description Scoped to the account. UTF-8 is taken too, but many HTTP libraries cannot send it. */
                "Idempotency-Key": string;
            };
            path: {
                id: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["HoldRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    /** @description `true` if the key had been used for the same request. */
                    "Idempotent-Replayed"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Held"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    getHold: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["schemas"]["Id"];
                hold: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Hold"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    captureHold: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["schemas"]["Id"];
                hold: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["AmountRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Held"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    releaseHold: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["schemas"]["Id"];
                hold: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Held"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    listEntries: {
        parameters: {
            query?: {
                /** @description The name of a balance, or `*` for all. `credits` if left out. */
                balance?: string;
                kind?: components["schemas"]["EntryKind"];
                /** @description By `created_at`, and inclusive. */
                since?: components["schemas"]["Timestamp"];
                /** @description By `created_at`, and inclusive. */
                until?: components["schemas"]["Timestamp"];
                /** @description 50 if left out. */
                limit?: number;
                /** @description The `next` of the page before. */
                cursor?: string;
            };
            header?: never;
            path: {
                id: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["List_Entry"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    givePass: {
        parameters: {
            query?: never;
            header: {
                /** @description Scoped to the account. UTF-8 is taken too, but many HTTP libraries cannot send it. */
                "Idempotency-Key": string;
            };
            path: {
                id: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PassRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    /** @description `true` if the key had been used for the same request. */
                    "Idempotent-Replayed"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PassReply"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    endPass: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["schemas"]["Id"];
                pass: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PassReply"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    openPortal: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PortalRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Portal"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    getRecharge: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["schemas"]["Id"];
                balance: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Recharge"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    setRecharge: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["schemas"]["Id"];
                balance: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["RechargeRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Recharge"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    deleteRecharge: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["schemas"]["Id"];
                balance: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Acknowledged"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    spend: {
        parameters: {
            query?: never;
            header: {
                /** @description Scoped to the account. UTF-8 is taken too, but many HTTP libraries cannot send it. */
                "Idempotency-Key": string;
            };
            path: {
                id: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SpendRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    /** @description `true` if the key had been used for the same request. */
                    "Idempotent-Replayed"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Booked"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    refundSpend: {
        parameters: {
            query?: never;
            header: {
                /** @description Scoped to the account. UTF-8 is taken too, but many HTTP libraries cannot send it. */
                "Idempotency-Key": string;
            };
            path: {
                id: components["schemas"]["Id"];
                entry: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["AmountRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    /** @description `true` if the key had been used for the same request. */
                    "Idempotent-Replayed"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Booked"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    cancelSubscription: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["schemas"]["Id"];
                subscription: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Account"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    resumeSubscription: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["schemas"]["Id"];
                subscription: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Account"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    getUsage: {
        parameters: {
            query?: {
                /** @description A UTC date, and inclusive. If left out, the first day of the month of `until`. */
                since?: string;
                /** @description A UTC date, and inclusive. If left out, the last day of this month. */
                until?: string;
                /** @description `credits` if left out. */
                balance?: string;
                /** @description `day` if left out. */
                by?: "day" | "reason" | "spender";
                /** @description A CSV file has a header row, up to 10,000 rows, and the `next` of a list in the header `Next-Cursor`. */
                format?: "json" | "csv";
            };
            header?: never;
            path: {
                id: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Usage"];
                    "text/csv": string;
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    listAccounts: {
        parameters: {
            query?: {
                /** @description That of the account's subscription. */
                status?: components["schemas"]["SubscriptionStatus"];
                plan?: string;
                /** @description Whether the subscription is set to cancel. */
                ending?: boolean;
                /** @description 50 if left out. */
                limit?: number;
                /** @description The `next` of the page before. */
                cursor?: string;
                /** @description A CSV file has a header row, up to 10,000 rows, and the `next` of a list in the header `Next-Cursor`. */
                format?: "json" | "csv";
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["List_AccountSummary"];
                    "text/csv": string;
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    getDossier: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Dossier"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    resolveDuplicate: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["DuplicateRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Resolution"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    forecastAccount: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ForecastRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Forecast"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    mergeAccount: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["MergeRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Merge"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    listAlerts: {
        parameters: {
            query?: {
                /** @description Lists the open alerts that have been dismissed, in place of the others. */
                dismissed?: boolean;
                /** @description 50 if left out. */
                limit?: number;
                /** @description The `next` of the page before. */
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["List_Alert"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    dismissAlert: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                alert: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Acknowledged"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    listAudit: {
        parameters: {
            query?: {
                account_id?: string;
                /** @description 50 if left out. */
                limit?: number;
                /** @description The `next` of the page before. */
                cursor?: string;
                /** @description A CSV file has a header row, up to 10,000 rows, and the `next` of a list in the header `Next-Cursor`. */
                format?: "json" | "csv";
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["List_AuditRecord"];
                    "text/csv": string;
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    listEvents: {
        parameters: {
            query?: {
                id?: string;
                status?: components["schemas"]["EventStatus"];
                provider?: string;
                /** @description A whole type, or else words that the type must have. */
                type?: string;
                /** @description The events that an alert counts. */
                set?: components["schemas"]["EventSet"];
                /** @description The provider's id of the object that the event carries. */
                object?: string;
                account_id?: string;
                /** @description By `occurred_at`, and inclusive. */
                since?: components["schemas"]["Timestamp"];
                /** @description By `occurred_at`, and inclusive. */
                until?: components["schemas"]["Timestamp"];
                /** @description 50 if left out. */
                limit?: number;
                /** @description The `next` of the page before. */
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["List_Event"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    getEvent: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                provider: components["schemas"]["Id"];
                event: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EventDetail"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    getHealth: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Health"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    importAccount: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ImportRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Imported"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    link: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["LinkRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Linking"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    listReconciliations: {
        parameters: {
            query?: {
                /** @description 50 if left out. */
                limit?: number;
                /** @description The `next` of the page before. */
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["List_RunSummary"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    startReconciliation: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["ReconciliationRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Started"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    getReconciliation: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                run: components["schemas"]["Id"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Reconciliation"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    replay: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["ReplayRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Replay"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    getCreditsReport: {
        parameters: {
            query?: {
                /** @description In UTC, such as `2027-03`. This month if left out. */
                month?: string;
                /** @description A CSV file has a header row, up to 10,000 rows, and the `next` of a list in the header `Next-Cursor`. */
                format?: "json" | "csv";
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CreditsReport"];
                    "text/csv": string;
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    getRevenueReport: {
        parameters: {
            query?: {
                /** @description A CSV file has a header row, up to 10,000 rows, and the `next` of a list in the header `Next-Cursor`. */
                format?: "json" | "csv";
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RevenueReport"];
                    "text/csv": string;
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    search: {
        parameters: {
            query: {
                /** @description An account id, an e-mail address or any provider's id, whole. */
                q: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["List_Match"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    checkSetup: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Setup"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    getShards: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Shards"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    exportShards: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["ExportRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Export"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    moveToShards: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MoveProgress"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    restoreShard: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["RestoreRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Restored"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    getStats: {
        parameters: {
            query?: {
                /** @description 14 if left out. */
                days?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Stats"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    listPlans: {
        parameters: {
            query?: {
                /** @description Asks the providers now, and fails if they do not answer. */
                fresh?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Plans"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    spendMany: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SpendsRequest"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SpendResults"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    receivePolarEvent: {
        parameters: {
            query?: never;
            header: {
                "webhook-id": string;
                "webhook-timestamp": string;
                "webhook-signature": string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": Record<string, never>;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Received"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    receiveStripeEvent: {
        parameters: {
            query?: never;
            header: {
                "Stripe-Signature": string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": Record<string, never>;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Received"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
}
