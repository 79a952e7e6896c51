//! Most tests are two, one for each engine. Those on PostgreSQL are ignored unless asked for:
//! `.ci/postgres cargo test -p countersign-store -- --include-ignored`.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod administration;
mod clock;
mod evidence;
mod faults;
mod fixture;
mod leases;
mod lookups;
mod newer;
mod opening;
mod passwords;
mod release;
mod released;
mod runs;
mod script;
mod search;
mod tampering;
mod trail;
mod upgrades;
mod variants;
