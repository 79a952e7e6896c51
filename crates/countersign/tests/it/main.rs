//! The product from end to end: a real store, a real sandbox over HTTP and the real binary. Only
//! the model is scripted.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod company;
mod database;
mod model;
mod process;
mod shorthand;
mod world;

mod api;
mod workloads;
mod delegation;
mod agents;
mod approvals;
mod audit;
mod checks;
mod configuration;
mod connections;
mod hidden_fields;
mod lost_replies;
mod main_job;
mod objects;
mod providers;
mod random_runs;
mod reading;
mod reports;
mod rights;
mod runs;
mod sql;
mod writing;
