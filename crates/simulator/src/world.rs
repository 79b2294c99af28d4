//! Time, and the unreliable way in which events, requests and crons reach the Worker.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use tallyhook_sandbox::{Action, CheckoutStatus, DAY, Event, HOUR, Made, Provider, Time};
use tallyhook_testkit::{ANNUAL_CRON, EXPIRY_CRON, RETRY_CRON, Response, Start};

use crate::balance::Balance;
use crate::catalog::Catalog;
use crate::checks::InOrder;
use crate::dice::Dice;
use crate::model::{Journal, View, Wallet};
use crate::stage::{Cause, Stage, Ticket};
use crate::workload::{Account, Call, Life, Weather};
use crate::{Checked, History};

pub const ACCOUNTS: usize = 6;
const QUARTER: i64 = 900;
/// More moves than any honest work needs.
const ENDLESS: usize = 200_000;

/// The directory's work, and then the accounts'.
const UNFINISHED: [&str; 2] = [
    "SELECT coalesce(
        (SELECT 'the ' || status || ' event ' || id || ': ' || coalesce(last_error, '') FROM events
            WHERE retry_at IS NOT NULL),
        (SELECT 'the handover of ' || subject FROM handovers),
        (SELECT 'the ' || kind || ' of ' || account_id FROM intents),
        (SELECT 'reconciliation ' || id FROM reconciliations WHERE status = 'running'),
        (SELECT name FROM jobs WHERE name LIKE 'catch_up%' AND state ->> 'pass_began' IS NOT NULL)) AS work",
    "SELECT coalesce(
        (SELECT 'a notification for ' || id FROM accounts WHERE notify_at IS NOT NULL),
        (SELECT 'a notice for ' || account_id FROM notices),
        (SELECT 'the ' || status || ' charge ' || id FROM charges WHERE due_at IS NOT NULL AND status <> 'past_due')) AS work",
];

const BACKFILLED: &str = "SELECT state ->> 'caught_up_to' AS until FROM jobs WHERE name = 'catch_up:stripe'";

pub fn account_id(account: usize) -> String {
    format!("user_{account}")
}

pub fn account_number(id: &str) -> Option<usize> {
    id.strip_prefix("user_")?.parse().ok()
}

/// Subscriptions move between an account and its partner, which spends in the same way.
pub fn partner(account: usize) -> usize {
    (account + ACCOUNTS / 2) % ACCOUNTS
}

#[derive(Clone, Debug)]
pub enum Task {
    /// An event, and how many more times the provider will try it.
    Deliver(Box<Event>, u32),
    Call(usize, Call),
    /// A buyer submits a checkout that the app gave them.
    Pay(usize, String),
    Act(usize, Action),
    SwitchOn(Provider),
}

pub struct World {
    pub stage: Box<dyn Stage>,
    /// The second Worker, in a history that has one.
    pub in_order: Option<InOrder>,
    pub dice: Dice,
    pub history: History,
    pub catalog: Catalog,
    pub journal: Journal,
    pub accounts: Vec<Account>,
    pub weather: Weather,
    pub agenda: BTreeMap<(Time, u64), Task>,
    /// When something has happened of which the Worker will get no event, since the faults last stopped.
    pub unheard: Vec<Time>,
    pub switched_off: BTreeSet<Provider>,
    /// The customers for which a link has been asked for and not yet answered.
    pub linking: BTreeSet<String>,
    /// Each debit whose end is decided: its invoice, and how often that had failed before.
    pub debits: BTreeSet<(String, usize)>,
    pub notifies: bool,
    /// The app makes one call at a time, and repeats it at once.
    pub is_careful: bool,
    scheduled: u64,
    in_flight: BTreeMap<Ticket, Task>,
    /// The next cron that runs even if there is no work.
    idle_cron: Time,
    last_cron: Time,
}

impl World {
    pub fn new(mut stage: Box<dyn Stage>, in_order: Option<InOrder>, mut dice: Dice, verbose: bool) -> Self {
        let catalog = Catalog::new(&mut stage.outside().sandbox, dice.percent(80));
        let shop_in_app = [(); ACCOUNTS / 2].map(|()| dice.percent(35));
        Self {
            stage,
            in_order,
            catalog,
            history: History::new(verbose),
            journal: Journal::default(),
            accounts: (0..ACCOUNTS).map(|account| Account::new(account, shop_in_app[account % 3], &mut dice)).collect(),
            dice,
            weather: Weather::default(),
            agenda: BTreeMap::new(),
            unheard: Vec::new(),
            switched_off: BTreeSet::new(),
            linking: BTreeSet::new(),
            debits: BTreeSet::new(),
            notifies: false,
            is_careful: false,
            scheduled: 0,
            in_flight: BTreeMap::new(),
            idle_cron: 0,
            last_cron: 0,
        }
    }

    pub fn now(&self) -> Time {
        self.stage.now() / 1000
    }

    pub fn note(&mut self, account: Option<usize>, text: String) {
        self.history.note(self.now(), account, text);
    }

    /// Looks at one account through the model.
    pub fn view<T>(&mut self, account: usize, look: impl FnOnce(View, &mut Account, &mut Dice) -> T) -> T {
        let (now, outside) = (self.now(), self.stage.outside());
        let view =
            View { truth: outside.sandbox.truth(), journal: &self.journal, account, balance: Balance::Credits, now };
        look(view, &mut self.accounts[account], &mut self.dice)
    }

    pub fn wallet<T>(&mut self, account: usize, balance: Balance, look: impl FnOnce(View, &mut Wallet) -> T) -> T {
        self.view(account, |view, state, _| look(view.on(balance), &mut state.wallets[balance]))
    }

    /// Tells the model's wallets that every event is in.
    pub fn catch_up(&mut self, account: usize) {
        for &balance in self.catalog.balances() {
            self.wallet(account, balance, |view, wallet| wallet.catch_up(view));
        }
    }

    pub fn accounts_in_use(&self) -> Vec<usize> {
        (0..ACCOUNTS).filter(|&account| self.accounts[account].life == Life::InUse).collect()
    }

    pub fn schedule(&mut self, delay: i64, task: Task) {
        self.scheduled += 1;
        self.agenda.insert((self.now() + delay, self.scheduled), task);
    }

    /// Makes something happen at a provider, a second after the last thing, unless the provider refuses.
    pub fn act(&mut self, account: Option<usize>, action: Action) -> Option<Made> {
        self.stage.advance_to((self.now() + 1) * 1000);
        let told = self.describe(&action);
        let made = self.stage.outside().sandbox.act(action).ok()?;
        if let Some(account) = account.filter(|_| !made.customer.is_empty()) {
            self.journal.buyers.entry(made.customer.clone()).or_insert(account);
        }
        if let Some(account) = account {
            let processing = self.stage.outside().sandbox.truth().checkouts.get(&made.payment).map(|it| it.status);
            if processing == Some(CheckoutStatus::Processing) {
                // A Polar debit has no order yet, and ends within two weeks.
                let (delay, succeeds) = (self.dice.up_to(14 * DAY), self.dice.percent(75));
                self.schedule(
                    delay,
                    Task::Act(account, Action::SettleDebit { payment: made.payment.clone(), succeeds }),
                );
            }
        }
        let ids = [&made.customer, &made.subscription, &made.payment, &made.refund, &made.dispute];
        let new: Vec<_> = ids.into_iter().filter(|id| !id.is_empty() && !told.contains(*id)).cloned().collect();
        self.note(account, format!("{told} -> {}", new.join(" ")));
        self.post_events();
        Some(made)
    }

    fn describe(&self, action: &Action) -> String {
        let Value::Object(fields) = json!(action) else { return String::new() };
        let empty = [json!(null), json!(false), json!(0), json!([])];
        let told = fields.iter().filter(|(name, value)| *name != "action" && !empty.contains(value));
        let told: Vec<_> = told.map(|(name, value)| format!("{name}={}", self.name_of(value))).collect();
        format!("{} {}", self.name_of(&fields["action"]).to_uppercase(), told.join(" "))
    }

    pub fn name_of(&self, value: &Value) -> String {
        let named = self.catalog.names.iter().find(|(id, _)| value == id).map(|&(_, name)| name);
        named.or(value.as_str()).map_or_else(|| value.to_string(), str::to_owned)
    }

    pub fn go_unheard(&mut self) {
        self.unheard.push(self.now());
        self.idle_cron = self.idle_cron.min(self.now() + 7 * DAY);
    }

    /// Stripe lists events for 30 days, so the crons may not be skipped for that long once one is lost. A weekly run is
    /// enough, unless faults have stopped several in a row.
    fn longest_pause_of_crons(&mut self) -> i64 {
        let rows = self.stage.sql(BACKFILLED);
        let backfilled = rows.first().and_then(|row| row["until"].as_i64()).unwrap_or(0);
        let at_risk = backfilled..self.now() - 3 * 7 * DAY;
        if self.unheard.iter().any(|time| at_risk.contains(time)) { QUARTER } else { 7 * DAY }
    }

    fn begin(&mut self, task: Task) -> Checked {
        let (request, cause, told) = match &task {
            Task::Deliver(event, _) => {
                let cause = Cause { kind: "webhooks", account: self.account_of(event) };
                (event.request(self.now()), cause, format!("{} {}", event.kind, event.object))
            }
            Task::Call(account, call) => {
                self.accounts[*account].days_of_use.insert(self.stage.now() / 1000 / DAY);
                let cause = Cause { kind: call.kind(), account: Some(*account) };
                (self.request(*account, call), cause, call.to_string())
            }
            Task::Pay(account, checkout) => return self.pay(*account, checkout),
            Task::Act(account, action) => {
                if let Some(made) = self.act(Some(*account), action.clone()) {
                    self.journal.note_disturbance(&made.subscription, self.now());
                }
                return Ok(());
            }
            Task::SwitchOn(provider) => {
                self.switched_off.remove(provider);
                self.act(None, Action::SetEndpoint { provider: *provider, enabled: true });
                return Ok(());
            }
        };
        let ticket = self.stage.start(request.into(), cause);
        self.note(cause.account, format!("#{ticket} {told}"));
        self.in_flight.insert(ticket, task);
        Ok(())
    }

    fn finish(&mut self, ticket: Ticket, response: Option<Response>) -> Checked {
        match self.in_flight.remove(&ticket) {
            Some(Task::Deliver(event, tries)) => match response.map(|response| response.status().as_u16()) {
                Some(200) => {}
                None | Some(503) if tries == 0 => self.lose(&event),
                None | Some(503) => {
                    let delay = self.dice.up_to(HOUR);
                    self.schedule(delay, Task::Deliver(event, tries - 1));
                }
                Some(status) => {
                    ensure!(false, None, "the webhook #{ticket} got {status}");
                }
            },
            Some(Task::Call(account, call)) => {
                // A call that began just before midnight may have used the account on the next day.
                self.accounts[account].days_of_use.insert(self.stage.now() / 1000 / DAY);
                self.answered(account, call, ticket, response)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Starts what is due, and lets the Worker make `most` moves. Tells whether nothing is left to do now.
    pub fn stir(&mut self, most: usize) -> Checked<bool> {
        while let Some(entry) = self.agenda.first_entry().filter(|entry| entry.key().0 <= self.stage.now() / 1000) {
            let task = entry.remove();
            self.begin(task)?;
        }
        let idle = self.stage.work(most, &mut self.history)?;
        ensure!(idle || most < ENDLESS, None, "the Worker never comes to rest");
        for (ticket, response) in self.stage.take_replies() {
            self.finish(ticket, response)?;
        }
        self.post_events();
        self.watch_debits();
        self.take_notifications()?;
        Ok(idle && self.agenda.first_key_value().is_none_or(|(&(due, _), _)| due > self.now()))
    }

    /// Runs all that is due now to its end.
    pub fn rest(&mut self) -> Checked {
        while !self.stir(ENDLESS)? {}
        // Any notification that was on its way when an account was deleted has now arrived.
        for account in self.accounts.iter_mut().filter(|account| account.life == Life::JustDeleted) {
            account.life = Life::Deleted;
        }
        Ok(())
    }

    pub fn unfinished(&mut self) -> Option<String> {
        UNFINISHED
            .iter()
            .flat_map(|query| self.stage.sql(query))
            .find_map(|row| row["work"].as_str().map(str::to_owned))
    }

    /// The quarter-hourly cron runs while there is work. Otherwise nearly all of its runs are skipped.
    pub fn pass_time(&mut self, until: Time) -> Checked {
        loop {
            self.rest()?;
            let now = self.now();
            if now >= until {
                return Ok(());
            }
            let quarter = (now / QUARTER + 1) * QUARTER;
            let cron = if quarter <= until && self.unfinished().is_some() { quarter } else { self.idle_cron.max(now) };
            let provider = self.stage.outside().sandbox.next_due();
            let message = self.stage.next_message().map(|due| (due + 999) / 1000);
            let task = self.agenda.keys().next().map(|&(due, _)| due);
            let next = [provider, message, task].into_iter().flatten().fold(cron.min(until), Time::min).max(now + 1);
            self.stage.advance_to(next * 1000);
            self.post_events();
            if next >= cron {
                self.tick();
            }
        }
    }

    fn tick(&mut self) {
        let now = self.now();
        if now >= self.idle_cron {
            let midnight = (now / DAY + self.dice.within(20..=90)) * DAY;
            self.idle_cron = midnight + self.dice.one_of([0, 600, 4 * HOUR]);
            if !self.unheard.is_empty() {
                self.idle_cron = self.idle_cron.min(now + self.longest_pause_of_crons());
            }
        }
        let crons: &[_] = match now % DAY {
            0 => &[ANNUAL_CRON, RETRY_CRON],
            600 => &[EXPIRY_CRON, RETRY_CRON],
            _ => &[RETRY_CRON],
        };
        for cron in crons {
            if self.dice.percent(self.weather.faults) && now - self.last_cron < DAY {
                self.history.tally.count("Faults", "a cron is skipped");
                continue;
            }
            if self.dice.percent(self.weather.faults) {
                self.history.tally.count("Faults", "a cron runs twice at once");
                self.cron(cron);
            }
            self.cron(cron);
        }
    }

    pub fn cron(&mut self, cron: &str) {
        self.last_cron = self.now();
        let ticket = self.stage.start(Start::Cron(cron.into()), Cause { kind: "crons", account: None });
        self.note(None, format!("#{ticket} cron {cron}"));
    }
}
