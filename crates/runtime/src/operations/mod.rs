//! What keeps a node running well: its limits, its figures, its end, and its store's upkeep.

mod limits;
mod metrics;
mod news;
mod restore;
mod retention;
mod shutdown;

pub(crate) use limits::{Admission, Seat, check_nesting};
pub use limits::{Limits, Refusal};
pub(crate) use metrics::METRICS;
pub(crate) use news::News;
pub use restore::Restored;
