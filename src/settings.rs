//! The Worker's variables and secrets.

use billing::settle::Policy;
use billing::terms::warnings::{ineffective_keys, unknown_keys};
use billing::terms::{Keys, Metadata, PriceKind, Terms, unquoted};
use billing::time::DAY;

use crate::providers::{polar, stripe};
use crate::signatures::standard_webhooks;

const MIN_KEY_CHARS: usize = 24;
/// A hold may be open for 30 days, and D1 can be restored to 30 days ago. Neither may reach an archived entry.
const MIN_LEDGER_DAYS: u16 = 35;
/// A report makes a few calls to every shard, and they must fit into one invocation.
const MOST_SHARDS: u16 = 256;

pub struct Settings {
    pub api_keys: Vec<String>,
    pub admin_keys: Vec<String>,
    pub stripe: Option<stripe::Config>,
    pub polar: Option<polar::Config>,
    pub live: Option<bool>,
    pub policy: Policy,
    /// `FREE_PLAN` is set. Without it, the policy has a free plan that gives nothing.
    pub has_free_plan: bool,
    /// In seconds.
    pub payload_retention: i64,
    /// In seconds. Without it, no entry is moved to the archive.
    pub ledger_retention: Option<i64>,
    /// In bytes. A Worker cannot ask which plan it is on.
    pub database_limit: u64,
    /// It counts only if `SHARDS` is bound.
    pub shard_count: u16,
    pub alert_url: Option<String>,
    pub notify: Option<Notify>,
    pub version: Option<String>,
    /// What is wrong with them. While anything is, only the set-up check works, since a guess could cost money.
    pub problems: Vec<String>,
    /// What is wrong with those that cannot: a key that is too short, the chat's URL, the notifications' settings,
    /// an unknown key in the free plan, the retention of the ledger.
    pub flaws: Vec<String>,
}

pub struct Notify {
    pub url: String,
    pub keys: Vec<Vec<u8>>,
}

struct Reader<'a> {
    setting: &'a dyn Fn(&str) -> Option<String>,
    problems: Vec<String>,
}

impl Settings {
    pub fn read(setting: &dyn Fn(&str) -> Option<String>) -> Self {
        let mut read = Reader { setting, problems: vec![] };
        let stripe = read.stripe();
        let (polar, polar_live) = read.polar().unzip();
        let stripe_live = stripe.as_ref().and_then(|config| config.live);
        if stripe_live.zip(polar_live).is_some_and(|(stripe, polar)| stripe != polar) {
            read.problems.push("STRIPE_SECRET_KEY and POLAR_SERVER are of different modes, test and live".into());
        }
        let mut lesser = Reader { setting, problems: vec![] };
        let (free_plan, ignored_keys) = read.free_plan();
        lesser.problems.extend(ignored_keys);
        Self {
            api_keys: lesser.keys("API_KEY"),
            admin_keys: lesser.keys("ADMIN_KEY"),
            stripe,
            polar,
            live: stripe_live.or(polar_live),
            policy: Policy { grace: i64::from(read.number("GRACE_DAYS", 7)) * DAY, free_plan },
            has_free_plan: read.text("FREE_PLAN").is_some(),
            payload_retention: i64::from(read.number("PAYLOAD_RETENTION_DAYS", 90)) * DAY,
            ledger_retention: lesser.ledger_retention(),
            database_limit: u64::from(read.number("DATABASE_LIMIT_MB", 10_000)) * 1_000_000,
            shard_count: read.shard_count(),
            alert_url: lesser.url("ALERT_WEBHOOK_URL"),
            notify: lesser.notify(),
            version: read.text("WORKER_VERSION"),
            problems: read.problems,
            flaws: lesser.problems,
        }
    }

    pub fn mode(&self) -> Option<&'static str> {
        self.live.map(|live| if live { "live" } else { "test" })
    }
}

impl Reader<'_> {
    fn text(&self, name: &str) -> Option<String> {
        (self.setting)(name).map(|text| unquoted(&text).to_owned()).filter(|text| !text.is_empty())
    }

    fn list(&self, name: &str) -> Vec<String> {
        self.items(name, unquoted)
    }

    fn items(&self, name: &str, clean: fn(&str) -> &str) -> Vec<String> {
        let text = (self.setting)(name).unwrap_or_default();
        text.split([',', '\n']).map(clean).filter(|item| !item.is_empty()).map(str::to_owned).collect()
    }

    /// A secret that callers show counts with its quotes too, since they may have been given it that way.
    fn accepted(&self, name: &str) -> Vec<String> {
        let mut secrets = self.list(name);
        let as_typed = self.items(name, str::trim).into_iter().filter(|secret| !unquoted(secret).is_empty());
        let quoted: Vec<_> = as_typed.filter(|secret| !secrets.contains(secret)).collect();
        secrets.extend(quoted);
        secrets
    }

    fn keys(&mut self, name: &str) -> Vec<String> {
        let (keys, short): (Vec<_>, Vec<_>) =
            self.accepted(name).into_iter().partition(|key| key.chars().count() >= MIN_KEY_CHARS);
        if !short.is_empty() {
            self.problems.push(format!("{name} holds a key of fewer than {MIN_KEY_CHARS} characters"));
        }
        keys
    }

    fn number(&mut self, name: &str, default: u16) -> u16 {
        self.text(name).map_or(Ok(default), |text| text.parse()).unwrap_or_else(|_| {
            self.problems.push(format!("{name} is not a whole number from 0 to {}", u16::MAX));
            default
        })
    }

    fn ledger_retention(&mut self) -> Option<i64> {
        const NAME: &str = "LEDGER_RETENTION_DAYS";
        let days = self.text(NAME)?.parse::<u16>().ok().filter(|days| *days >= MIN_LEDGER_DAYS);
        if days.is_none() {
            self.problems.push(format!("{NAME} is not a whole number from {MIN_LEDGER_DAYS} to {}", u16::MAX));
        }
        days.map(|days| i64::from(days) * DAY)
    }

    fn shard_count(&mut self) -> u16 {
        let count = self.text("SHARD_COUNT").map_or(Some(64), |text| text.parse().ok());
        count.filter(|count| (1..=MOST_SHARDS).contains(count)).unwrap_or_else(|| {
            self.problems.push(format!("SHARD_COUNT is not a whole number from 1 to {MOST_SHARDS}"));
            0
        })
    }

    fn flag(&mut self, name: &str) -> bool {
        self.text(name).map_or(Ok(false), |text| text.to_lowercase().parse()).unwrap_or_else(|_| {
            self.problems.push(format!("{name} must be true or false"));
            false
        })
    }

    fn url(&mut self, name: &str) -> Option<String> {
        let url = self.text(name)?;
        if !url.parse::<http::Uri>().is_ok_and(|url| matches!(url.scheme_str(), Some("http" | "https"))) {
            self.problems.push(format!("{name} is not an http or https URL"));
        }
        Some(url)
    }

    fn api_base(&mut self, name: &str, default: &str) -> String {
        self.url(name).as_deref().unwrap_or(default).trim_end_matches('/').into()
    }

    fn stripe(&mut self) -> Option<stripe::Config> {
        let (keys, webhook_secrets) = (self.list("STRIPE_SECRET_KEY"), self.accepted("STRIPE_WEBHOOK_SECRET"));
        if keys.is_empty() && webhook_secrets.is_empty() {
            return None;
        }
        let is = |mode: &str| {
            keys.iter().all(|key| {
                key.get(..8).is_some_and(|start| start == format!("sk_{mode}_") || start == format!("rk_{mode}_"))
            })
        };
        let live = [("live", true), ("test", false)]
            .into_iter()
            .find(|(mode, _)| !keys.is_empty() && is(mode))
            .map(|(_, live)| live);
        if live.is_none() {
            self.problems
                .push("STRIPE_SECRET_KEY must be set, and start with sk_test_, rk_test_, sk_live_ or rk_live_".into());
        }
        let api_base = self.api_base("STRIPE_API_BASE", "https://api.stripe.com");
        let managed_payments = self.flag("STRIPE_MANAGED_PAYMENTS");
        Some(stripe::Config { secret_key: keys.into_iter().next(), webhook_secrets, api_base, live, managed_payments })
    }

    fn polar(&mut self) -> Option<(polar::Config, bool)> {
        let (tokens, webhook_secrets) = (self.list("POLAR_ACCESS_TOKEN"), self.accepted("POLAR_WEBHOOK_SECRET"));
        if tokens.is_empty() && webhook_secrets.is_empty() {
            return None;
        }
        let server = self.text("POLAR_SERVER").map_or_else(|| "production".into(), |server| server.to_lowercase());
        if server != "production" && server != "sandbox" {
            self.problems.push("POLAR_SERVER must be production or sandbox".into());
        }
        let live = server != "sandbox";
        let api_base =
            self.api_base("POLAR_API_BASE", if live { "https://api.polar.sh" } else { "https://sandbox-api.polar.sh" });
        let api_version = self.text("POLAR_API_VERSION");
        Some((polar::Config { access_token: tokens.into_iter().next(), webhook_secrets, api_base, api_version }, live))
    }

    /// Returns the plan, and a message for each of its keys that is ignored.
    fn free_plan(&mut self) -> (Terms, Vec<String>) {
        const NAME: &str = "FREE_PLAN";
        let read = |text: String| {
            let metadata: Metadata =
                serde_json::from_str(&text).map_err(|error| format!("{NAME} is not a JSON object: {error}"))?;
            let keys = Keys::read(NAME, &[&metadata]).map_err(|error| error.to_string())?;
            let terms = keys.terms(PriceKind::Recurring, 1).map_err(|error| error.to_string())?;
            let ignored = unknown_keys(NAME, &metadata)
                .chain(ineffective_keys(&keys, PriceKind::Recurring))
                .map(|key| key.to_string())
                .collect();
            Ok((if keys.names_a_plan() { terms } else { Terms { plan: "free".into(), ..terms } }, ignored))
        };
        let plan = self.text(NAME).map(read).transpose().unwrap_or_else(|problem| {
            self.problems.push(problem);
            None
        });
        plan.unwrap_or_else(|| (Terms { plan: "free".into(), ..Terms::default() }, vec![]))
    }

    fn notify(&mut self) -> Option<Notify> {
        let url = self.url("NOTIFY_URL")?;
        let keys: Option<Vec<_>> =
            self.list("NOTIFY_SECRET").iter().map(|secret| standard_webhooks::key_of(secret)).collect();
        let keys = keys.unwrap_or_default();
        if keys.is_empty() {
            self.problems.push("NOTIFY_URL needs NOTIFY_SECRET: whsec_ and then base64".into());
        }
        Some(Notify { url, keys })
    }
}
