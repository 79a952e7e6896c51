//! Filters, records and metadata: by example, by property, and against outside files.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod arbitrary;
mod corpus;
mod filter;
mod fuzz;
mod wire;
