//! The gate, with its questions answered from rows in memory.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod approvals;
mod binding;
mod cards;
mod checks;
mod company;
mod corpus;
mod fields;
mod layers;
mod model;
mod rows;
mod totals;
mod world;
