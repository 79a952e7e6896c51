//! Kills servers at random moments of a mixed load, then counts what went wrong.
//!
//! ```sh
//! cargo build --release --bins --examples
//! target/release/examples/proof --kills 1000 [--nodes 3 --database URL]
//! ```

mod rig;

use anyhow::{Result, ensure};
use clap::Parser;

/// Of each kind of fault.
const MOST_SHOWN: usize = 40;

#[tokio::main]
async fn main() -> Result<()> {
    let (load, faults) = rig::prove(rig::Plan::parse()).await?;
    println!("{load:#?}");
    for (name, found) in faults.by_name() {
        println!("{name}: {}", found.len());
        found.iter().take(MOST_SHOWN).for_each(|finding| println!("    {finding}"));
    }
    ensure!(faults == rig::Faults::default(), "a promise was broken");
    Ok(())
}
