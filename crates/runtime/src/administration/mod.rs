//! What administrators do: change the configuration, and look into what it means.

mod configure;
mod doctor;
mod entries;
mod inspect;
mod trial;
mod verify;

pub use configure::Applied;
pub use doctor::{Finding, Health};
pub use inspect::{Description, EffectiveRight, FieldSchema, ToolSchema};
