//! Tallyhook turns Stripe and Polar payments into plans and credits. These are the Worker's entry points.

#[macro_use]
pub mod store;
#[macro_use]
mod wire;

pub mod account;
pub mod api;
mod app;
mod archiving;
mod charging;
mod credits;
mod directory;
mod error;
mod hash;
mod inbox;
pub mod jobs;
mod operating;
#[cfg(target_arch = "wasm32")]
mod platform;
pub mod ports;
pub mod providers;
mod reporting;
mod selling;
mod settings;
mod settling;
mod sharding;
pub mod signatures;

pub use app::{App, Memory};

#[cfg(target_arch = "wasm32")]
mod entry {
    use worker::{Context, Env, MessageBatch, Request, Response, ScheduleContext, ScheduledEvent, event};

    use crate::{api, jobs, platform};

    #[event(fetch)]
    async fn fetch(request: Request, env: Env, context: Context) -> worker::Result<Response> {
        platform::response(api::handle(platform::app(&env, Some(context)), platform::request(&request)?).await)
    }

    #[event(scheduled)]
    async fn scheduled(event: ScheduledEvent, env: Env, _: ScheduleContext) {
        jobs::scheduled(platform::app(&env, None), &event.cron()).await;
    }

    // It never fails, because that would panic, and a message that is lost costs only time.
    #[event(queue)]
    async fn queue(batch: MessageBatch<String>, env: Env, _: Context) -> worker::Result<()> {
        let app = platform::app(&env, None);
        for message in batch.iter().flatten() {
            jobs::consume(app.clone(), message.body()).await;
        }
        Ok(())
    }
}
