//! The options and the last line of a list that comes a page at a time.

use std::io::{self, Write};

use clap::Args;
use countersign::{Page, Paging};

#[derive(Args, Default)]
pub struct Pages {
    /// Go on from where the page before ended
    #[arg(long, value_name = "CURSOR")]
    after: Option<String>,
    /// The most entries to list, from 1 to 500
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl From<Pages> for Paging {
    fn from(Pages { after, limit }: Pages) -> Self {
        Self { after, limit }
    }
}

/// On standard error, so that the output stays a plain list for `--json` too.
pub fn say_if_more<T>(page: &Page<T>) {
    if let Some(next) = &page.next {
        let _ = writeln!(io::stderr(), "The list goes on. For the next page, add --after {next}");
    }
}
