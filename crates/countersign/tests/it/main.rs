//! The product from end to end: a real store, a real sandbox over HTTP and the real binary. Only
//! the model is scripted.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod company;
mod database;
mod model;
mod process;
mod world;

mod main_job;
