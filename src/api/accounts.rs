//! The app's routes for an account and its credits.

use billing::grants::GrantKind;
use billing::settle::Occasion;
use billing::time::{DAY, MINUTE};

use super::call::Call;
use super::reply::{Reply, acknowledged, idempotent, json};
use super::wire::common::{Acknowledged, List};
use super::wire::credits::{
    AmountRequest, Booked, Bucket, Entry, Grant, GrantFilters, GrantRequest, Held, Hold, HoldRequest, LedgerFilters,
    RevokeRequest, SpendRequest,
};
use super::wire::input::{Amount, BalanceName, NoFields, Paging, Text, serial};
use crate::account::entry_ids::EntryId;
use crate::archiving::reading::LedgerPage;
use crate::credits::idempotency::Keyed;
use crate::credits::spends::Spend;
use crate::credits::{accounts, holds, revocations, spends};
use crate::error::{Error, Result};
use crate::wire::account::Account;
use crate::wire::timestamp::Timestamp;

fn keyed(call: &Call, balance: Option<BalanceName>, reason: Option<Text>) -> Result<Keyed> {
    let (account, key, balance) = (call.account()?, call.idempotency_key()?, balance.unwrap_or_default().0);
    Ok(Keyed { account, key, balance, spenders: vec![], reason: reason.map(|reason| reason.0), metadata: None })
}

/// Read an account
///
/// One that has never been seen is on the free plan.
#[utoipa::path(get, path = "/v1/accounts/{id}", operation_id = "getAccount", tag = "accounts", responses((status = 200, body = Account)))]
pub async fn read(call: Call) -> Result<Reply> {
    let (account, app) = (call.account()?, call.app);
    Ok(json(&Account::from(accounts::read(&app, &account, Occasion::Use).await?)))
}

/// Delete an account
///
/// Erases what is personal and keeps the amounts. It cannot be undone, and is refused while a subscription is live.
#[utoipa::path(delete, path = "/v1/accounts/{id}", operation_id = "deleteAccount", tag = "accounts", responses((status = 200, body = Acknowledged)))]
pub async fn delete(mut call: Call) -> Result<Reply> {
    let NoFields {} = call.json().await?;
    let (account, app) = (call.account()?, call.app);
    crate::operating::deletion::delete(&app, &account).await.map(|()| acknowledged())
}

/// List an account's ledger
///
/// A filtered page of archived entries can be short or empty. The ledger ends only where `next` is null.
#[utoipa::path(get, path = "/v1/accounts/{id}/ledger", operation_id = "listEntries", tag = "accounts", params(LedgerFilters, Paging), responses((status = 200, body = List<Entry>)))]
pub async fn ledger(call: Call) -> Result<Reply> {
    let (account, filters, paging, app) =
        (call.account()?, call.query::<LedgerFilters>()?, call.query::<Paging>()?, call.app);
    let (limit, filter) = (paging.limit()?, filters.filter(paging.cursor(EntryId::read)?.map(|entry| entry.seq))?);
    let LedgerPage { entries, stopped_at } = accounts::ledger(&app, &account, &filter, limit + 1).await?;
    let page = List::<Entry>::page(entries, limit, |entry| entry.id.to_string());
    Ok(json(&List { next: page.next.or(stopped_at.map(|id| id.to_string())), ..page }))
}

/// List the bonuses and purchased credits that have something left
#[utoipa::path(get, path = "/v1/accounts/{id}/grants", operation_id = "listGrants", tag = "credits", params(GrantFilters, Paging), responses((status = 200, body = List<Grant>)))]
pub async fn grants(call: Call) -> Result<Reply> {
    let (account, filters, paging, app) =
        (call.account()?, call.query::<GrantFilters>()?, call.query::<Paging>()?, call.app);
    let limit = paging.limit()?;
    let page = accounts::grants(&app, &account, filters.balance()?.as_ref(), paging.cursor(serial)?, limit + 1).await?;
    Ok(json(&List::<Grant>::page(page, limit, |grant| grant.id.to_string())))
}

/// Spend credits
///
/// All or nothing: the daily allowance first, then other allowances, then bonuses, then packs.
#[utoipa::path(post, path = "/v1/accounts/{id}/spends", operation_id = "spend", tag = "credits", request_body = SpendRequest, responses((status = 200, body = Booked)))]
pub async fn spend(mut call: Call) -> Result<Reply> {
    let SpendRequest { amount, balance, spenders, reason, metadata } = call.json().await?;
    let keyed = Keyed {
        spenders: spenders.unwrap_or_default().0,
        metadata: metadata.map(|json| json.0),
        ..keyed(&call, balance, reason)?
    };
    let app = call.app;
    let booked = spends::spend(&app, &Spend::new(keyed, amount.credits())).await?;
    Ok(idempotent(booked.replayed, &Booked::from(booked)))
}

/// Refund a spend
///
/// The credits return to the grants that they came from. The entry of a captured hold can be refunded too.
#[utoipa::path(post, path = "/v1/accounts/{id}/spends/{entry}/refund", operation_id = "refundSpend", tag = "credits", request_body = Option<AmountRequest>, responses((status = 200, body = Booked)))]
pub async fn refund(mut call: Call) -> Result<Reply> {
    let AmountRequest { amount } = call.json().await?;
    let (keyed, entry, app) = (keyed(&call, None, None)?, call.param(1), call.app);
    let booked = spends::refund(&app, &keyed, &entry, amount.map(Amount::credits)).await?;
    Ok(idempotent(booked.replayed, &Booked::from(booked)))
}

/// Grant credits
#[utoipa::path(post, path = "/v1/accounts/{id}/grants", operation_id = "grant", tag = "credits", request_body = GrantRequest, responses((status = 200, body = Booked)))]
pub async fn grant(mut call: Call) -> Result<Reply> {
    let GrantRequest { amount, balance, bucket, expires_at, reason } = call.json().await?;
    let (keyed, app) = (keyed(&call, balance, reason)?, call.app);
    let kind = match bucket {
        Some(Bucket::Purchased) if expires_at.is_some() => {
            return Err(Error::Invalid("`expires_at`: purchased credits never expire".into()));
        }
        Some(Bucket::Purchased) => GrantKind::Purchased,
        Some(Bucket::Bonus) | None => GrantKind::Bonus,
    };
    let booked = spends::grant(&app, &keyed, kind, amount.credits(), expires_at.map(Timestamp::time)).await?;
    Ok(idempotent(booked.replayed, &Booked::from(booked)))
}

/// Revoke a grant
///
/// Takes back what is left of a grant that the app, an operator or an import made. `entry` is null if nothing was left.
#[utoipa::path(post, path = "/v1/accounts/{id}/grants/{entry}/revoke", operation_id = "revokeGrant", tag = "credits", request_body = Option<RevokeRequest>, responses((status = 200, body = Booked)))]
pub async fn revoke(mut call: Call) -> Result<Reply> {
    let RevokeRequest { amount, reason } = call.json().await?;
    let (keyed, entry, app) = (keyed(&call, None, reason)?, call.param(1), call.app);
    let booked = revocations::revoke(&app, &keyed, &entry, amount.map(Amount::credits)).await?;
    Ok(idempotent(booked.replayed, &Booked::from(booked)))
}

/// Hold credits
#[utoipa::path(post, path = "/v1/accounts/{id}/holds", operation_id = "hold", tag = "credits", request_body = HoldRequest, responses((status = 200, body = Held)))]
pub async fn hold(mut call: Call) -> Result<Reply> {
    let HoldRequest { amount, balance, spenders, expires_in, reason, metadata } = call.json().await?;
    let keyed = Keyed {
        spenders: spenders.unwrap_or_default().0,
        metadata: metadata.map(|json| json.0),
        ..keyed(&call, balance, reason)?
    };
    let app = call.app;
    let expires_in = expires_in.unwrap_or(Amount(15 * MINUTE)).within("expires_in", 1..=30 * DAY)?;
    let held = holds::open(&app, &keyed, amount.credits(), expires_in).await?;
    Ok(idempotent(held.replayed, &Held::from(held)))
}

/// Read a hold
#[utoipa::path(get, path = "/v1/accounts/{id}/holds/{hold}", operation_id = "getHold", tag = "credits", responses((status = 200, body = Hold)))]
pub async fn read_hold(call: Call) -> Result<Reply> {
    let (account, id, app) = (call.account()?, call.param(1), call.app);
    Ok(json(&Hold::from(holds::read(&app, &account, &id).await?)))
}

/// Capture a hold
///
/// Spends the real cost and returns the rest. Above the hold, or after it has expired, it takes what the account has
/// and reports the `shortfall`.
#[utoipa::path(post, path = "/v1/accounts/{id}/holds/{hold}/capture", operation_id = "captureHold", tag = "credits", request_body = Option<AmountRequest>, responses((status = 200, body = Held)))]
pub async fn capture(mut call: Call) -> Result<Reply> {
    let AmountRequest { amount } = call.json().await?;
    let (account, id, app) = (call.account()?, call.param(1), call.app);
    Ok(json(&Held::from(holds::capture(&app, &account, &id, amount.map(Amount::credits)).await?)))
}

/// Release a hold
#[utoipa::path(post, path = "/v1/accounts/{id}/holds/{hold}/release", operation_id = "releaseHold", tag = "credits", responses((status = 200, body = Held)))]
pub async fn release(mut call: Call) -> Result<Reply> {
    let NoFields {} = call.json().await?;
    let (account, id, app) = (call.account()?, call.param(1), call.app);
    Ok(json(&Held::from(holds::release(&app, &account, &id).await?)))
}
