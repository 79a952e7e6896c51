//! The product from end to end: a real store, a real sandbox over HTTP and the real binary. Only
//! the model is scripted.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod browser;
mod process;

mod api;
mod audit;
mod cluster;
mod commands;
mod configuration;
mod configuration_problems;
mod connections;
mod evaluations;
mod lost_replies;
mod main_job;
mod mcp_process;
mod operations;
mod page_routes;
mod proof;
mod providers;
mod released;
mod shipped;
mod sign_in;
mod sql_process;
mod undo;
mod wording;
