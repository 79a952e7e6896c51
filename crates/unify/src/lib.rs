//! Depends on every third-party crate of the workspace and holds no code.
//!
//! Cargo picks features for the packages being built, so `cargo test -p` would otherwise compile
//! shared dependencies again for each crate. Every crate has this one as a dev-dependency only,
//! which leaves programs that import Countersign untouched.
