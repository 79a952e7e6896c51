//! The configuration: one set of types for files, the API and the store.

mod types;

pub use types::*;
