//! What Business Central's standard objects and fields mean, where `$metadata` does not say.
//!
//! [`SETS`] has an entry for each standard set, and [`Role`] lists the fields that have a meaning,
//! with their spellings. [`conventions`] holds what BC's naming tells about any object, a custom
//! one too. Nothing here does I/O, reads the clock or knows of runs.
//!
//! The sandbox must never depend on this crate. It plays the other party, and if both shared their
//! beliefs, no test could show a wrong one.

pub mod bills;
pub mod calendar;
pub mod conventions;
pub mod copied;
pub mod documents;
pub mod effects;
pub mod journals;
pub mod measures;
pub mod prominent;
pub mod references;
pub mod reversal;
mod role;
mod set;
pub mod sources;
mod table;
pub mod traps;
pub mod views;

pub use role::{Role, plain};
pub use set::{ClientPage, ObjectId, Posted, StandardSet};
pub use table::{AMBIGUOUS_PUBLISHER, SETS};
