//! Alerts.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::events::EventSelection;
use crate::directory::alerts;
use crate::operating;
use crate::wire::timestamp::Timestamp;

#[derive(Serialize, ToSchema)]
pub struct Alert {
    id: String,
    kind: AlertKind,
    #[schema(required)]
    account_id: Option<String>,
    message: String,
    first_seen: Timestamp,
    last_seen: Timestamp,
    dismissed: bool,
    /// Null unless it counts events.
    #[schema(required)]
    events: Option<EventSelection>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AlertFilters {
    /// Lists the open alerts that have been dismissed, in place of the others.
    pub dismissed: Option<bool>,
}

impl From<alerts::Alert> for Alert {
    fn from(alert: alerts::Alert) -> Self {
        Self {
            id: alert.id,
            kind: alert.kind.into(),
            account_id: alert.account_id.map(Into::into),
            message: alert.message,
            first_seen: alert.first_seen.into(),
            last_seen: alert.last_seen.into(),
            dismissed: alert.dismissed,
            events: operating::alerts::EventSelection::counted_by(alert.kind, &alert.subject).map(Into::into),
        }
    }
}

mirror! {
    pub enum AlertKind from billing::alerts::AlertKind {
        DuplicateSubscription,
        UnknownStatus,
        PaymentAfterEnd,
        ReversedWithAccess,
        ForeignProduct,
        AbandonedCheckoutPaid,
        PaymentForDeletedAccount,
        BrokenAccount,
        DatabaseRestored,
        EventsBacklog,
        EventsFailing,
        DeadEvent,
        UnmatchedPayment,
        BadSignatures,
        EndpointDisabled,
        CatchUpFailing,
        ApiVersionRetiring,
        CronStopped,
        DatabaseSize,
        Reconciliation,
        NotificationsFailing,
        InternalError,
        UnpaidAccess,
        EarlyDowngrade,
        TwoAccountsNamed,
        UnreadableProduct,
        PaymentGaveNothing,
        OverageUnpaid,
        ChargeStuck,
        WebhooksMissing,
        ArchiveFailing,
        ShardDown,
    }
}
