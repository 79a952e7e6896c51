//! From a syntax tree to a plan. [`crate::engine`] has the order of these steps.

mod catalogue;
mod exactness;
mod guards;
mod lineage;
mod parameters;
mod series;
mod spool;
mod subqueries;
mod summaries;
mod windows;

pub(crate) use catalogue::Catalogue;
pub(crate) use exactness::make_exact;
pub(crate) use guards::{MeterSortedRows, add_guards, batch_rows};
pub(crate) use lineage::{Lineage, trace};
pub(crate) use parameters::check_parameters;
pub(crate) use subqueries::{TOO_ENTANGLED, check_subqueries, prepare_subqueries};
pub(crate) use summaries::StreamSummaries;
pub(crate) use windows::part_windows;
