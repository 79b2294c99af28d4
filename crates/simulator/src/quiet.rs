//! Quiet points: the faults stop, the Worker gets the time that it is promised, and every account is checked.

use std::mem::take;

use serde_json::json;
use tallyhook_sandbox::{DAY, HOUR};
use tallyhook_testkit::{ANNUAL_CRON, EXPIRY_CRON, RETRY_CRON};

use crate::Checked;
use crate::workload::{CAREFUL_TIME, Weather};
use crate::world::{ACCOUNTS, World};

/// An exhausted event whose payload has been erased since can no longer be replayed. Reconciliation has made up for it.
const STUCK: &str = "
    SELECT id, type, status, attempts, payload IS NULL AS is_erased, last_error, attempt_log FROM events
    WHERE status IN ('pending', 'failed') OR (status = 'dead' AND (payload IS NOT NULL OR attempts < 8))";

/// It has a row if there are dead events, and each has had the 8 tries that the rules give it.
const EXHAUSTED: &str =
    "SELECT count(*) FROM events WHERE status = 'dead' AND payload IS NOT NULL HAVING min(attempts) >= 8";

impl World {
    /// Stops the faults, and lets all work finish.
    pub fn calm_down(&mut self) -> Checked {
        self.note(None, "the faults stop, and all that was late arrives".into());
        self.set_weather(Weather::default());
        self.flush()?;
        let pause = self.dice.within(60..=HOUR);
        self.pass_time(self.now() + pause)?;
        self.finish_work()?;
        if !take(&mut self.unheard).is_empty() {
            // Catching up is hourly and reconciliation daily. No person acts.
            self.pass_time(self.now() + DAY + HOUR)?;
            self.cron(RETRY_CRON);
            self.finish_work()?;
        }
        self.replay_exhausted_events()?;
        self.finish_overdue_charges()
    }

    pub fn quiet_point(&mut self) -> Checked {
        self.calm_down()?;
        // A new day would change daily allowances and caps in the middle of the checks.
        if DAY - self.now() % DAY <= CAREFUL_TIME {
            self.pass_time(self.now() + CAREFUL_TIME)?;
            self.finish_work()?;
        }
        // What is due is applied by the jobs or by the next read. Each must be enough alone.
        let are_jobs_first = self.notifies && self.dice.percent(30);
        // Reconciliation may move a subscription, so the jobs run before the owners are looked up.
        if are_jobs_first {
            for cron in [ANNUAL_CRON, EXPIRY_CRON, RETRY_CRON] {
                self.cron(cron);
            }
            self.finish_work()?;
        }
        let stuck = self.stage.sql(STUCK);
        ensure!(stuck.is_empty(), None, "an event is stuck: {}", stuck[0]);
        self.check_transfers()?;
        self.check_owners()?;
        for account in 0..ACCOUNTS {
            for &balance in self.catalog.balances() {
                let imported = self.view(account, |view, _, _| view.on(balance).newly_imported());
                self.journal.imported[balance].extend(imported);
            }
        }

        if are_jobs_first {
            self.accounts_in_use()
                .into_iter()
                .try_for_each(|account| self.check_notice(account).inspect_err(|_| self.explain(account)))?;
        }
        for account in self.accounts_in_use() {
            self.read_account(account)?;
            self.catch_up(account);
            self.check_account(account).inspect_err(|_| self.explain(account))?;
        }
        // A read may have ended a window, whose overage is billed only now.
        self.finish_charges()?;
        self.check_invoices()?;
        for account in self.accounts_in_use() {
            let mut balances = self.catalog.balances().iter();
            let checked = balances.try_for_each(|&balance| self.check_allowance_entries(account, balance));
            checked.and_then(|()| self.check_charges(account)).inspect_err(|_| self.explain(account))?;
        }
        self.check_paid_months()?;
        if self.dice.percent(40) {
            self.check_reports()?;
        }
        for account in &mut self.accounts {
            account.has_new_pack = false;
        }
        self.journal.quiet_points.push(self.now());
        Ok(())
    }

    /// Tallyhook gives such an event up and raises an alert. It is the one case in which an operator must act.
    fn replay_exhausted_events(&mut self) -> Checked {
        if self.stage.sql(EXHAUSTED).is_empty() {
            return Ok(());
        }
        self.history.tally.count("Operators", "dead events are replayed");
        let preview = self.ask(None, "/v1/admin/replays", Some(&json!({"status": "dead"})))?;
        self.ask(None, "/v1/admin/replays", Some(&json!({"status": "dead", "confirm": preview["token"]})))?;
        self.finish_work()
    }

    /// Brings forward all that was put off, in any order.
    fn flush(&mut self) -> Checked {
        self.rest()?;
        while !self.agenda.is_empty() {
            let mut tasks: Vec<_> = take(&mut self.agenda).into_values().collect();
            while !tasks.is_empty() {
                let task = tasks.swap_remove(self.dice.below(tasks.len()));
                self.schedule(0, task);
                let moves = self.dice.below(30);
                self.stir(moves)?;
            }
            self.pass_time(self.now() + 5)?;
        }
        Ok(())
    }

    pub fn finish_work(&mut self) -> Checked {
        let deadline = self.now() + DAY;
        self.rest()?;
        while let Some(work) = self.unfinished() {
            ensure!(self.now() < deadline, None, "a day after the faults stopped, {work} is not finished");
            self.pass_time(self.now() + 900)?;
        }
        Ok(())
    }
}
