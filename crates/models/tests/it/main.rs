#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod chat;
mod conformance;
mod connection;
mod conversation;
mod corpus;
mod entra;
mod formats;
mod fuzz;
mod live;
mod pictures;
mod replay;
mod scripted;
mod server;
