//! Finds whatever has an id or an e-mail address that an operator has typed.

use std::collections::BTreeSet;

use billing::time::Time;
use billing::{AccountId, Key, Money};
use serde::Deserialize;

use super::{customers, sql};
use crate::store::Query;
use crate::store::bind::Json;

#[derive(Debug, Default, Deserialize)]
pub struct Match {
    pub kind: String,
    pub provider: Option<String>,
    pub id: String,
    pub account_id: Option<AccountId>,
    pub email: Option<String>,
    /// That of the account.
    pub plan: Option<String>,
    pub status: Option<String>,
    pub event_type: Option<String>,
    pub amount: Option<Money>,
    pub currency: Option<String>,
    pub at: Option<Time>,
}

impl Match {
    pub fn of_account(account: AccountId) -> Self {
        Self { kind: "account".into(), id: account.to_string(), account_id: Some(account), ..Self::default() }
    }
}

/// The search is several queries, because D1 unites at most five in one.
pub fn queries(typed: &str, providers: &[&str]) -> Vec<Query<Match>> {
    let (id, email) = (typed.trim(), customers::searchable(typed));
    let keys: Vec<Key> = providers.iter().map(|provider| Key::new(provider, id)).collect();
    let mut queries = vec![
        statement!(sql::SearchByKey { keys: Json(&keys), email }),
        statement!(sql::SearchById { account_ids: Json(&BTreeSet::from([typed, id])), id }),
    ];
    queries.extend(email.contains('@').then(|| statement!(sql::SearchByEmail { email, typed: id })));
    queries.into_iter().map(Query::from).collect()
}
