//! Runs, driven against a real store and a real sandbox. Only the model is scripted.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod agents;
mod asking_less;
mod backing;
mod briefings;
mod busy_day;
mod checks;
mod companies;
mod delegation;
mod documents;
mod hidden_fields;
mod hostile;
mod journals;
mod ledger_copy;
mod lost_replies;
mod mcp_client;
mod objects;
mod own_tools;
mod prompts;
mod random_runs;
mod reading;
mod recovery;
mod reports;
mod rights;
mod runs;
mod sign_offs;
mod silence;
mod sql;
mod sum_warnings;
mod trails;
mod traps;
mod undo;
mod unknown_writes;
mod uploads;
mod views;
mod writing;
