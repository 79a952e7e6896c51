//! The configuration: one set of types for files, the API and the store, with loading,
//! validation, export and imports. Nothing here touches the network or the store.

mod change;
mod companies;
mod cover;
mod difference;
mod export;
mod folder;
mod globs;
mod grants;
pub mod import;
mod layout;
mod load;
mod naming;
mod people;
mod problem;
mod prompt;
mod references;
mod rename;
pub mod report;
mod rights;
mod save;
mod secrets;
mod template;
mod text;
mod types;
mod validate;
pub mod yaml;

pub use difference::{Change, Difference, Edit, changed_lines};
pub use folder::write_files;
pub use grants::{Capability, Grant, Grants, VerbNeeds};
pub use load::{Loaded, load, load_files, parse, parse_edited};
pub use people::Arrival;
pub use problem::{Code, Problem, Problems, Warnings};
pub use rename::Renamable;
pub use rights::ResolvedSet;
pub use save::StoredError;
pub use secrets::SecretUse;
pub use template::{TEMPLATES, Template, combine, init, template};
pub use types::*;
pub use validate::{TOOL_CHOICES, is_loopback};
