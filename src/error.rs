//! Why a flow did not do what was asked. The text is for the caller, and never holds a secret.

use billing::{AccountId, Credits};

use crate::account::caps::Cap;
use crate::ports::{OutOfCalls, PortError};
use crate::providers::ProviderError;
use crate::store::StoreError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    InvalidSignature(&'static str),
    #[error("{0}")]
    Unauthorized(&'static str),
    #[error("the account has {available} credits, and {needed} are needed")]
    Insufficient { available: Credits, needed: Credits },
    #[error("this would take \"{}\" past its cap of {} on `{}`, of which {} are used", .0.spender, .0.amount, .0.balance, .0.used)]
    CapReached(Cap),
    #[error("the account has had its trial")]
    TrialUsed,
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    IdempotencyConflict(&'static str),
    #[error("the hold has been {0} already")]
    HoldClosed(&'static str),
    #[error("the account has open holds; capture or release them, or wait until they expire")]
    HoldsOpen,
    /// The text names what is open.
    #[error("{0} is open for another price, quantity, currency or `save_card`; pass `replace` to end it")]
    CheckoutOpen(String),
    #[error("{0}")]
    AlreadySubscribed(String),
    #[error("subscription {0} has ended, so it cannot be resumed; open a checkout")]
    SubscriptionEnded(String),
    #[error(
        "the account has no customer of its own: it has bought nothing yet, or bought as another account's customer"
    )]
    NoCustomer,
    #[error("what `confirm` was given for has changed; look at it again")]
    SelectionChanged,
    #[error("another request to keep subscription {0} is in progress; preview again")]
    OtherChoice(String),
    #[error("a refund of payment {0} may be on its way; repeat the request in two minutes")]
    RefundUnderWay(String),
    #[error("`customer` has been imported for, or linked to, account \"{0}\"; link it if it should move")]
    CustomerLinked(AccountId),
    #[error("the body is larger than {0} bytes")]
    TooLarge(usize),
    #[error("{0}")]
    NotConfigured(String),
    #[error("the archive did not answer: {0}")]
    Archive(PortError),
    #[error("other requests keep changing this account; try again")]
    Contended,
    #[error(transparent)]
    OutOfCalls(#[from] OutOfCalls),
    #[error(transparent)]
    Provider(ProviderError),
    #[error(transparent)]
    Store(StoreError),
}

impl From<ProviderError> for Error {
    fn from(error: ProviderError) -> Self {
        match error {
            ProviderError::OutOfCalls(error) => Self::OutOfCalls(error),
            other => Self::Provider(other),
        }
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::OutOfCalls(error) => Self::OutOfCalls(error),
            other => Self::Store(other),
        }
    }
}

impl Error {
    pub fn deleted() -> Self {
        Self::NotFound("the account has been deleted".into())
    }

    /// Whether the provider is failing as a whole, so that the next object would fare no better.
    pub fn is_an_outage(&self) -> bool {
        use ProviderError::{RateLimited, Refused, Unavailable, UnknownVersion};
        matches!(
            self,
            Self::Provider(Unavailable(_) | RateLimited(_) | UnknownVersion(_) | Refused { status: 401 | 403, .. })
        )
    }

    /// Whether Tallyhook itself is at fault, so that trying again cannot help.
    pub fn is_internal(&self) -> bool {
        matches!(self, Self::Store(StoreError::Internal(_)))
    }

    pub fn key_reused() -> Self {
        Self::IdempotencyConflict("this Idempotency-Key has been used for another request")
    }
}

/// Turns the error of a batch that lost to another request into `None`.
pub fn unless_lost<T>(result: Result<T, StoreError>) -> Result<Option<T>> {
    match result {
        Err(StoreError::Conflict(_)) => Ok(None),
        other => Ok(Some(other?)),
    }
}
