//! The time for which each item of a subscription is paid for, or is given free.

use tallyhook_sandbox::{DAY, Item, Subscription, Time, add_months};

use super::lines::{Kind, PaidLine};
use super::{Keys, Range, View};

/// The lines that have not been credited or replaced. Free time starts where its item's paid time ends.
#[derive(Clone, Debug, Default)]
pub struct PaidTime(pub Vec<PaidLine>);

impl PaidTime {
    pub fn credit(&mut self, credit: &PaidLine) {
        self.0.retain(|line| line.item != credit.item && line.price != credit.price);
    }

    /// Whether a change ends before the time that its item was paid for, so that it gives none of the rest back.
    pub fn outlasts(&self, change: &PaidLine) -> bool {
        let paid = self.0.iter().filter(|line| !matches!(line.kind, Kind::Trial | Kind::Free));
        let mut own = paid.filter(|line| line.item == change.item || line.price == change.price);
        own.any(|line| line.start < change.start && line.end > change.end + 3 * DAY)
    }

    /// Each line takes the place of what its item had.
    pub fn replace(&mut self, lines: &[PaidLine]) {
        self.0.retain(|old| lines.iter().all(|new| new.item != old.item));
        self.0.extend_from_slice(lines);
    }

    pub fn set_free_time(&mut self, lines: &[PaidLine]) {
        self.end_free_time();
        for line in lines {
            let start = self.end_of(&line.item).map_or(line.start, |end| end.max(line.start));
            self.0.extend((start < line.end).then(|| PaidLine { start, ..line.clone() }));
        }
    }

    pub fn end_free_time(&mut self) {
        self.0.retain(|line| !matches!(line.kind, Kind::Trial | Kind::Free));
    }

    pub fn end(&self) -> Option<Time> {
        self.0.iter().map(|line| line.end).max()
    }

    pub fn end_of(&self, item: &str) -> Option<Time> {
        self.0.iter().filter(|line| line.item == item).map(|line| line.end).max()
    }

    pub fn at(&self, time: Time) -> impl Iterator<Item = &PaidLine> {
        self.0.iter().filter(move |line| (line.start..line.end).contains(&time))
    }

    pub fn keys_at(&self, time: Time) -> Keys {
        Keys::unite(self.at(time).map(|line| line.keys.clone()))
    }

    pub fn credits_for_window(&self, start: Time) -> i64 {
        self.lines_for_window(start).map(|line| line.keys.credits).sum()
    }

    /// The lines that give their month to a window that starts then. An add-on that renews within the window gives its
    /// month at that renewal. Short months can put dates that belong together up to three days apart.
    pub fn lines_for_window(&self, start: Time) -> impl Iterator<Item = &PaidLine> {
        let is_free = |line: &PaidLine| matches!(line.kind, Kind::Trial | Kind::Free);
        let paid_until = self.0.iter().filter(|line| !is_free(line)).map(|line| line.end).max();
        let lasts = move |line: &&PaidLine| {
            let renews_first = !is_free(line) && Some(line.end) < paid_until;
            let is_long =
                if renews_first { line.end + 3 * DAY >= add_months(start, 1) } else { line.end > start + 3 * DAY };
            Some(line.end) == self.end() || is_long
        };
        self.at(start).filter(lasts)
    }
}

impl View<'_> {
    /// The smallest and largest allowance that a subscription's price has had since `time`. An edit of the keys does
    /// not count for what is `paid` for.
    pub(super) fn price_since(self, subscription: &Subscription, time: Time, paid: &PaidTime) -> Range {
        let known = self.journal.known_before(time + 1);
        let moments: Vec<_> = self.journal.edit_times().filter(|&edit| edit > known).chain([known]).collect();
        let credits = |item: &Item, moment| {
            let line = paid.0.iter().rfind(|line| line.price == item.price && line.quantity == item.quantity);
            let listed = || self.keys_at(&item.price, item.quantity, moment).credits;
            line.map_or_else(listed, |line| line.keys.credits)
        };
        let history = self.journal.items_since(self.truth, subscription, time);
        let sizes = history.iter().flat_map(|items| {
            moments.iter().map(|&moment| Range::exactly(items.iter().map(|item| credits(item, moment)).sum()))
        });
        sizes.reduce(Range::or).unwrap_or(Range::exactly(i64::MAX))
    }
}
