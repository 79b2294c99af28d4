//! The passes that an account shows, and what they have granted.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tallyhook_sandbox::format_time;

use super::account::names;
use super::time;
use super::{list, number};
use crate::Checked;
use crate::model::{Pass, View};
use crate::world::World;

impl World {
    /// A trial pass ends for good once the Worker sees a subscription give access. If one has come and gone, that
    /// depends on when it was heard of. The model then learns from the account, and the pass must not come back.
    pub fn learn_trials_end(&mut self, account: usize, shown: &Value) {
        let ended = self.view(account, |view, _, _| {
            let trial = view.open_passes().into_iter().find(Pass::is_trial)?;
            let is_gone = list(&shown["passes"]).iter().all(|pass| pass["kind"] != "trial");
            (!view.with_access().is_empty() || (is_gone && view.may_have_ended_trial(&trial))).then_some(trial.id)
        });
        let now = self.now();
        self.journal.pass_ends.extend(ended.map(|id| (id, now)));
    }
}

pub fn check_shown(expected: &[Pass], account: usize, shown: &Value) -> Checked {
    let gist =
        |pass: &Pass| json!([pass.kind, pass.keys.plan, format_time(pass.starts_at), pass.ends_at.map(format_time)]);
    let mut expected: Vec<_> = expected.iter().map(|pass| gist(pass).to_string()).collect();
    let gist = |pass: &Value| json!(["kind", "plan", "starts_at", "ends_at"].map(|name| &pass[name])).to_string();
    let mut found: Vec<_> = list(&shown["passes"]).iter().map(gist).collect();
    expected.sort();
    found.sort();
    ensure!(expected == found, account, "it has the passes {expected:?}, not {found:?}");
    Ok(())
}

/// Whether an id in the API is this pass's.
pub fn is_pass(view: View, pass: &Pass, id: &Value) -> bool {
    let payment = id.as_str().and_then(|id| id.strip_prefix("pass_"));
    *id == pass.id || view.truth.invoices.get(&pass.id).is_some_and(|invoice| names(invoice, &json!(payment)))
}

/// Each entry is one window of a pass, and no pass has granted more windows than it can have reached.
pub fn check_grants(view: View, entries: &[&Value]) -> Checked {
    let (passes, mut windows) = (view.passes(), BTreeMap::<&str, u32>::new());
    for entry in entries {
        let pass = passes.iter().find(|pass| is_pass(view, pass, &entry["source"]["pass"]));
        let pass = pass.filter(|pass| number(&entry["amount"]) == pass.window_size());
        ensure!(pass.is_some(), view.account, "no pass pays for {entry}");
        let Some(pass) = pass else { continue };
        // An import has taken back what was granted before the pass turned out to start later, so that comes again.
        let since = time(&entry["effective_at"]).unwrap_or(0);
        if pass.is_unsteady && view.import().is_some_and(|import| since <= import.as_of) {
            continue;
        }
        let granted = windows.entry(&pass.id).or_default();
        ensure!(*granted <= pass.last_possible_window(view.now), view.account, "{entry} is one window too many");
        *granted += 1;
    }
    Ok(())
}
