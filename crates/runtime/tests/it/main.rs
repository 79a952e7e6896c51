//! What people may do, against a real store and a real sandbox. Only the model is scripted.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod approvals;
mod authority;
mod bounds;
mod changing;
mod configuration;
mod configuration_problems;
mod cover;
mod doctor;
mod editing;
mod going_back;
mod mail;
mod notices;
mod outcomes;
mod people;
mod record_links;
mod rights_from_erp;
mod secrets;
mod unknown_writes;
mod workloads;
