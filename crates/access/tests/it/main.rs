//! Who someone is, and for how long.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod identities;
mod lifetimes;
