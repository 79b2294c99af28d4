//! What is particular to shards. `TALLYHOOK_SHARDS=3` plays all the other scenarios on them too.

mod backups;
mod crashes;
mod moving;
mod outages;

use tallyhook::store::layout::shard_of;
use tallyhook_testkit::Workerd;

use crate::world::*;

const SHARDS: u16 = 3;

fn on_shards(setups: &[Setup], scenario: impl Fn(&mut World)) {
    with_shards(SHARDS, setups, scenario);
}

fn home(account: &str) -> Place {
    Place::Shard(shard_of(account, SHARDS))
}

/// An account that lives in another shard than ada, and one that lives in hers.
fn far_and_near() -> [String; 2] {
    [false, true]
        .map(|is_near| (0..99).map(|n| format!("ben{n}")).find(|id| (home(id) == home("ada")) == is_near).unwrap())
}

fn link(w: &mut World, bought: &Made, to: &str) -> Reply {
    let provider = w.provider_name();
    w.admin_post("/links", json!({"provider": provider, "customer": bought.customer, "account_id": to}))
}

/// Plays a scenario once for each batch of its request, with that batch failing before its commit and then after it.
/// The scenario is given the function that begins the failure, and tells how many batches the request made.
fn with_each_batch_failing(shards: u16, setups: &[Setup], scenario: impl Fn(&mut World, &dyn Fn(&mut World)) -> u64) {
    for setup in setups {
        let batches = std::cell::Cell::new(0);
        with_shards(shards, &[*setup], |w| batches.set(scenario(w, &|_| {})));
        assert!(batches.get() > 1);
        // workerd is far slower, and plays a sample.
        let stride = if Workerd::is_wanted() { 6 } else { 1 };
        for nth in (0..u32::try_from(batches.get()).unwrap()).step_by(stride) {
            for side in [Commit::Before, Commit::After] {
                with_shards(shards, &[*setup], |w| _ = scenario(w, &|w| w.die_at(side, nth)));
            }
        }
    }
}

impl World {
    /// If the batch does not commit, no later one does either, as if the request had been killed.
    fn die_at(&mut self, side: Commit, nth: u32) {
        self.worker().fail_batches(side, nth, if side == Commit::Before { 1000 } else { 1 });
    }

    /// Makes a request that may die, and tells how many batches it made.
    fn attempt(&mut self, fail: &dyn Fn(&mut Self), request: impl FnOnce(&mut Self) -> Reply) -> u64 {
        let (batches, _) = self.cost(|w| {
            fail(w);
            request(w)
        });
        self.worker().fail_batches(Commit::Before, 0, 0);
        batches
    }
}
