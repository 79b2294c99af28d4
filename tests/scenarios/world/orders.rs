//! Tries every order of a step's events without playing each of them.
//!
//! What an event does depends only on the state that it meets. So each event is delivered once to each distinct
//! state, inside a savepoint, and the orders are then walked over that table: n! orders cost n deliveries a state.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex};

use tallyhook_sandbox::Event;
use tallyhook_testkit::{Backend, Native};

/// Positions in a step's events.
pub type Order = Vec<usize>;

/// All that the rules read. Left out are counters, finished events, and which event an entry names as its cause.
const STATE: [&str; 14] = [
    "SELECT id, standing, history, allowances, balance_rules, next_at, due_at, free_at, refill_at, deleted_at FROM accounts",
    "SELECT * FROM grants",
    "SELECT * FROM passes",
    "SELECT * FROM overages",
    "SELECT * FROM recharges",
    "SELECT account_id, kind, status, quantity, due_at FROM charges ORDER BY created_at, kind, balance",
    "SELECT account_id, balance, kind, amount, parts, effective_at FROM ledger",
    "SELECT key, account_id, linked_by, deleted FROM customers",
    "SELECT key, account_id, live, horizon, fact, progress FROM subscriptions",
    "SELECT key, account_id, subscription, charge, fact FROM payments",
    "SELECT key, fact FROM reversals UNION ALL SELECT key, fact FROM benefits",
    "SELECT account_id, provider_id, status FROM checkouts ORDER BY provider_id",
    "SELECT kind, subject FROM alerts WHERE closed_at IS NULL ORDER BY kind, subject",
    "SELECT id, status FROM events WHERE status NOT IN ('done', 'ignored') ORDER BY id",
];

/// Many scenarios begin alike, and a step that another has searched is not searched again.
static SEARCHED: Mutex<BTreeMap<String, Vec<Order>>> = Mutex::new(BTreeMap::new());

/// One order for each state that some order of `events` leaves. The Worker is left as it was.
pub fn endings(native: &mut Native, events: &[Event]) -> Vec<Order> {
    let bodies: String = events.iter().map(|event| String::from_utf8_lossy(&event.body)).collect();
    let step = format!("{} {:?} {} {bodies}", native.now(), native.machine.settings, state_of(native));
    let known = SEARCHED.lock().unwrap().get(&step).cloned();
    known.unwrap_or_else(|| {
        let endings = search(native, events);
        SEARCHED.lock().unwrap().insert(step, endings.clone());
        endings
    })
}

fn state_of(native: &Native) -> String {
    native.machine.databases().flat_map(|database| STATE.map(|sql| database.query_text(sql, &[]))).collect()
}

fn search(native: &mut Native, events: &[Event]) -> Vec<Order> {
    let (memory, messages) = (native.machine.memory.clone(), native.machine.messages.clone());
    let mut search = Search { native, events, known: Known::default(), path: Vec::new(), played: 0 };
    let (ignored, left) = search.sort_out_ignored();
    let start = search.state();
    search.visit(start, left);
    let endings = search.known.endings.into_values().map(|order| [ignored.clone(), order].concat()).collect();
    (native.machine.memory, native.machine.messages) = (memory, messages);
    endings
}

#[derive(Default)]
struct Known {
    states: HashMap<String, usize>,
    /// For each state and event, the state that follows.
    moves: Vec<Vec<Option<usize>>>,
    /// States, each with a set of events still to come.
    visited: HashSet<(usize, u64)>,
    endings: BTreeMap<usize, Order>,
}

struct Search<'a> {
    native: &'a mut Native,
    events: &'a [Event],
    known: Known,
    path: Order,
    /// How much of `path` the database has really been through.
    played: usize,
}

impl Search<'_> {
    /// The events that the Worker ignores, and as a set of bits those that it does not.
    fn sort_out_ignored(&mut self) -> (Order, u64) {
        self.path.extend(0..self.events.len());
        self.play();
        let rows = self.native.sql("SELECT id FROM events WHERE status = 'ignored'", &[]);
        self.back_to(0);
        let (ignored, others): (Order, Order) =
            (0..self.events.len()).partition(|&event| rows.iter().any(|row| row["id"] == self.events[event].id));
        (ignored, others.iter().map(|event| 1 << event).sum())
    }

    fn visit(&mut self, state: usize, left: u64) {
        if !self.known.visited.insert((state, left)) {
            return;
        }
        if left == 0 {
            self.known.endings.insert(state, self.path.clone());
        }
        for event in (0..self.events.len()).filter(|event| left & (1 << event) != 0) {
            self.path.push(event);
            let next = self.known.moves[state][event].unwrap_or_else(|| self.state());
            self.known.moves[state][event] = Some(next);
            self.visit(next, left ^ (1 << event));
            self.back_to(self.path.len() - 1);
        }
    }

    /// The state at the end of `path`.
    fn state(&mut self) -> usize {
        self.play();
        *self.known.states.entry(state_of(self.native)).or_insert_with(|| {
            self.known.moves.push(vec![None; self.events.len()]);
            self.known.moves.len() - 1
        })
    }

    fn play(&mut self) {
        for &event in &self.path[self.played..] {
            self.execute("SAVEPOINT event");
            self.native.machine.memory = Arc::default();
            let request = self.events[event].request(self.native.now() / 1000);
            let reply = self.native.send(vec![request]).remove(0).expect("a reply");
            assert_eq!(reply.status(), 200, "{} in the order {:?}", self.events[event].kind, self.path);
        }
        self.played = self.path.len();
    }

    fn execute(&self, sql: &str) {
        self.native.machine.databases().for_each(|database| database.execute(sql));
    }

    fn back_to(&mut self, length: usize) {
        self.path.truncate(length);
        while self.played > length {
            self.execute("ROLLBACK TO event");
            self.execute("RELEASE event");
            self.played -= 1;
        }
    }
}

#[test]
fn the_search_finds_the_states_that_playing_every_order_finds_natively() {
    use super::{Action, BOTH, When, natively};

    fn play_all(search: &mut Search, states: &mut HashSet<usize>) {
        let (played, count) = (search.path.clone(), search.events.len());
        if played.len() == count {
            states.insert(search.state());
        }
        for event in (0..count).filter(|event| !played.contains(event)) {
            search.path.push(event);
            play_all(search, states);
            search.back_to(played.len());
        }
    }

    natively(BOTH, |w| {
        let (pro, pack) = (w.pro(), w.pack());
        let subscription = w.unheard(Action::Buy(w.order(&pro))).subscription;
        let mut events = vec![w.take_payment()];
        let payment = w.unheard(Action::Buy(w.order(&pack))).payment;
        events.push(w.take_payment());
        w.unheard(Action::Refund { payment, amount: Some(400) });
        events.push(w.take_event("refund.created"));
        w.unheard(Action::Cancel { subscription: subscription.clone(), when: When::PeriodEnd });
        events.push(w.take_events().remove(0));
        w.unheard(Action::Uncancel { subscription });
        events.push(w.take_events().remove(0));

        let orders = search(w.native(), &events);
        let mut plain =
            Search { native: w.native(), events: &events, known: Known::default(), path: vec![], played: 0 };
        let mut states = HashSet::new();
        play_all(&mut plain, &mut states);
        let found = orders.into_iter().map(|order| {
            plain.back_to(0);
            plain.path = order;
            plain.state()
        });
        assert_eq!(found.collect::<HashSet<_>>(), states);
        assert!(states.len() > 1, "these events must be able to end differently");
        plain.back_to(0);
    });
}
