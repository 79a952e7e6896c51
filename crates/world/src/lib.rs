//! What the tests of the engine, the runtime, the server and the binary share: a real store and a
//! real sandbox over HTTP, with only the model scripted. Start at [`World`].

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

pub mod company;
pub mod database;
pub mod fixtures;
pub mod http;
pub mod mcp;
pub mod model;
pub mod receiver;
pub mod relay;
pub mod shorthand;
mod world;

pub use world::{
    ANA, Inspect, MARIA, OTTO, PATIENCE, RITA, World, WorldOptions, assert_has, parse, soon, tools,
};
