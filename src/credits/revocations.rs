//! Revoking a grant. With nothing due, it is one round trip.

use billing::Credits;
use billing::settle::Occasion;

use super::gate::gated;
use super::idempotency::{Booked, Keyed, book};
use crate::App;
use crate::account::entries::{Cause, EntryKind, Source};
use crate::account::entry_ids::EntryId;
use crate::account::ledger::Ledger;
use crate::account::spends::KeyedRequest;
use crate::app::agenda::Job;
use crate::error::{Error, Result};
use crate::store::{Batch, Rows};

/// Without an amount, it takes back all that is left.
pub async fn revoke(app: &App, keyed: &Keyed, entry_id: &str, amount: Option<Credits>) -> Result<Booked> {
    let grant = EntryId::read(entry_id).ok_or_else(no_such_entry)?;
    let hash = keyed.hash(EntryKind::Revocation, &(entry_id, amount));
    let source = Source { entry: Some(entry_id.into()), ..Source::of(Cause::Request) };
    let request = KeyedRequest { entry: keyed.entry(EntryKind::Revocation, source, &hash), usage: None };
    let notify = app.settings.notify.is_some();
    let build = |batch: &mut Batch, now| {
        Ledger::new(batch, &keyed.account, now, app.host.random()).revoke(&request, grant, amount, notify)
    };
    let answer = |rows: &Rows, (outcome, left)| {
        let refusal = rows.first(&left)?.map_or_else(|| Some(no_such_entry()), |left| refusal(left, amount));
        book(app, rows.one(&outcome)?, &hash, |_| refusal)
    };
    let booked = gated(app, &keyed.account, Occasion::Routine, build, answer).await?;
    if booked.entry.is_some() {
        app.want_for(&keyed.account, Job::Notify, app.now());
    }
    Ok(booked)
}

fn no_such_entry() -> Error {
    Error::NotFound("the account has no entry with that id".into())
}

fn refusal(left: Option<Credits>, amount: Option<Credits>) -> Option<Error> {
    let Some(left) = left else {
        return Some(Error::Invalid(
            "only a grant that the app, an operator or an import made can be revoked; refund a payment at its provider"
                .into(),
        ));
    };
    (amount > Some(left)).then(|| Error::Invalid(format!("`amount` is more than can be revoked: {left} is left")))
}
