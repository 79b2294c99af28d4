//! Which items are paid for, and until when. Each paid line keeps its own time until a credit ends it.

use crate::facts::{Item, Line, LineKind};
use crate::terms::BalanceTerms;
use crate::time::{DAY, Time};
use crate::{BalanceName, Credits};

/// Monthly dates that are counted from 28 February and from 31 January are up to three days apart.
pub const SHORT_MONTH_SLACK: i64 = 3 * DAY;

/// The time for which one item is paid for, or is given free.
#[derive(Clone, Copy)]
struct Span<'a> {
    item: &'a Item,
    start: Time,
    end: Time,
    is_free: bool,
}

impl Span<'_> {
    fn is_of(&self, item: &Item) -> bool {
        self.item.id == item.id || self.item.price == item.price
    }
}

#[derive(Clone, Default)]
pub struct Coverage<'a>(Vec<Span<'a>>);

impl<'a> Coverage<'a> {
    /// Adds lines beside what their items already have.
    pub fn add(&mut self, lines: &[&'a Line]) {
        for line in lines {
            self.0.retain(|span| span.item.id != line.item.id || span.end > line.start);
            let is_free = line.kind == LineKind::Trial;
            self.0.push(Span { item: &line.item, start: line.start, end: line.end, is_free });
        }
    }

    /// Puts lines in place of what their items had, as a proration does.
    pub fn replace(&mut self, lines: &[&'a Line]) {
        self.0.retain(|span| lines.iter().all(|line| line.item.id != span.item.id));
        self.add(lines);
    }

    /// Ends the time that a credit gives the money back for. It cannot be for a period that begins with it.
    pub fn credit(&mut self, credit: &Line) {
        self.0.retain(|span| !span.is_of(&credit.item) || (span.start == credit.start && span.end != credit.end));
    }

    /// Whether the item was paid for until well after this change of it ends, so that the change is not about that time.
    pub fn outlasts(&self, change: &Line) -> bool {
        let mut paid = self.0.iter().filter(|span| !span.is_free && span.is_of(&change.item));
        paid.any(|span| span.start < change.start && span.end.since(change.end) > SHORT_MONTH_SLACK)
    }

    /// Gives the items free time until `end`, in place of any that they had. It starts when their paid time is over.
    pub fn set_free_time(&mut self, items: &[&'a Item], start: Time, end: Time) {
        self.end_free_time();
        for &item in items {
            let paid = self.0.iter().filter(|span| span.item.id == item.id);
            let start = paid.map(|span| span.end).fold(start, Time::max);
            self.0.extend((start < end).then_some(Span { item, start, end, is_free: true }));
        }
    }

    pub fn end_free_time(&mut self) {
        self.0.retain(|span| !span.is_free);
    }

    pub fn forget_ended_by(&mut self, time: Time) {
        self.0.retain(|span| span.end > time);
    }

    /// The end of the longest line, paid or free.
    pub fn end(&self) -> Option<Time> {
        self.0.iter().map(|span| span.end).max()
    }

    pub fn end_of_paid_time(&self) -> Option<Time> {
        self.0.iter().filter(|span| !span.is_free).map(|span| span.end).max()
    }

    pub fn end_of_item(&self, id: &str) -> Option<Time> {
        self.0.iter().filter(|span| span.item.id == id).map(|span| span.end).max()
    }

    pub fn items_at(&self, time: Time) -> impl Iterator<Item = &'a Item> {
        self.0.iter().filter(move |span| (span.start..span.end).contains(&time)).map(|span| span.item)
    }

    pub fn is_free_at(&self, item: &Item, time: Time) -> bool {
        self.0.iter().any(|span| span.is_free && span.item == item && (span.start..span.end).contains(&time))
    }

    /// Adds up one amount of the items that are covered at `time`.
    pub fn total_at(&self, time: Time, balance: &BalanceName, amount: fn(&BalanceTerms) -> Credits) -> Credits {
        self.items_at(time).map(|item| amount(item.terms.of(balance))).sum()
    }

    /// The credits of what has not been paid back by a restart at `time`. Free time that ends then has cost nothing,
    /// so nothing of it is paid back either.
    pub fn credits_kept_at(&self, time: Time, balance: &BalanceName) -> Credits {
        let free_until_now = self.0.iter().filter(|span| span.is_free && span.end == time).map(|span| span.item);
        self.items_at(time).chain(free_until_now).map(|item| item.terms.of(balance).credits).sum()
    }

    /// The items that give their month to a window that begins at `start`. A line that is shorter than the others
    /// must have a whole month left, because otherwise its own renewal falls in the window and brings that month.
    pub fn items_for_window(&self, start: Time) -> impl Iterator<Item = &'a Item> {
        let (longest, longest_paid) = (self.end(), self.end_of_paid_time());
        let lasts = move |span: &Span<'_>| match Some(span.end) {
            end if end == longest => true,
            end if end == longest_paid || span.is_free => span.end.since(start) > SHORT_MONTH_SLACK,
            _ => span.end.plus(SHORT_MONTH_SLACK) >= start.plus_months(1),
        };
        self.0.iter().filter(move |span| (span.start..span.end).contains(&start) && lasts(span)).map(|span| span.item)
    }

    pub fn credits_for_window(&self, start: Time, balance: &BalanceName) -> Credits {
        self.items_for_window(start).map(|item| item.terms.of(balance).credits).sum()
    }

    /// An item whose renewal is due just now still counts, or its unused credits would expire before it is paid.
    pub fn rollover_for_window(&self, start: Time, balance: &BalanceName) -> Credits {
        let goes_on = |id: &str| self.items_at(start).any(|item| item.id == id);
        let renewing = self.items_at(start.plus(-1)).filter(|item| !goes_on(&item.id));
        self.items_at(start).chain(renewing).map(|item| item.terms.of(balance).rollover).sum()
    }
}
