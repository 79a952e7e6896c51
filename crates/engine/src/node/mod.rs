//! What one node keeps in memory: the runs that it drives, their limits and their figures.

mod activity;
mod cluster;
mod feed;
mod limits;
mod memory;
mod metrics;
mod tail;
mod telemetry;

pub(crate) use activity::{Activities, Activity, Live};
pub(crate) use feed::Feed;
pub use limits::{Admission, Limits, Refusal, RunSlot};
pub(crate) use memory::MIB;
pub use memory::{Memory, Share, Waiter};
pub(crate) use metrics::Metrics;
pub use tail::{LiveUpdate, Tail};
pub(crate) use telemetry::Observation;
