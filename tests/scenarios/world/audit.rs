//! What must hold at the end of every scenario, and what to show when one fails.

use tallyhook_sandbox::{POLAR_ACCESS_TOKEN, POLAR_WEBHOOK_SECRET, STRIPE_SECRET_KEY, STRIPE_WEBHOOK_SECRET};
use tallyhook_testkit::{ADMIN_KEY, API_KEY, EVENT_INVARIANTS, NOTIFY_SECRET};

use super::{Delivery, Place, Runtime, Value, World, query_plans};

const SECRETS: [&str; 7] = [
    API_KEY,
    ADMIN_KEY,
    NOTIFY_SECRET,
    STRIPE_SECRET_KEY,
    STRIPE_WEBHOOK_SECRET,
    POLAR_ACCESS_TOKEN,
    POLAR_WEBHOOK_SECRET,
];

/// The archived entries of each balance count as one, before all the others.
const ENTRIES: &str = "
    WITH entries AS (
      SELECT account_id, seq, balance, amount, change, balance_after FROM ledger
      WHERE seq > coalesce((SELECT seq FROM archive_progress AS own WHERE own.account_id = ledger.account_id), 0)
      UNION ALL
      SELECT account_id, seq, key, NULL, value, value FROM archive_progress, json_each(sums))";

const UNBALANCED: &str = "
    SELECT account_id, balance, sum(change) AS difference
    FROM (SELECT account_id, balance, change FROM entries UNION ALL SELECT account_id, balance, -remaining FROM grants)
    GROUP BY account_id, balance HAVING difference != 0";

const BROKEN_CHAIN: &str = "
    SELECT * FROM (SELECT account_id, seq, amount, balance_after,
                          sum(change) OVER (PARTITION BY account_id, balance ORDER BY seq) AS total FROM entries)
    WHERE amount = 0 OR balance_after != total";

const UNNOTED: &str = "
    SELECT id FROM accounts LEFT JOIN totals_progress AS progress ON progress.account_id = id
    WHERE id NOT IN (SELECT account_id FROM totals_owed)
      AND EXISTS (SELECT 1 FROM ledger WHERE account_id = id AND seq > coalesce(progress.seq, 0) AND tag IS NOT NULL)";

const UNFINISHED: &str = "SELECT id, type, status, last_error FROM events WHERE status NOT IN ('done', 'ignored')";

impl World {
    pub(super) fn audit(&mut self) {
        const NONE: [Value; 0] = [];
        assert_eq!(self.sql(&[ENTRIES, UNBALANCED].concat()), NONE, "the ledger adds up to the balance");
        assert_eq!(self.sql(&[ENTRIES, BROKEN_CHAIN].concat()), NONE, "each entry follows from the one before");
        assert_eq!(self.sql(UNNOTED), NONE, "the totals will get every entry");
        for (rule, exceptions) in EVENT_INVARIANTS {
            assert_eq!(self.sql(exceptions), NONE, "{rule}");
        }
        self.audit_stubs();
        if !matches!(self.delivery, Delivery::InOrder) {
            assert_eq!(self.sql(UNFINISHED), NONE, "every event is finished");
        }
        if let Runtime::Native(native) = &self.runtime {
            native.machine.databases().for_each(query_plans::check);
        }
        self.take_usage();
        let has_shards = self.has_shards();
        assert!(self.most.is_within_budget(has_shards), "one invocation used {:?}", self.most);
        for line in self.worker().logs() {
            assert!(!SECRETS.iter().any(|secret| line.contains(secret)), "a secret was logged: {line}");
        }
    }
}

impl World {
    /// Whatever a shard has stored must have a stub, or a second account could store it too.
    fn audit_stubs(&mut self) {
        const OBJECTS: &str = "SELECT key, account_id FROM subscriptions UNION ALL SELECT key, account_id FROM payments
                               UNION ALL SELECT key, account_id FROM benefits";
        let worker = self.worker();
        if worker.shard_count() > 0 && worker.sql("SELECT 1 FROM handovers", &[]).is_empty() {
            let stubs = worker.sql_at(Place::Directory, OBJECTS, &[]);
            for object in worker.sql(OBJECTS, &[]) {
                assert!(stubs.contains(&object), "{object} has no stub");
            }
        }
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let logs = self.worker().logs();
            eprintln!("{:?}, {:?}. The last log lines:", self.setup, self.delivery);
            eprintln!("{}", logs[logs.len().saturating_sub(12)..].join("\n"));
        }
    }
}
