//! The windows that `dates` lays out and `sizes` measures, with the purchases behind each.

use super::coverage::Coverage;
use crate::facts::Item;
use crate::records::PaymentRecord;
use crate::time::Time;

/// A payment for time, with all that was covered once it had taken effect.
#[derive(Clone)]
pub struct Purchase<'a> {
    pub payment: &'a PaymentRecord,
    pub start: Time,
    pub end: Time,
    pub is_proration: bool,
    /// It is free time that waits until the paid time is over.
    pub is_free_time: bool,
    /// Those of its own lines.
    pub items: Vec<&'a Item>,
    pub coverage: Coverage<'a>,
}

/// A later month of a period that is longer than one.
#[derive(Clone)]
pub struct PrepaidMonth<'a> {
    pub start: Time,
    pub end: Time,
    /// The period's own purchase, and then each change of it.
    pub purchases: Vec<Purchase<'a>>,
    pub coverage: Coverage<'a>,
}

/// How a window began.
pub enum Opening<'a> {
    Trial(Purchase<'a>),
    /// A first period, a renewal, or free time after the paid time.
    Period(Purchase<'a>),
    /// A period that cut the window before it short. `uncredited` is what had not been paid back of that one.
    Restart {
        purchase: Purchase<'a>,
        uncredited: Coverage<'a>,
    },
    /// A proration with no paid period around it, such as the days before a chosen billing date.
    PartWay(Purchase<'a>),
    Prepaid(PrepaidMonth<'a>),
}

/// What was paid for after a window had begun.
pub enum Addition<'a> {
    Proration(Purchase<'a>),
    /// The own period of items that have another interval than the rest.
    Renewal {
        payment: &'a PaymentRecord,
        start: Time,
        items: Vec<&'a Item>,
    },
    /// A month of an earlier period that was restarted without its money being given back.
    Leftover(PrepaidMonth<'a>),
}

pub struct Window<'a> {
    pub start: Time,
    pub end: Time,
    pub opening: Opening<'a>,
    pub additions: Vec<Addition<'a>>,
}

impl Window<'_> {
    pub fn is_trial(&self) -> bool {
        matches!(self.opening, Opening::Trial(_))
    }
}
