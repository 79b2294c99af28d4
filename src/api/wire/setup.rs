//! The set-up check.

use serde::Serialize;
use utoipa::ToSchema;

use crate::operating::setup;
use crate::wire::convert;

#[derive(Serialize, ToSchema)]
pub struct Setup {
    /// No check has failed.
    ok: bool,
    /// `test` or `live`.
    #[schema(required)]
    mode: Option<&'static str>,
    /// That of the Tallyhook release which is running.
    version: &'static str,
    checks: Vec<Check>,
}

impl From<setup::Setup> for Setup {
    fn from(setup: setup::Setup) -> Self {
        Self { ok: setup.ok, mode: setup.mode, version: env!("CARGO_PKG_VERSION"), checks: convert(setup.checks) }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Check {
    name: String,
    status: CheckStatus,
    detail: String,
}

impl From<setup::Check> for Check {
    fn from(check: setup::Check) -> Self {
        Self { name: check.name, status: check.status.into(), detail: check.detail }
    }
}

mirror! {
    pub enum CheckStatus from setup::CheckStatus {
        Ok,
        Warning,
        Failed,
    }
}
