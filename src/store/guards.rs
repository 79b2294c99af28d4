//! The constraints that are meant to refuse a batch, because another request came first.
//!
//! Any other constraint states an invariant. If it refuses a batch, Tallyhook has a bug, and trying again cannot help.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    /// Another request has settled the account since it was loaded.
    AccountVersion,
    /// Another request has stored a reading of the subscription.
    SubscriptionRevision,
    /// Another request has stored a reading of the payment's reversals.
    PaymentRevision,
    /// Another request has stored the subscription, the payment or the benefit first.
    StoredOnce,
    /// The object is on its way to an account, or the account that is to receive it has been deleted.
    Handover,
    /// One of the two accounts has been merged or deleted since the merge was previewed.
    Merge,
    /// The customer or the subscription of an unmatched event has found its account meanwhile.
    StillUnmatched,
    /// Another import or link has given the customer to another account.
    CustomerTaken,
    /// Another invocation has begun a try at the charge.
    ChargeTurn,
    /// Another invocation has taken this step of the job.
    JobStep,
    /// Another invocation has taken this step of the reconciliation.
    RunStep,
    /// Another invocation has stored what this step of the reconciliation listed.
    OneListingPerStep,
    /// Another request has opened a checkout for the same thing.
    OneOpenCheckout,
    /// Another request has opened a checkout since the providers were asked.
    CheckoutsInTurn,
    /// The idempotency key has made a hold of 0 already.
    OneHoldPerKey,
    /// Another request has granted the payment.
    OneGrantPerPayment,
    /// Another request has granted the window's allowance.
    OneAllowancePerWindow,
    /// Another request has granted the month's free credits.
    OneFreeAllowancePerMonth,
    /// Another request has granted the account's trial.
    OneTrialPerAccount,
    /// The account does not live in the database that was asked.
    Placement,
    /// Another request has taken this step of the move to shards.
    Move,
    /// The export has stood still for too long, or another one has begun.
    Export,
    /// Another intent or a handover is in the way, or another request has finished this intent.
    Intent,
    /// The intent has been aborted, or the parcel has been received already.
    Decided,
}

impl Guard {
    /// SQLite names a CHECK by its name, and a unique index by its columns.
    pub(super) fn named(constraint: &str) -> Option<Self> {
        Some(match constraint {
            "guard_account_version" => Self::AccountVersion,
            "guard_subscription_revision" => Self::SubscriptionRevision,
            "guard_payment_revision" => Self::PaymentRevision,
            "subscriptions.key" | "payments.key" | "benefits.key" => Self::StoredOnce,
            "guard_handover" => Self::Handover,
            "guard_merge" => Self::Merge,
            "guard_unmatched" => Self::StillUnmatched,
            "known_link" => Self::CustomerTaken,
            "guard_charge_turn" => Self::ChargeTurn,
            "guard_job_step" => Self::JobStep,
            "guard_run_step" => Self::RunStep,
            "sightings.run, sightings.step" => Self::OneListingPerStep,
            "checkouts.account_id, checkouts.slot" => Self::OneOpenCheckout,
            "checkouts.account_id, checkouts.number" => Self::CheckoutsInTurn,
            "holds.account_id, holds.id" => Self::OneHoldPerKey,
            "grants.payment, grants.starts_at, grants.balance, grants.lot" => Self::OneGrantPerPayment,
            "grants.subscription, grants.starts_at, grants.balance" => Self::OneAllowancePerWindow,
            "grants.account_id, grants.starts_at, grants.balance" => Self::OneFreeAllowancePerMonth,
            "grants.account_id, grants.balance" => Self::OneTrialPerAccount,
            "guard_placement" => Self::Placement,
            "guard_move" => Self::Move,
            "guard_export" => Self::Export,
            "guard_intent" | "intents.account_id" => Self::Intent,
            "decisions.account_id, decisions.id" => Self::Decided,
            _ => return None,
        })
    }
}
