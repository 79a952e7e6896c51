//! Finds the amounts, record numbers and file names of one text in another, allowing for rounding
//! and formatting.
//!
//! ```
//! use countersign_figures::{Holdings, mentions};
//!
//! let result = Holdings::of("number\tbalance\nC10020\t15432.50");
//! let answer = "C10020 owes about $15,400, and has a limit of 9,000 since 2026.";
//! let missing = mentions(answer).filter(|it| !result.has(it));
//! assert_eq!(Vec::from_iter(missing.map(|it| &answer[it.span])), ["9,000"]);
//! ```

mod currency;
mod holdings;
mod mention;
mod number;
mod vocabulary;
mod word;

pub use currency::Currencies;
pub use holdings::Holdings;
pub use mention::{Mention, mentions};
