//! What people may do, against a real store and a real sandbox. Only the model is scripted.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod approvals;
mod authority;
mod bounds;
mod changing;
mod configuration;
mod configuration_problems;
mod doctor;
mod outcomes;
mod record_links;
mod secrets;
mod unknown_writes;
mod workloads;
