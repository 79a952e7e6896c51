//! The connector over HTTP, with permits from the real gate.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod batches;
mod companion;
mod corpus;
mod desk;
mod directory;
mod documents;
mod fairness;
mod lines;
mod lost_replies;
mod network;
mod numbers;
mod property;
mod reading;
mod relay;
mod retries;
mod sign_in;
mod silence;
mod web_services;
mod writing;
