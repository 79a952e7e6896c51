//! From a syntax tree to a plan, in the order that [`crate::engine`] takes these steps.

mod catalogue;
mod exactness;
mod guards;
mod lineage;

pub(crate) use catalogue::Catalogue;
pub(crate) use exactness::make_exact;
pub(crate) use guards::{add_guards, batch_rows};
pub(crate) use lineage::{Lineage, trace};
