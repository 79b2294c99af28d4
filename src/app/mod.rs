//! One invocation: its settings, its ports, and the providers on top of them.

pub mod agenda;
pub mod cache;
pub mod crons;
pub mod queue;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use billing::AccountId;
use billing::alerts::{AlertKind, Condition};
use billing::time::{Time, Timestamp};
use serde_json::Value;

use self::agenda::{Agenda, Job};
use self::cache::Cache;
use crate::directory::alerts;
use crate::error::{Error, Result};
use crate::ports::{Bucket, Host, Place, Ports, Queue};
use crate::providers::polar::Polar;
use crate::providers::stripe::Stripe;
use crate::providers::{Outbound, Provider};
use crate::settings::Settings;
use crate::store::{Learnt, ShardSet, Store, StoreError};

/// In seconds. A step that is still running has nearly always ended by then.
const PATIENCE_WITH_A_MOVE: i64 = 2;

/// What an isolate keeps between invocations. Nothing depends on it for being right.
#[derive(Default)]
pub struct Memory {
    /// An isolate can outlive a change of its bindings, so this is kept for each mode and number of shards.
    learnt: Mutex<Vec<(Deployment, Arc<Learnt>)>>,
    cache: Mutex<Cache>,
}

type Deployment = (Option<&'static str>, Option<u16>);

impl Memory {
    fn learnt_as(&self, deployment: Deployment) -> Arc<Learnt> {
        let mut all = self.learnt.lock().unwrap_or_else(PoisonError::into_inner);
        let known = all.iter().find(|(other, _)| *other == deployment).map(|(_, learnt)| learnt.clone());
        known.unwrap_or_else(|| {
            let learnt = Arc::<Learnt>::default();
            all.push((deployment, learnt.clone()));
            learnt
        })
    }
}

#[derive(Clone)]
pub struct App(Arc<Invocation>);

pub struct Invocation {
    pub(crate) settings: Settings,
    pub(crate) store: Store,
    pub(crate) outbound: Arc<Outbound>,
    pub(crate) providers: Vec<Box<dyn Provider>>,
    pub(crate) queue: Option<Arc<dyn Queue>>,
    pub(crate) archive: Option<Arc<dyn Bucket>>,
    pub(crate) host: Arc<dyn Host>,
    memory: Arc<Memory>,
    agenda: Mutex<Agenda>,
}

impl std::ops::Deref for App {
    type Target = Invocation;

    fn deref(&self) -> &Invocation {
        &self.0
    }
}

impl App {
    pub fn new(ports: Ports, setting: &dyn Fn(&str) -> Option<String>, memory: Arc<Memory>) -> Self {
        let Ports { database, shards, network, queue, archive, host } = ports;
        let settings = Settings::read(setting);
        let outbound = Arc::new(Outbound::new(network, host.clone()));
        let mut providers: Vec<Box<dyn Provider>> = vec![];
        if let Some(config) = settings.stripe.clone() {
            providers.push(Box::new(Stripe { config, outbound: outbound.clone() }));
        }
        if let Some(config) = settings.polar.clone() {
            providers.push(Box::new(Polar { config, outbound: outbound.clone(), sunset: OnceLock::new() }));
        }
        // Settings that are wrong must not claim a new database for their mode.
        let mode = settings.mode().filter(|_| settings.problems.is_empty());
        // Nor may they fix the number of shards.
        let shards = shards.filter(|_| settings.problems.is_empty());
        let learnt = memory.learnt_as((mode, shards.as_ref().map(|_| settings.shard_count)));
        let shards = shards.map(|port| ShardSet::new(port, settings.shard_count, host.clone()));
        let store = Store::new(database, shards, mode, learnt);
        Self(Arc::new(Invocation {
            settings,
            store,
            outbound,
            providers,
            queue,
            archive,
            host,
            memory,
            agenda: Mutex::default(),
        }))
    }
}

impl Invocation {
    pub(crate) fn now(&self) -> Time {
        self.outbound.now()
    }

    pub(crate) fn provider(&self, name: &str) -> Option<&dyn Provider> {
        self.providers.iter().map(Box::as_ref).find(|provider| provider.name() == name)
    }

    pub(crate) fn new_id(&self, prefix: &str) -> String {
        format!("{prefix}_{:016x}{:016x}", self.host.random(), self.host.random())
    }

    /// Whether the invocation may still make this many D1 calls, and as many fetches.
    pub(crate) fn has_room(&self, calls: u32) -> bool {
        self.store.calls_left().min(self.outbound.budget.left()) >= calls
    }

    pub(crate) fn cache(&self) -> MutexGuard<'_, Cache> {
        self.memory.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn agenda(&self) -> MutexGuard<'_, Agenda> {
        self.agenda.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Puts a job on the agenda, unless it would have nowhere to send to.
    pub(crate) fn want(&self, job: Job, at: Time) {
        let pointless = match job {
            Job::Notify(_) => self.settings.notify.is_none(),
            Job::Announce => self.settings.alert_url.is_none(),
            Job::Archive(_) => self.archive.is_none(),
            _ => false,
        };
        if !pointless {
            self.agenda().add(job, at);
        }
    }

    /// Puts the job of the account's own database on the agenda.
    pub(crate) fn want_for(&self, account: &AccountId, job: fn(Place) -> Job, at: Time) {
        self.want(job(self.store.likely_home(account)), at);
    }

    /// Sees to the errors that no retry will cure. A fault in Tallyhook itself opens an alert. A step of the move to
    /// shards is finished by a job, in case whoever began it has died.
    pub(crate) async fn attend_to(&self, error: &Error) {
        if matches!(error, Error::Store(StoreError::Moving)) {
            self.want(Job::Move, self.now().plus(PATIENCE_WITH_A_MOVE));
        }
        if !error.is_internal() {
            return;
        }
        let message = format!("Tallyhook has met an error of its own: {error}. The logs say where.");
        let condition = Condition::new(AlertKind::InternalError, "", Some(message));
        if self.store.write(alerts::set(&condition, None, self.now())).await.is_ok() {
            self.want(Job::Announce, self.now());
        }
    }

    /// `fields` is a JSON object.
    pub(crate) fn log(&self, level: &str, message: &str, mut fields: Value) {
        if let Some(fields) = fields.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
            fields.insert("level".into(), level.into());
            fields.insert("message".into(), message.into());
            fields.insert("time".into(), serde_json::json!(Timestamp(self.now())));
        }
        self.host.log(&fields.to_string());
    }
}

/// The provider that a request names, or the only one that is set up.
pub fn provider_for<'a>(app: &'a App, name: Option<&str>) -> Result<&'a dyn Provider> {
    match (name.map(|name| name.trim().to_lowercase()), app.providers.as_slice()) {
        (Some(name), _) if crate::providers::NAMES.contains(&name.as_str()) => {
            app.provider(&name).ok_or_else(|| Error::NotConfigured(format!("no key is set for {name}")))
        }
        (Some(_), _) => {
            Err(Error::Invalid(format!("`provider` must be one of {}", crate::providers::NAMES.join(", "))))
        }
        (None, [only]) => Ok(only.as_ref()),
        (None, []) => Err(Error::NotConfigured("neither STRIPE_SECRET_KEY nor POLAR_ACCESS_TOKEN is set".into())),
        (None, _) => Err(Error::Invalid("`provider` is needed, because more than one is set up".into())),
    }
}
