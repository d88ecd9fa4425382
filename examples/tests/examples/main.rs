//! Tests that the examples behave as the documentation says.

#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod arena;
mod commands;
