//! Merges one account into another.
//!
//! A first batch records the merge and moves the customers, so that every later event goes to the receiver. Then each
//! subscription, payment and pass is handed over, and last the account's own credits. Any request may stop after any
//! handover, and a repeat goes on with what is left.

use billing::access::Status;
use billing::passes::PassView;
use billing::settle::Occasion;
use billing::snapshot::Snapshot;
use billing::standing::{Account, Standing, SubscriptionView};
use billing::{AccountId, BalanceName, Credits};

use super::moving_credits::{self, MovingCredits};
use crate::App;
use crate::account::charges;
use crate::account::handover::{Departure, subject_of_account};
use crate::account::merging::{self, Belonging};
use crate::credits::accounts;
use crate::directory::customers::{self, LinkedCustomer};
use crate::directory::merges::{self, MergeRecord};
use crate::error::{Error, Result, unless_lost};
use crate::hash::hash;
use crate::settling::handover::hand_over;
use crate::settling::loading::load_account;
use crate::store::Batch;

/// What one handover needs, and then looking at what is left.
const STEP_CALLS: u32 = 14;

/// What was still to be moved when the request came.
#[derive(Debug)]
pub struct Merge {
    pub into: AccountId,
    /// To pass as `confirm`.
    pub token: String,
    /// False after a confirmation means that there is more to do: send the same again.
    pub done: bool,
    pub customers: Vec<LinkedCustomer>,
    /// Those that have not ended.
    pub subscriptions: Vec<SubscriptionView>,
    pub passes: Vec<PassView>,
    /// How many one-time payments there are.
    pub payments: usize,
    pub balances: Vec<MovingCredits>,
    pub warnings: Vec<String>,
}

/// One side of a merge, with nothing due.
struct Side {
    shown: Account,
    stored: Snapshot,
    merge: Option<MergeRecord>,
    customers: Vec<LinkedCustomer>,
    belongings: Vec<Belonging>,
    credits: Vec<(BalanceName, Credits)>,
    pending_charge: Option<String>,
}

impl Side {
    async fn load(app: &App, account: &AccountId) -> Result<Self> {
        let shown = accounts::read(app, account, Occasion::Routine).await?;
        let stored = load_account(app, account).await?;
        if stored.is_deleted() {
            return Err(Error::NotFound(format!("account {account} has been deleted")));
        }
        let mut batch = Batch::default();
        let (merge, customers) = (batch.ask(merges::of(account)), batch.ask(customers::of_account(account, None)));
        let (belongings, credits) = (batch.ask(merging::belongings(account)), batch.ask(merging::credits(account)));
        let pending_charge = batch.ask(charges::pending(account));
        let rows = app.store.run(batch).await?;
        Ok(Self {
            shown,
            stored,
            merge: rows.first(&merge)?,
            customers: rows.all(&customers)?,
            belongings: rows.all(&belongings)?,
            credits: rows.all(&credits)?,
            pending_charge: rows.first(&pending_charge)?,
        })
    }

    fn standing(&self) -> Standing {
        self.stored.account.as_ref().and_then(|record| record.standing.clone()).unwrap_or_default()
    }

    fn has_had_a_trial(&self) -> bool {
        self.stored.account.as_ref().and_then(|record| record.history.as_ref()).is_some_and(|past| past.trial.is_some())
    }
}

pub async fn merge(app: &App, account: &AccountId, into: &AccountId, confirm: Option<&str>) -> Result<Merge> {
    if account == into {
        return Err(Error::Invalid("`into` is the account itself".into()));
    }
    let (receiver, giver) = (Side::load(app, into).await?, Side::load(app, account).await?);
    check(&giver, into, &receiver)?;
    let mut merge = preview(&giver, into, &receiver);
    let Some(confirmed) = confirm else { return Ok(merge) };
    if confirmed != merge.token {
        return Err(Error::SelectionChanged);
    }
    if !merge.done {
        begin(app, account, &giver, &merge).await?;
        merge.done = carry_out(app, account, into).await?;
    }
    Ok(merge)
}

fn check(giver: &Side, into: &AccountId, receiver: &Side) -> Result<()> {
    let has_holds = giver.stored.account.as_ref().is_some_and(|record| !record.first_hold_expiry.is_empty());
    match (&giver.merge, &receiver.merge, &giver.pending_charge) {
        (_, Some(earlier), _) => Err(Error::Invalid(format!("`into` was itself merged, into {}", earlier.into))),
        (Some(earlier), ..) if earlier.into != *into => {
            Err(Error::Invalid(format!("the account has been merged already, into {}", earlier.into)))
        }
        (None, ..) if has_holds => Err(Error::HoldsOpen),
        (None, _, Some(charge)) => {
            Err(Error::AlreadySubscribed(format!("charge {charge} is being made; try again later")))
        }
        _ => Ok(()),
    }
}

fn preview(giver: &Side, into: &AccountId, receiver: &Side) -> Merge {
    let (has, gets) = (receiver.standing(), giver.standing());
    let ends_free_plan = has.plan.is_none() && gets.plan.is_some();
    let mut warnings = vec![];
    if has.billed().next().is_some() && gets.billed().next().is_some() {
        warnings.push("Both accounts have a subscription. Both keep charging until you resolve the duplicate.".into());
    }
    if receiver.stored.account.is_none() {
        warnings.push(format!("Account {into} has never been seen. Check its id."));
    }
    let customers: Vec<_> = giver.customers.iter().map(|customer| &customer.id).collect();
    let is_empty = customers.is_empty() && giver.belongings.is_empty() && giver.credits.is_empty();
    let has_a_trial_to_give = giver.has_had_a_trial() && !receiver.has_had_a_trial();
    Merge {
        into: into.clone(),
        // The token that began a merge stays good while it is worked off.
        token: giver
            .merge
            .as_ref()
            .map_or_else(|| hash(&(into, &customers, &giver.belongings, &giver.credits)), |merge| merge.token.clone()),
        done: giver.merge.is_some() && is_empty && !has_a_trial_to_give,
        customers: giver.customers.clone(),
        subscriptions: gets.subscriptions.into_iter().filter(|view| view.status != Status::Ended).collect(),
        passes: gets.passes,
        payments: giver.belongings.iter().filter(|one| one.subject.provider() == "payment").count(),
        balances: moving_credits::preview(giver.credits.iter().cloned(), &receiver.shown, ends_free_plan),
        warnings,
    }
}

async fn begin(app: &App, account: &AccountId, giver: &Side, merge: &Merge) -> Result<()> {
    let mut batch = Batch::default();
    if giver.merge.is_none() {
        merging::begin(&mut batch, account, giver.stored.account.as_ref().map_or(0, |record| record.version));
        merges::begin(&mut batch, account, &merge.into, &merge.token, app.now());
    }
    batch.add(merges::move_customers(account, &merge.into));
    // A repeat looks at both accounts again, and then says what stands in the way, if anything does.
    unless_lost(app.store.run(batch).await)?.map(drop).ok_or(Error::Contended)
}

/// Returns whether all was done.
async fn carry_out(app: &App, account: &AccountId, to: &AccountId) -> Result<bool> {
    if app.store.has_shards() {
        // The directory has heard of the merge only after the shard's guard, so a purchase may have slipped in between.
        app.store.write(crate::account::accounts::fence(account)).await?;
    }
    for Belonging { subject, revision } in &app.store.all(merging::belongings(account)).await? {
        if !app.has_room(STEP_CALLS) {
            return Ok(false);
        }
        hand_over(app, account, &Departure { subject, to, revision: *revision, is_deleted: false }).await?;
    }
    // The debt goes last, because a refund can add to it for as long as the account has a payment.
    let own = Departure { subject: &subject_of_account(account), to, revision: None, is_deleted: false };
    hand_over(app, account, &own).await?;
    // A handover that loses to another request does nothing, so only a look tells whether all has gone.
    let left = Side::load(app, account).await?;
    load_account(app, to).await?;
    Ok(left.belongings.is_empty() && left.credits.is_empty())
}
