//! Nobody is charged twice. These checks look at Stripe's invoices, and not at what Tallyhook has on record.

use std::collections::BTreeSet;

use tallyhook_sandbox::{HOUR, Invoice, InvoiceStatus, Truth};
use tallyhook_testkit::RETRY_CRON;

use crate::Checked;
use crate::world::{World, account_id, account_number};

/// The invoices that Tallyhook has made and that could be charged, oldest first. A draft never can.
fn issued(truth: &Truth) -> impl Iterator<Item = &Invoice> {
    truth.invoices.all().iter().filter(|it| it.one_off.is_some() && it.status != InvoiceStatus::Draft)
}

pub fn issued_for<'a>(truth: &'a Truth, account: usize, prices: &[&str]) -> Vec<&'a Invoice> {
    let is_for = |it: &&Invoice| it.lines.first().is_some_and(|line| prices.contains(&line.price.as_str()));
    issued(truth).filter(is_for).filter(|it| it.metadata["account_id"] == account_id(account)).collect()
}

impl World {
    /// Gives the job the turns that it needs for charges that are due, with no time passing.
    pub fn finish_charges(&mut self) -> Checked {
        const MOST_TURNS: usize = 10;
        for _ in 0..MOST_TURNS {
            self.rest()?;
            let due = format!("SELECT id FROM charges WHERE status <> 'past_due' AND due_at <= {}", self.now());
            if self.stage.sql(&due).is_empty() {
                break;
            }
            self.cron(RETRY_CRON);
        }
        self.rest()
    }

    /// Crons are skipped while an overage invoice is only waiting to be paid. Once it is paid or void they run again,
    /// and the next look at it must open the overage.
    pub fn finish_overdue_charges(&mut self) -> Checked {
        let deadline = self.now() + 2 * HOUR;
        while let Some(invoice) = self.settled_but_overdue() {
            ensure!(self.now() < deadline, None, "{invoice} is settled, and its charge is still past due");
            self.cron(RETRY_CRON);
            self.pass_time(self.now() + 900)?;
        }
        self.finish_work()
    }

    fn settled_but_overdue(&mut self) -> Option<String> {
        // A deleted account's invoices are left to Stripe.
        let rows = self.stage.sql(
            "SELECT invoice FROM charges JOIN accounts ON accounts.id = account_id
             WHERE status = 'past_due' AND deleted_at IS NULL",
        );
        let outside = self.stage.outside();
        let mut overdue = rows.iter().filter_map(|row| outside.sandbox.truth().invoices.get(row["invoice"].as_str()?));
        overdue.find(|it| matches!(it.status, InvoiceStatus::Paid | InvoiceStatus::Void)).map(|it| it.id.clone())
    }

    /// Deleted accounts count too.
    pub fn check_invoices(&mut self) -> Checked {
        let outside = self.stage.outside();
        let mut charges = BTreeSet::new();
        for invoice in issued(outside.sandbox.truth()) {
            let text = |key: &str| invoice.metadata.get(key).and_then(|value| value.as_str());
            let (id, account, charge) =
                (&invoice.id, text("account_id").and_then(account_number), text("tallyhook_charge"));
            ensure!(account.is_some() && charge.is_some(), account, "{id} does not say what it is for");
            ensure!(invoice.lines.len() == 1, account, "{id} has {} lines", invoice.lines.len());
            ensure!(charges.insert(charge), account, "{id} is a second invoice for {charge:?}");
        }
        Ok(())
    }

    pub fn check_charges(&mut self, account: usize) -> Checked {
        for &balance in self.catalog.balances() {
            self.check_overage(account, balance)?;
            self.check_recharges(account, balance)?;
        }
        Ok(())
    }
}
