//! Changes that have been announced for an account's shard, and that the directory must follow.

use billing::time::Time;
use billing::{AccountId, Key};
use serde::{Deserialize, Serialize};

use super::sql;
use crate::ports::Statement;
use crate::store::Query;
use crate::store::bind::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IntentKind {
    /// Records leave the account.
    Handover,
    /// The account gives up its claims on objects that it has never stored.
    Release,
    Deletion,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Intent {
    pub account: AccountId,
    pub id: String,
    pub kind: IntentKind,
    /// Only a handover has this and a subject.
    pub to: Option<AccountId>,
    pub subject: Option<Key>,
}

impl Intent {
    pub fn new(account: &AccountId, id: String, kind: IntentKind) -> Self {
        Self { account: account.clone(), id, kind, to: None, subject: None }
    }

    pub fn concerns(&self, account: &AccountId) -> bool {
        self.account == *account || self.to.as_ref() == Some(account)
    }

    /// Raises if another intent or a handover is in the way.
    pub fn begin(&self, now: Time) -> Statement {
        let Self { account, id, kind, to, subject } = self;
        statement!(sql::IntentBegin { account, id, kind: Word(kind), to, subject, now })
    }

    /// Raises if another request has finished it.
    pub fn guard(&self) -> Statement {
        statement!(sql::IntentGuard { account: self.account, id: self.id })
    }

    pub fn end(&self) -> Statement {
        statement!(sql::IntentEnd { account: self.account, id: self.id })
    }
}

pub fn unfinished() -> Query<Intent> {
    statement!(sql::IntentList {}).into()
}
