#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod books;
mod client;
mod companion;
mod corpus;
mod documents;
mod journals;
mod ledgers;
mod reading;
mod released;
mod restart;
mod security;
mod services;
mod sign_in;
mod ties;
mod writing;
