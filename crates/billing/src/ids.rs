//! The ids of accounts, of passes, and of objects at the providers.

use serde::{Deserialize, Serialize};

pub const MAX_TEXT_CHARS: usize = 200;

/// Whether `text` will do as an account id, an idempotency key or a reason.
pub fn is_short_text(text: &str) -> bool {
    text.chars().take(MAX_TEXT_CHARS + 1).count() <= MAX_TEXT_CHARS && !text.chars().any(char::is_control)
}

/// The app's own id for a user or a workspace. It is compared exactly, and never trimmed or folded.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct AccountId(String);

impl AccountId {
    /// Gives `None` for text that is empty, is too long or has control characters.
    pub fn new(text: &str) -> Option<Self> {
        (!text.is_empty() && is_short_text(text)).then(|| Self(text.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<AccountId> for String {
    fn from(account: AccountId) -> Self {
        account.0
    }
}

impl std::fmt::Display for AccountId {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

/// An object at a provider, written `provider:id`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Key(String);

impl From<String> for Key {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl Key {
    pub fn new(provider: &str, id: &str) -> Self {
        Self(format!("{provider}:{id}"))
    }

    pub fn provider(&self) -> &str {
        self.0.split_once(':').map_or("", |(provider, _)| provider)
    }

    pub fn id(&self) -> &str {
        self.0.split_once(':').map_or(&self.0, |(_, id)| id)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct PassId(pub String);
