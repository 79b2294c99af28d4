//! Old entries move to a bucket, and nothing that the app or an operator reads changes.

mod deleting;
mod faults;
mod moving;
mod reading;

use crate::world::*;

impl World {
    fn keep_35_days(&mut self) {
        self.set("LEDGER_RETENTION_DAYS", "35");
        self.worker().bind_archive(true);
    }

    /// Spends 1 credit `count` times, each with a reason, metadata and a spender that name Ada.
    #[track_caller]
    fn spend_often(&mut self, count: usize) {
        let (account, now) = (self.account.clone(), self.now());
        let spend = |number: &usize| {
            json!({"account_id": account, "idempotency_key": format!("{now}-{number}"), "amount": 1,
                   "reason": "for Lovelace", "metadata": {"by": "Lovelace"}, "spenders": ["Lovelace"]})
        };
        for numbers in (0..count).collect::<Vec<_>>().chunks(100) {
            let body = json!({"spends": numbers.iter().map(spend).collect::<Vec<_>>()});
            let reply = self.fetch(request("POST", "/v1/spends", API_KEY, &body)).ok();
            assert!(reply["results"].as_array().unwrap().iter().all(|result| result["status"] == 200), "{reply}");
        }
    }

    /// The kinds of the entries that the database still has, oldest first.
    fn kinds_kept(&mut self) -> String {
        let rows = self.sql(&format!("SELECT kind FROM ledger WHERE account_id = '{}' ORDER BY seq", self.account));
        rows.iter().map(|row| row.text("kind")).collect::<Vec<_>>().join(" ")
    }

    /// The lines of all files, in the order of their keys.
    fn lines_archived(&mut self) -> Vec<Value> {
        let files = self.worker().archived_files();
        files.values().flat_map(|text| text.lines()).map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
