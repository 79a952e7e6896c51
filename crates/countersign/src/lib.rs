//! AI agents that work in Microsoft Dynamics 365 Business Central under rules that code enforces.
//!
//! [`open`] gives a [`Runtime`], through which everything is done. [`demo`] starts a practice
//! company to try it on.

pub mod demo;
pub mod eval;

use std::path::PathBuf;

pub use countersign_config as config;
pub use countersign_documents as documents;
pub use countersign_journal as journal;
pub use countersign_models as models;
pub use countersign_runtime::*;
pub use countersign_sandbox as sandbox;
pub use countersign_server as server;
pub use countersign_store as store;
pub use countersign_table as table;

/// Opens the SQLite store in `folder`, which is made if need be. For PostgreSQL, open a
/// [`store::Store`] yourself and give it to [`Runtime::new`].
pub async fn open(folder: impl Into<PathBuf>, options: Options) -> Result<Runtime, Error> {
    Ok(Runtime::new(store::Store::open(store::Options::in_folder(folder)).await?, options))
}
