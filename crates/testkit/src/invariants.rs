//! What must hold of the tables that are kept beside `events`, after any commit.

/// Each rule, and a query for the rows that break it.
pub const EVENT_INVARIANTS: [(&str, &str); 2] = [
    (
        "an address is erased with its event's payload",
        "SELECT seq, email FROM event_emails LEFT JOIN events USING (seq) WHERE payload IS NULL",
    ),
    (
        "the totals hold each counted event once, under its present status",
        "SELECT day, status, sum(count) AS difference FROM (
           SELECT day, status, count FROM event_totals
           UNION ALL
           SELECT occurred_at / 86400 * 86400, status, -1 FROM events
           WHERE seq <= (SELECT seq FROM event_totals_progress) AND seq NOT IN (SELECT seq FROM uncounted_events))
         GROUP BY day, status HAVING difference <> 0",
    ),
];
