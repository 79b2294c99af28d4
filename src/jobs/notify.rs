//! Tells the app, at least once, that an account has changed or that something has happened to it.

use billing::AccountId;
use billing::time::Time;
use futures_util::future::join_all;
use serde::Serialize;
use serde_json::json;

use crate::App;
use crate::account::accounts::state;
use crate::account::notices::{self, Notice, OwedNotice};
use crate::account::outbox;
use crate::app::agenda::Job;
use crate::credits::accounts;
use crate::directory::routes;
use crate::error::Result;
use crate::hash::hash;
use crate::ports::{Place, Statement};
use crate::settings::Notify;
use crate::signatures::standard_webhooks;
use crate::store::Batch;
use crate::wire::notification::{BalanceLow, Notification, RechargeFailed};

/// A Worker may wait on six connections at once.
const CONNECTIONS: usize = 6;

struct Message {
    account: AccountId,
    /// It is the same on every try, so that the app can tell a repeat.
    id: String,
    body: String,
    /// What to store once the app has taken it.
    receipt: Statement,
}

pub async fn step(app: &App, place: Place) -> Result<()> {
    let Some(target) = &app.settings.notify else { return Ok(()) };
    let (mut batch, now, page) = (Batch::default(), app.now(), i64::try_from(CONNECTIONS).unwrap_or(1));
    let (changed, noted) = (
        batch.ask(routes::owed_notifications(now, page).at(place)),
        batch.ask(routes::owed_notices(now, page).at(place)),
    );
    let rows = app.store.run(batch).await?;
    let messages = claim(app, &rows.all(&changed)?, &rows.all(&noted)?).await?;
    let mut batch = Batch::default();
    for some in messages.chunks(CONNECTIONS) {
        batch.extend(join_all(some.iter().map(|message| send(app, target, message))).await.into_iter().flatten());
    }
    let next = batch.ask(routes::next_notification().at(place));
    app.store.run(batch).await?.one(&next)?.inspect(|at| app.want(Job::Notify(place), *at));
    Ok(())
}

/// Gives the messages that no other invocation has claimed first. An account that cannot be read is left out, so that
/// it does not hold back the others.
async fn claim(app: &App, changed: &[AccountId], noted: &[(AccountId, String)]) -> Result<Vec<Message>> {
    let (mut batch, now) = (Batch::default(), app.now());
    let updates: Vec<_> = (changed.iter())
        .map(|account| (account, batch.ask(outbox::claim(account, now)), batch.ask(state(account, now, None))))
        .collect();
    let one_offs: Vec<_> = (noted.iter())
        .map(|(account, id)| {
            (account, id, batch.ask(notices::claim(account, id, now)), batch.ask(state(account, now, None)))
        })
        .collect();
    if batch.is_empty() {
        return Ok(vec![]);
    }
    let rows = app.store.run(batch).await?;
    let updates = updates.into_iter().filter_map(|(account, claim, state)| {
        rows.first(&claim).ok()??;
        let state = rows.one(&state).ok()?;
        let revision = state.revision;
        let body = Notification::account_updated(accounts::view(app, account, state), revision, now);
        Message::new(account, &revision, &body, outbox::delivered(account, revision, now))
    });
    let one_offs = one_offs.into_iter().filter_map(|(account, id, claim, state)| {
        let OwedNotice { notice, created_at } = rows.first(&claim).ok()??;
        notice_message(id, notice, accounts::view(app, account, rows.one(&state).ok()?), created_at)
    });
    Ok(updates.chain(one_offs).collect())
}

fn notice_message(id: &str, notice: Notice, account: billing::standing::Account, at: Time) -> Option<Message> {
    let (owner, receipt) = (account.id.clone(), notices::delivered(&account.id, id));
    match notice {
        Notice::BalanceLow { balance, threshold } => {
            Message::new(&owner, &id, &BalanceLow::new(balance, threshold, account, at), receipt)
        }
        Notice::RechargeFailed { balance, reason } => {
            Message::new(&owner, &id, &RechargeFailed::new(balance, reason, account, at), receipt)
        }
    }
}

impl Message {
    /// `subject` tells it from the account's other messages.
    fn new(account: &AccountId, subject: &impl Serialize, body: &impl Serialize, receipt: Statement) -> Option<Self> {
        let id = format!("msg_{}", hash(&(account, subject)));
        Some(Self { account: account.clone(), id, body: serde_json::to_string(body).ok()?, receipt })
    }
}

/// Returns the receipt if the app took the message.
async fn send(app: &App, target: &Notify, message: &Message) -> Option<Statement> {
    // Without a secret it stays owed, and its failures raise the alert.
    target.keys.first()?;
    let (Message { account, id, body, receipt }, timestamp) = (message, app.now().seconds().to_string());
    let signature = standard_webhooks::sign(&target.keys, id, &timestamp, body);
    let headers = [
        ("content-type", "application/json"),
        ("webhook-id", id),
        ("webhook-timestamp", &timestamp),
        ("webhook-signature", &signature),
    ];
    match app.outbound.send("POST", &target.url, &headers, body).await {
        Ok(reply) if reply.is_success() => Some(receipt.clone()),
        // The error is left out, because it may quote the URL, which may hold a secret.
        refused => {
            app.log(
                "warn",
                "notification",
                json!({"account_id": account, "status": refused.ok().map(|reply| reply.status)}),
            );
            None
        }
    }
}
