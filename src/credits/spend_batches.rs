//! Many spends at once. Each stands alone, and one account's are applied in order.
//!
//! All of one database are first tried in one batch. The accounts that had something due are then settled in groups, each group in the
//! same batch as its spends. One account can roll a batch back, so whatever is left is tried account by account.

use std::collections::{BTreeMap, VecDeque};

use billing::AccountId;
use billing::settle::Occasion;
use billing::snapshot::Names;
use billing::time::Time;
use futures_util::future::join_all;

use super::gate::gated;
use super::idempotency::Booked;
use super::spends::{Spend, SpendSlots};
use crate::App;
use crate::error::{Error, Result};
use crate::settling::commit::{settled, write_stored};
use crate::settling::loading::{Fetched, Loading};
use crate::store::{Batch, Rows, StoreError};

/// A larger group would save round trips, but would more often lose its batch to another request for one of its accounts.
const ACCOUNTS_SETTLED_TOGETHER: usize = 20;

/// One account's spends, in order.
struct AccountSpends<'a> {
    account: &'a AccountId,
    /// Each has its place in the request.
    waiting: VecDeque<(usize, &'a Spend)>,
    answered: Vec<(usize, Result<Booked>)>,
}

impl AccountSpends<'_> {
    fn is_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    fn add(&self, app: &App, batch: &mut Batch, now: Time) -> Vec<SpendSlots> {
        self.waiting.iter().map(|(_, spend)| spend.add(app, batch, now)).collect()
    }

    /// The answers end before the first spend that found something due.
    fn answers(&self, app: &App, rows: &Rows, slots: &[SpendSlots]) -> Vec<Result<Booked>> {
        self.waiting
            .iter()
            .zip(slots)
            .map_while(|((_, spend), slots)| spend.answer(app, rows, slots).transpose())
            .collect()
    }

    fn take(&mut self, answers: Vec<Result<Booked>>) {
        let places = self.waiting.drain(..answers.len().min(self.waiting.len())).map(|(place, _)| place);
        self.answered.extend(places.zip(answers));
    }

    fn fail(&mut self, error: &Error) {
        self.answered.extend(self.waiting.drain(..).map(|(place, _)| (place, Err(error.clone()))));
    }
}

/// Gives a result for each spend, in the same order.
pub async fn spend_all(app: &App, spends: &[&Spend]) -> Vec<Result<Booked>> {
    let mut by_home = BTreeMap::<_, Vec<_>>::new();
    for account in by_account(spends) {
        by_home.entry(app.store.likely_home(account.account)).or_default().push(account);
    }
    join_all(by_home.values_mut().map(|accounts| spend_in_one_place(app, accounts))).await;
    let in_order: BTreeMap<_, _> = by_home.into_values().flatten().flat_map(|account| account.answered).collect();
    in_order.into_values().collect()
}

/// A shard that is down fails only the spends of its own accounts.
async fn spend_in_one_place(app: &App, accounts: &mut [AccountSpends<'_>]) {
    if let Err(error) = spend_together(app, accounts).await {
        for account in &mut *accounts {
            account.fail(&error);
        }
    }
    for account in accounts.iter_mut().filter(|account| account.is_waiting()) {
        if let Err(error) = spend_alone(app, account).await {
            app.attend_to(&error).await;
            account.fail(&error);
        }
    }
}

fn by_account<'a>(spends: &[&'a Spend]) -> Vec<AccountSpends<'a>> {
    let mut queues = BTreeMap::<_, VecDeque<_>>::new();
    for (place, &spend) in spends.iter().enumerate() {
        queues.entry(&spend.keyed.account).or_default().push_back((place, spend));
    }
    queues.into_iter().map(|(account, waiting)| AccountSpends { account, waiting, answered: vec![] }).collect()
}

/// It fails only if the database does not answer, or the request has no calls left.
async fn spend_together(app: &App, accounts: &mut [AccountSpends<'_>]) -> Result<()> {
    commit(app, Batch::default(), accounts.iter_mut().collect()).await?;
    let mut due: Vec<_> = accounts.iter_mut().filter(|account| account.is_waiting()).collect();
    for group in due.chunks_mut(ACCOUNTS_SETTLED_TOGETHER) {
        let settlements = settle(app, group).await?;
        commit(app, settlements, group.iter_mut().map(|account| &mut **account).collect()).await?;
    }
    Ok(())
}

/// An account that cannot be read, or that has a handover to finish, is left out. Its spends then find it still due.
async fn settle(app: &App, group: &[&mut AccountSpends<'_>]) -> Result<Batch> {
    let (mut loads, mut settlements) = (Batch::default(), Batch::default());
    let loadings: Vec<_> =
        group.iter().map(|one| Loading::new(app, &mut loads, Names::of_account(one.account))).collect();
    let rows = match run(app, loads).await {
        // It may be only the directory that is down, and an account that is tried alone can do without it.
        Err(_) if app.store.has_shards() => None,
        rows => rows?,
    };
    let Some(rows) = rows else { return Ok(settlements) };
    for (AccountSpends { account, .. }, loading) in group.iter().map(|one| &**one).zip(loadings) {
        if let Ok(Some(loaded)) = loading.read(&rows).map(Fetched::if_complete) {
            let settlement = settled(app, account, &loaded.snapshot, Occasion::Use);
            write_stored(app, &mut settlements, account, &loaded.snapshot, &settlement);
        }
    }
    Ok(settlements)
}

/// Runs the batch with the waiting spends at its end.
async fn commit(app: &App, mut batch: Batch, accounts: Vec<&mut AccountSpends<'_>>) -> Result<()> {
    let now = app.now();
    let slots: Vec<_> = accounts.iter().map(|account| account.add(app, &mut batch, now)).collect();
    let Some(rows) = run(app, batch).await? else { return Ok(()) };
    for (account, slots) in accounts.into_iter().zip(slots) {
        account.take(account.answers(app, &rows, &slots));
    }
    Ok(())
}

/// Gives `None` if there is nothing to run, or if one of the accounts has rolled the batch back.
async fn run(app: &App, batch: Batch) -> Result<Option<Rows>> {
    if batch.is_empty() {
        return Ok(None);
    }
    match app.store.run(batch).await {
        Err(StoreError::Conflict(_) | StoreError::Internal(_) | StoreError::Moving) => Ok(None),
        rows => Ok(Some(rows?)),
    }
}

async fn spend_alone(app: &App, spends: &mut AccountSpends<'_>) -> Result<()> {
    let answer = |rows: &Rows, slots: Vec<SpendSlots>| {
        Ok(Some(spends.answers(app, rows, &slots)).filter(|answers| answers.len() == slots.len()))
    };
    let answers = gated(app, spends.account, Occasion::Use, |batch, now| spends.add(app, batch, now), answer).await?;
    spends.take(answers);
    Ok(())
}
