#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod chat;
mod conformance;
mod connection;
mod conversation;
mod corpus;
mod formats;
mod live;
mod replay;
mod scripted;
mod server;
