//! What a person should hear about.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AlertKind {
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

/// One thing that can be wrong with one subject. Its alert is open while it has a message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    pub kind: AlertKind,
    pub subject: String,
    pub message: Option<String>,
    /// A number that grows with each new cause, such as that of the newest event. A dismissed alert then comes back.
    pub cause: Option<i64>,
}

impl Condition {
    pub fn new(kind: AlertKind, subject: &str, message: Option<String>) -> Self {
        Self { kind, subject: subject.into(), message, cause: None }
    }

    pub fn with_cause(self, cause: Option<i64>) -> Self {
        Self { cause, ..self }
    }
}
