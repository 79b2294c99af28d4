//! A move to shards in the middle of a history, a few accounts at a time, so that both layouts are in use at once.

use serde_json::Value;
use tallyhook::store::layout::{last_id, shard_of};
use tallyhook_testkit::{Machine, Place};

use crate::dice::Dice;
use crate::world::{ACCOUNTS, account_id};

/// The name of the job that finishes a step.
pub const JOB: &str = "move";

/// Leaves the databases as the first request of a move does, before its first step.
pub fn prepare(machine: &Machine) {
    let layout = "INSERT INTO layout (id, shard_count, moved_through, moving_through, cleared_through) VALUES (1, ?, '', '', '')";
    machine.database.query(layout, &[machine.shard_count().into()]);
    for shard in &machine.shards {
        shard.execute(
            "INSERT INTO grants (id, account_id, kind, bucket, starts_at, amount, remaining, live)
             VALUES (1000000000000, '', 'moved', 'bonus', 0, 0, 0, 0)",
        );
    }
}

/// The admin's route would take all of these few accounts in one step, so this picks a smaller one.
pub fn begin_step(machine: &Machine, dice: &mut Dice) -> bool {
    let through = Some(dice.below(ACCOUNTS + 1)).filter(|last| *last < ACCOUNTS).map_or_else(last_id, account_id);
    let begin = "UPDATE layout SET moving_through = ?1 WHERE cleared_through = moving_through AND moving_through < ?1 RETURNING id";
    !machine.database.query(begin, &[through.into()]).is_empty()
}

pub fn is_in_a_step(machine: &Machine) -> bool {
    !machine.database.query("SELECT 1 FROM layout WHERE cleared_through <> moving_through", &[]).is_empty()
}

/// Whether the database has the account itself, and not its stubs or a copy that is not in use yet.
pub fn is_home(machine: &Machine, place: Place, account: usize) -> bool {
    let id = account_id(account);
    let finds = |sql: &str| !machine.database_at(place).query(sql, &[Value::from(id.as_str())]).is_empty();
    match place {
        Place::Directory => machine.shards.is_empty() || !finds("SELECT 1 FROM layout WHERE moving_through >= ?"),
        Place::Shard(shard) => {
            shard == shard_of(&id, machine.shard_count())
                && finds("SELECT 1 FROM shard_state WHERE arrived_through >= ?")
        }
    }
}
