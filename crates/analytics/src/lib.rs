//! Exact SQL over streams of rows. `docs/sql.md` describes the dialect.

mod error;
mod query;
mod source;

pub use error::QueryError;
pub use query::{Answer, Limits, Progress, Query};
pub use source::{InMemory, Rows, Source};
