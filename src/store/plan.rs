//! Divides a batch into transactions: the directory's first part, one for each shard, and the directory's second part.
//!
//! They run in that order, and the first failure ends the batch. So the directory's first part holds what must be true
//! before an account changes, and its second part what can be done again if it is lost, such as finishing an event.

use super::error::StoreError;
use super::layout::Layout;
use crate::ports::{Place, Statement, Target};

#[derive(Debug, PartialEq, Eq)]
pub struct Part {
    pub place: Place,
    /// The indexes of its statements.
    pub statements: Vec<usize>,
}

#[derive(Debug, Default)]
pub struct Plan<'a> {
    pub parts: Vec<Part>,
    /// The first by id of the accounts that are taken to live in the directory still.
    pub first_unmoved: Option<&'a str>,
}

impl<'a> Plan<'a> {
    pub fn new(statements: &'a [Statement], layout: &Layout, shard_count: u16) -> Result<Self, StoreError> {
        let (mut plan, mut second_part) = (Self::default(), vec![]);
        // Most statements follow one of the same account, which saves hashing its id again.
        let mut latest: Option<(&str, Place)> = None;
        for (index, statement) in statements.iter().enumerate() {
            let home = match (statement.account(), latest) {
                (Some(account), Some((known, home))) if account == known => home,
                (Some(account), _) => latest.insert((account, plan.locate(account, layout, shard_count)?)).1,
                (None, _) => Place::Directory,
            };
            let place = match statement.target {
                Target::Place(place) => place,
                Target::Account(_) => home,
                Target::StubsOf(_) if home == Place::Directory => continue,
                Target::StubsOf(_) => Place::Directory,
            };
            if place == Place::Directory && plan.parts.iter().any(|part| part.place != Place::Directory) {
                second_part.push(index);
            } else if let Some(part) = plan.parts.iter_mut().find(|part| part.place == place) {
                part.statements.push(index);
            } else {
                plan.parts.push(Part { place, statements: vec![index] });
            }
        }
        plan.parts
            .extend((!second_part.is_empty()).then_some(Part { place: Place::Directory, statements: second_part }));
        Ok(plan)
    }

    fn locate(&mut self, account: &'a str, layout: &Layout, shard_count: u16) -> Result<Place, StoreError> {
        let home = layout.home(account, shard_count)?;
        if home == Place::Directory && self.first_unmoved.is_none_or(|first| account < first) {
            self.first_unmoved = Some(account);
        }
        Ok(home)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ports::Param;

    /// `-` is the directory's, a small letter an account's own, and a capital one that of the account's stubs.
    fn parts(batch: &str) -> Result<String, StoreError> {
        let statement = |letter: char| {
            let target = match letter {
                '-' => Target::Place(Place::Directory),
                'a'..='z' => Target::Account(0),
                _ => Target::StubsOf(0),
            };
            Statement::new("", "", vec![Param::Text(letter.to_ascii_lowercase().into())], target)
        };
        let statements: Vec<_> = batch.chars().map(statement).collect();
        let (moved_through, moving_through) = ("l".to_owned(), "m".to_owned());
        let layout = Layout {
            moved_through,
            moving_through,
            cleared_through: String::new(),
            round: 0,
            compared: None,
            accounts_moved: 0,
        };
        let letters = |part: &Part| part.statements.iter().map(|&index| &batch[index..=index]).collect::<String>();
        Ok(Plan::new(&statements, &layout, 256)?.parts.iter().map(letters).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn the_directory_comes_before_and_after_the_shards() {
        for (batch, expected) in
            [("aa", "aa"), ("A-a-aA", "A- aa -A"), ("ab-a", "aa b -"), ("X-x-xX", "-x-x"), ("xaX-x", "x a -x")]
        {
            assert_eq!(parts(batch).unwrap(), expected, "{batch}");
        }
    }

    #[test]
    fn nothing_runs_for_an_account_that_is_being_copied() {
        assert!(matches!(parts("am"), Err(StoreError::Moving)));
    }
}
