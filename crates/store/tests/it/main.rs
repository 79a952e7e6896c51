//! Each test runs on SQLite, and again on PostgreSQL if `COUNTERSIGN_TEST_POSTGRES` names one.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod administration;
mod clock;
mod evidence;
mod faults;
mod fixture;
mod leases;
mod lookups;
mod opening;
mod runs;
mod script;
mod search;
mod tampering;
mod trail;
