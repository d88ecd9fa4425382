//! The examples do what the manual says of them.

#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod arena;
mod commands;
