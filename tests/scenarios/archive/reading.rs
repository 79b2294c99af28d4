//! The ledger pages on into the archive.

use crate::world::*;

/// The ids on each page of a query.
fn pages(w: &mut World, query: &str) -> Vec<Vec<String>> {
    let (mut pages, mut cursor) = (vec![], String::new());
    loop {
        let page = w.get(&format!("/ledger?{query}&cursor={cursor}")).ok();
        pages.push(page["data"].as_array().unwrap().iter().map(|entry| entry.text("id")).collect());
        let Some(next) = page["next"].as_str() else { return pages };
        next.clone_into(&mut cursor);
    }
}

#[test]
fn every_filter_and_size_of_page_gives_the_same_pages_across_files() {
    once(STRIPE, |w| {
        w.grant(2000, "bonus");
        for count in [498, 501, 30] {
            w.post("/grants", json!({"amount": 5, "balance": "images"})).ok();
            w.spend_often(count);
            w.skip(20 * DAY);
        }
        let queries = [
            "limit=200",
            "limit=167&balance=*",
            "limit=1&balance=images",
            "limit=2&balance=*&kind=bonus",
            "limit=200&since=2027-04-21T09:00:00Z",
            "limit=200&until=2027-04-21T08:59:59Z",
        ];
        let before = queries.map(|query| pages(w, query));
        w.keep_35_days();
        w.crons_after(0);
        assert_eq!((w.worker().archived_files().len(), w.lines_archived().len()), (3, 1002));
        assert_eq!(queries.map(|query| pages(w, query)), before);
    });
}

#[test]
fn a_page_reads_only_the_files_that_it_needs_and_ten_at_most_natively() {
    natively(STRIPE, |w| {
        w.keep_35_days();
        w.grant(6000, "bonus");
        w.spend_often(5100);
        w.skip(DAY);
        w.spend_often(5);
        w.skip(36 * DAY);
        w.spend_often(3);
        w.crons_after(0);
        for (query, files) in [
            ("limit=2", 0),
            ("since=2027-05-01T00:00:00Z", 0),
            ("limit=50", 1),
            ("since=2027-04-02T00:00:00Z", 1),
            ("cursor=entry_400", 1),
            ("kind=bonus", 10),
        ] {
            assert_eq!(w.cost(|w| w.get(&format!("/ledger?{query}")).ok()), (1, files), "{query}");
        }
        assert_eq!(pages(w, "kind=bonus").iter().map(Vec::len).collect::<Vec<_>>(), [0, 1]);
    });
}

#[test]
fn a_page_that_needs_the_archive_is_refused_without_its_binding_and_never_cut_short() {
    once(STRIPE, |w| {
        w.keep_35_days();
        w.grant(10, "bonus");
        w.spend_often(2);
        w.crons_after(36 * DAY);
        w.spend(3);
        w.worker().bind_archive(false);
        w.get("/ledger").refused(503, "not_configured").shows("detail~ARCHIVE");
        w.get("/ledger?limit=1").shows("data.0.amount=-3");
        w.shows("available=5");
    });
}
