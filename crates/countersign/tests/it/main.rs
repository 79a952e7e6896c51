//! The product from end to end: a real store, a real sandbox over HTTP and the real binary. Only
//! the model is scripted.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod browser;
mod company;
mod database;
mod model;
mod process;
mod shorthand;
mod world;

mod agents;
mod api;
mod approvals;
mod audit;
mod checks;
mod cluster;
mod configuration;
mod configuration_problems;
mod connections;
mod delegation;
mod evaluations;
mod hidden_fields;
mod hostile;
mod lost_replies;
mod main_job;
mod mcp_client;
mod mcp_server;
mod objects;
mod operations;
mod page_routes;
mod prompts;
mod proof;
mod providers;
mod random_runs;
mod reading;
mod record_links;
mod recovery;
mod released;
mod reports;
mod rights;
mod runs;
mod shipped;
mod sign_in;
mod sign_offs;
mod sql;
mod wording;
mod workloads;
mod writing;
