//! The gate: a pure function of configuration, rights and call.
//!
//! A [`Catalogue`] is an agent's tools bound to what the ERP declares. A [`Gate`] judges one
//! user's calls on it, and alone can make the permits that the ERP layer demands. Where it needs
//! a fact, it stops with [`Stop::Need`] and is asked again. Nothing here does I/O or reads the
//! clock, and any error denies.

mod catalogue;
mod caution;
mod deciders;
mod delegation;
mod facts;
mod gate;
mod locate;
mod mask;
mod mcp;
mod object;
mod permit;
mod pricing;
mod read;
mod rights;
mod signing;
mod standard;
mod stop;
mod write;

pub use catalogue::{BindError, BoundTool, Catalogue, CatalogueEntry, Form};
pub use caution::Caution;
pub use deciders::{Asking, Deciders, Panel, confirmers, initiators, responders};
pub use facts::{Facts, Paper, Question};
pub use gate::{Access, Gate};
pub use mask::mask;
pub use mcp::{McpTool, McpTools, check_numbers};
pub use object::{Address, Company, Link, Object};
pub use permit::{
    Attachment, AttachmentPermit, Bound, Document, DocumentPermit, NewRecord, Parent, Part, Report,
    ReportPermit, Request, Restoration, RestorationPermit, Scan, ScanPermit, Under, Write,
    WritePermit,
};
pub use read::{Baseline, Lookup, Made, Reading, RowLimits, Trace};
pub use rights::{Policy, known_tables, smallest_permission_set};
pub use signing::Hindrance;
pub use stop::Stop;
pub use write::{
    Attempted, Confirmation, Judgement, MOST_ROWS, PriorWork, Reach, Suggestions, Undoable,
    reversal,
};
