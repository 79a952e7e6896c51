//! The configuration: one set of types for files, the API and the store.

mod references;
mod rights;
mod types;

pub use rights::ResolvedSet;
pub use types::*;
