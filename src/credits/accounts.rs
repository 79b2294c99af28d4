//! Reading an account, its ledger and its grants.

use billing::settle::Occasion;
use billing::standing::{Account, BalanceRecord, BalanceView};
use billing::{AccountId, BalanceName};

use super::gate::{self, gated};
use crate::App;
use crate::account::accounts::{self, AccountState, Gate};
use crate::account::archive;
use crate::account::entries::{self, Filter};
use crate::account::grants::{self, Grant};
use crate::archiving::reading::{self, LedgerPage};
use crate::error::Result;
use crate::store::{Batch, Rows};

pub fn view(app: &App, account: &AccountId, state: AccountState) -> Account {
    Account::new(account, state.standing.unwrap_or_default(), state.balances, &app.settings.policy.free_plan, app.now())
}

pub(super) fn balance_view(app: &App, record: BalanceRecord) -> BalanceView {
    BalanceView::new(record, &app.settings.policy.free_plan, app.now())
}

/// The occasion is `Use` if it is the app that asks.
pub async fn read(app: &App, account: &AccountId, occasion: Occasion<'_>) -> Result<Account> {
    let usage = gate::usage(app, occasion);
    let build = |batch: &mut Batch, now| batch.ask(accounts::state(account, now, usage.as_ref()));
    let answer = |rows: &Rows, slot| Ok(Some(rows.one(&slot)?).filter(|state: &AccountState| state.gate != Gate::Due));
    Ok(view(app, account, gated(app, account, occasion, build, answer).await?))
}

/// The page goes on into the archive if the database has too few entries for it.
pub async fn ledger(app: &App, account: &AccountId, filter: &Filter, limit: i64) -> Result<LedgerPage> {
    let build = |batch: &mut Batch, now| {
        let gate = batch.ask(accounts::gate(account, now, None));
        (gate, batch.ask(entries::list(account, filter, limit)), batch.ask(archive::state(account)))
    };
    let answer = |rows: &Rows, (gate, listed, archived)| match rows.one(&gate)? {
        Gate::Due => Ok(None),
        Gate::Ready | Gate::Deleted => Ok(Some((rows.all(&listed)?, rows.one(&archived)?))),
    };
    let (listed, archived) = gated(app, account, Occasion::Routine, build, answer).await?;
    reading::fill_page(app, account, &archived, filter, listed, usize::try_from(limit).unwrap_or_default()).await
}

pub async fn grants(
    app: &App,
    account: &AccountId,
    balance: Option<&BalanceName>,
    before: Option<i64>,
    limit: i64,
) -> Result<Vec<Grant>> {
    gate::list(app, account, |_| grants::list(account, balance, before, limit)).await
}
