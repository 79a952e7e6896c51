//! OData as Business Central speaks it: `$metadata`, records in JSON, and the filter tree.
//! Nothing here does I/O.

mod edmx;
pub mod filter;
mod metadata;
mod names;
mod order;
pub mod typed;
pub mod wire;

pub use edmx::MetadataError;
pub use filter::{Filter, FilterError};
pub use metadata::{Action, EntitySet, Field, Metadata, Navigation};
pub use names::{escape, unescape};
pub use order::Order;
pub use wire::Record;
