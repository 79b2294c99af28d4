//! The set-up check: keys and their permissions, mode, crons, subscribed events and product metadata.

use billing::alerts::{AlertKind, Condition};
use futures_util::future::{join_all, join3};

use crate::App;
use crate::app::crons::stopped_crons;
use crate::directory::stats;
use crate::error::Result;
use crate::inbox::endpoints::our_endpoints;
use crate::operating::shard_health;
use crate::providers::{Catalog, Endpoint, Permission, Provider, ProviderResult};
use crate::store::StoreError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckStatus {
    Ok,
    Warning,
    Failed,
}

#[derive(Debug)]
pub struct Check {
    pub name: String,
    pub status: CheckStatus,
    pub detail: String,
}

#[derive(Debug)]
pub struct Setup {
    /// No check has failed.
    pub ok: bool,
    /// `test` or `live`.
    pub mode: Option<&'static str>,
    pub checks: Vec<Check>,
    /// The settings can be read and the database can be used, so that more than this check can run.
    pub is_usable: bool,
    /// The causes of alerts that the check has seen to be gone.
    pub cured: Vec<Condition>,
}

type Verdict = (CheckStatus, String);

fn either(good: bool, if_good: &str, otherwise: CheckStatus, if_not: &str) -> Verdict {
    if good { (CheckStatus::Ok, if_good.into()) } else { (otherwise, if_not.into()) }
}

pub async fn database_answers(app: &App) -> bool {
    app.store.answers().await
}

async fn check_shards(app: &App) -> Result<Verdict> {
    let shards = shard_health::survey(app).await?;
    if let Some((shard, problem)) = shards.iter().find_map(|report| Some((report.shard, report.problem.as_ref()?))) {
        return Ok((CheckStatus::Failed, format!("Shard {shard} cannot be used: {problem}.")));
    }
    let (all_well, unmoved) =
        (format!("All {} answer.", shards.len()), "Accounts still live in D1. Run `tallyhook shards move`.");
    Ok(either(app.store.read_layout().await?.is_complete(), &all_well, CheckStatus::Warning, unmoved))
}

pub async fn check(app: &App) -> Setup {
    use CheckStatus::{Failed, Warning};
    let settings = &app.settings;
    let mut checks = vec![];
    let mut add = |name: &str, (status, detail): Verdict| checks.push(Check { name: name.into(), status, detail });
    let wrong = [settings.problems.as_slice(), &settings.flaws].concat();
    add("settings", either(wrong.is_empty(), "All can be read.", Failed, &wrong.join("; ")));
    add(
        "app key",
        either(!settings.api_keys.is_empty(), "API_KEY is set.", Failed, "API_KEY is not set, so the app is refused."),
    );
    let health = app.store.one(stats::health(app.now())).await;
    let is_usable = settings.problems.is_empty() && health.is_ok();
    match health {
        Ok(health) => {
            add("database", (CheckStatus::Ok, "It is migrated, and of the same mode as the keys.".into()));
            let stopped: Vec<_> =
                stopped_crons(&health, app.now()).filter_map(|(cron, since)| since.map(|_| cron)).collect();
            add(
                "crons",
                either(stopped.is_empty(), "None is overdue.", Warning, &format!("Overdue: {}.", stopped.join(", "))),
            );
        }
        // Shards are not asked while a setting is wrong, and that has been reported.
        Err(StoreError::OtherLayout) if !settings.problems.is_empty() => {}
        Err(error) => add("database", (Failed, error.to_string())),
    }
    add(
        "queue",
        either(
            app.queue.is_some(),
            "JOBS is bound.",
            Warning,
            "JOBS is not bound, so jobs move a few steps every 15 minutes.",
        ),
    );
    add(
        "alerts",
        either(
            settings.alert_url.is_some(),
            "They go to the chat.",
            Warning,
            "ALERT_WEBHOOK_URL is not set, so only the console shows them.",
        ),
    );
    if settings.ledger_retention.is_some() {
        let unbound = "LEDGER_RETENTION_DAYS is set, but ARCHIVE is not bound, so the ledger keeps growing.";
        add("archive", either(app.archive.is_some(), "ARCHIVE is bound.", Failed, unbound));
    }
    if app.store.has_shards() && is_usable {
        add("shards", check_shards(app).await.unwrap_or_else(|error| (Failed, error.to_string())));
    }
    if app.providers.is_empty() {
        add("provider", (Failed, "Neither STRIPE_SECRET_KEY nor POLAR_ACCESS_TOKEN is set.".into()));
    }
    // All calls are made side by side, so that a provider which does not answer costs one time-out and not one for each.
    let live = settings.mode() == Some("live");
    let asked =
        app.providers.iter().map(Box::as_ref).map(|at| join3(endpoint(at, live), at.catalog(), permissions(at)));
    let mut cured = vec![];
    for (provider, (endpoint, catalog, permissions)) in app.providers.iter().zip(join_all(asked).await) {
        let name = provider.name();
        cured.extend((endpoint.0 == CheckStatus::Ok).then(|| Condition::new(AlertKind::EndpointDisabled, name, None)));
        cured.extend(catalog.iter().flat_map(readable_products));
        let unset = format!("{}_WEBHOOK_SECRET is not set.", name.to_uppercase());
        add(&format!("{name} webhook secret"), either(provider.can_verify(), "It is set.", Failed, &unset));
        add(&format!("{name} webhook endpoint"), endpoint);
        add(&format!("{name} products"), products(catalog));
        add(&format!("{name} permissions"), permissions);
    }
    Setup { ok: checks.iter().all(|check| check.status != Failed), mode: settings.mode(), checks, is_usable, cured }
}

async fn endpoint(provider: &dyn Provider, live: bool) -> Verdict {
    let wanted = provider.webhook();
    let missing = |endpoint: &Endpoint| -> Vec<&str> {
        wanted.events.iter().filter(|event| !endpoint.events.contains(event)).map(String::as_str).collect()
    };
    let best = match our_endpoints(provider).await {
        Ok(ours) => ours.into_iter().min_by_key(|endpoint| (!endpoint.enabled, missing(endpoint).len())),
        Err(error) => return (CheckStatus::Warning, format!("The endpoints cannot be listed: {error}")),
    };
    match best {
        // In test mode a forwarder such as `stripe listen` may stand in for one.
        None => (
            if live { CheckStatus::Failed } else { CheckStatus::Warning },
            format!("No endpoint's URL ends in /webhooks/{}.", provider.name()),
        ),
        Some(endpoint) if !endpoint.enabled => (CheckStatus::Failed, "The endpoint is disabled.".into()),
        Some(endpoint) if !missing(&endpoint).is_empty() => {
            let is_usable = missing(&endpoint).iter().all(|event| wanted.optional.iter().any(|one| one == event));
            let severity = if is_usable { CheckStatus::Warning } else { CheckStatus::Failed };
            (severity, format!("It lacks these events: {}.", missing(&endpoint).join(", ")))
        }
        Some(endpoint) => {
            let version = endpoint.api_version.as_deref().unwrap_or("the account's default");
            let other = format!("Its API version is {version}. Tallyhook is tested with {}.", wanted.api_version);
            either(version == wanted.api_version, "It is enabled, with all the events.", CheckStatus::Warning, &other)
        }
    }
}

fn readable_products(catalog: &Catalog) -> impl Iterator<Item = Condition> {
    let on_sale = catalog.offers.iter().map(|offer| &offer.product);
    let readable = on_sale.filter(|product| catalog.problems.iter().all(|problem| problem.product != **product));
    readable.map(|product| Condition::new(AlertKind::UnreadableProduct, product, None))
}

/// `owner` is the id of a product or a price, with which `fault` begins.
fn named(catalog: &Catalog, owner: &str, fault: &impl std::fmt::Display) -> String {
    let name = catalog.products.get(owner).and_then(|product| product.name.as_ref());
    name.map_or_else(|| fault.to_string(), |name| format!("\"{name}\", {fault}"))
}

fn products(catalog: ProviderResult<Catalog>) -> Verdict {
    match catalog {
        Err(error) => (CheckStatus::Failed, error.to_string()),
        Ok(catalog) if !catalog.problems.is_empty() => {
            let problems = catalog.problems.iter().map(|problem| named(&catalog, &problem.product, problem));
            (CheckStatus::Failed, problems.collect::<Vec<_>>().join("; "))
        }
        Ok(catalog) if !catalog.warnings.is_empty() => {
            let warnings = catalog.warnings.iter().map(|warning| named(&catalog, &warning.product, warning));
            (CheckStatus::Warning, warnings.collect::<Vec<_>>().join(" "))
        }
        Ok(catalog) => {
            let count = format!("Prices on sale: {}.", catalog.offers.len());
            either(
                !catalog.offers.is_empty(),
                &count,
                CheckStatus::Warning,
                "No product has a `plan` or `credits` key.",
            )
        }
    }
}

async fn permissions(provider: &dyn Provider) -> Verdict {
    let missing = match provider.missing_permissions().await {
        Ok(missing) => missing,
        Err(error) => return (CheckStatus::Warning, format!("They cannot be tried: {error}")),
    };
    let describe = |Permission { name, only_for, .. }: &Permission| match only_for {
        Some(task) => format!("The key lacks {name}, so Tallyhook cannot {task}."),
        None => format!("The key lacks {name}."),
    };
    let is_essential = missing.iter().any(|permission| permission.only_for.is_none());
    let lacking: Vec<String> = missing.into_iter().map(describe).collect();
    let severity = if is_essential { CheckStatus::Failed } else { CheckStatus::Warning };
    either(lacking.is_empty(), "None is missing.", severity, &lacking.join(" "))
}
