//! An entry in the route tables of the contest's HTTP API.

use super::request::ApiRequest;
use super::response::ApiResult;

/// Whose token a route needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Anyone,
    Team,
    Organiser,
}

/// A route's HTTP method, and how it is rate-limited.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum RouteKind {
    Get,
    /// A GET that costs the server as much as a POST, and is limited like one.
    CostlyGet,
    Post,
    /// A POST that the editor sends as its user types. It queues no work, and has its own limit.
    Autosave,
}

impl RouteKind {
    pub fn is_post(self) -> bool {
        matches!(self, Self::Post | Self::Autosave)
    }
}

type Handler = fn(&ApiRequest<'_>) -> ApiResult;

#[derive(Clone, Copy)]
pub(super) struct Route {
    pub kind: RouteKind,
    /// The path after its table's prefix. It may have one parameter, `{part}`.
    pub path: &'static str,
    pub handler: Handler,
}

impl Route {
    pub const fn get(path: &'static str, handler: Handler) -> Self {
        Self { kind: RouteKind::Get, path, handler }
    }

    pub const fn costly_get(path: &'static str, handler: Handler) -> Self {
        Self { kind: RouteKind::CostlyGet, path, handler }
    }

    pub const fn autosave(path: &'static str, handler: Handler) -> Self {
        Self { kind: RouteKind::Autosave, path, handler }
    }

    pub const fn post(path: &'static str, handler: Handler) -> Self {
        Self { kind: RouteKind::Post, path, handler }
    }
}
