//! Why a query has no answer, by what the caller can do about it.

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum QueryError {
    /// The SQL is at fault, and the message says how to repair it.
    #[error("{0}")]
    Invalid(String),
    /// It needs more time, memory or rows than it may have.
    #[error("{0}")]
    Limit(String),
    /// A source failed, in its own words.
    #[error("{0}")]
    Source(String),
    #[error("The SQL engine failed: {0}. Try writing the query another way.")]
    Engine(String),
}
