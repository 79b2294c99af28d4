//! Every change that the server makes to its sandbox, written down so that it survives a restart.
//!
//! The sandbox is deterministic, so making the same changes at the same times gives the same state.

use http::{Request, StatusCode};
use serde::{Deserialize, Serialize};

use super::{Reply, Shared, lock, message::Message};
use crate::{Action, Event, Made, Refused, Sandbox, Shape, Time};

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    /// The sandbox's time before the change. Moving the clock needs no entry of its own.
    pub now: Time,
    change: Change,
    /// How many ids had been given out after the change. It shows a replay that has gone another way.
    ids: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Change {
    Origin(String),
    WebhookBase(String),
    Call { second: i64, request: Message },
    Act { destination: Option<Time>, action: Box<Action> },
    TakeEvents,
    Reissue { event: String, shape: Shape },
}

impl Shared {
    fn change<T>(&self, work: impl FnOnce(&mut Sandbox) -> (T, Change)) -> T {
        let mut sandbox = lock(&self.sandbox);
        let now = sandbox.now();
        let (result, change) = work(&mut sandbox);
        self.host.record(&Entry { now, change, ids: sandbox.ids_given() });
        result
    }

    pub(super) fn set_origin(&self, origin: &str) {
        self.change(|sandbox| (origin.clone_into(&mut sandbox.settings.origin), Change::Origin(origin.into())));
    }

    pub(super) fn set_webhook_base(&self, base: &str) {
        self.change(|sandbox| (sandbox.set_webhook_base(base), Change::WebhookBase(base.into())));
    }

    pub(super) fn handle(&self, second: i64, request: Request<Vec<u8>>) -> Reply {
        let mut message = Message::of(&request);
        self.change(|sandbox| {
            let reply = sandbox.handle_in(second, request);
            // A key that the sandbox does not know may be a real one, sent here by mistake.
            if reply.status() == StatusCode::UNAUTHORIZED {
                message.forget_key();
            }
            (reply, Change::Call { second, request: message })
        })
    }

    pub(super) fn act(&self, destination: Option<Time>, action: Action) -> Result<Made, Refused> {
        let change = Change::Act { destination, action: Box::new(action.clone()) };
        self.change(|sandbox| (sandbox.act_at(destination, action), change))
    }

    pub(super) fn take_events(&self) -> Vec<Event> {
        if lock(&self.sandbox).outbox.is_empty() {
            return Vec::new();
        }
        let events = self.change(|sandbox| (sandbox.take_events(), Change::TakeEvents));
        lock(&self.sent).extend(events.iter().map(|event| (event.id.clone(), event.clone())));
        events
    }

    pub(super) fn sent_event(&self, id: &str) -> Result<Event, Refused> {
        let event = lock(&self.sent).get(id).cloned();
        event.ok_or_else(|| Refused(format!("No event '{id}' has been taken or delivered.")))
    }

    pub(super) fn reissue(&self, id: &str, shape: Shape) -> Result<Event, Refused> {
        let original = self.sent_event(id)?;
        let event =
            self.change(|sandbox| (sandbox.reissue(&original, shape), Change::Reissue { event: id.into(), shape }))?;
        lock(&self.sent).insert(event.id.clone(), event.clone());
        Ok(event)
    }

    /// Makes a change again, and tells whether it came out as before. What was refused then is refused now.
    #[cfg(target_arch = "wasm32")]
    pub(super) fn replay(&self, Entry { now, change, ids }: Entry) -> bool {
        if lock(&self.sandbox).now() < now {
            lock(&self.sandbox).advance_to(now);
        }
        match change {
            Change::Origin(origin) => self.set_origin(&origin),
            Change::WebhookBase(base) => self.set_webhook_base(&base),
            Change::Call { second, request } => drop(request.into_request().map(|call| self.handle(second, call))),
            Change::Act { destination, action } => drop(self.act(destination, *action)),
            Change::TakeEvents => drop(self.take_events()),
            Change::Reissue { event, shape } => drop(self.reissue(&event, shape)),
        }
        lock(&self.sandbox).ids_given() == ids
    }
}
