//! Kills servers at random moments of a mixed load, then counts what went wrong.
//!
//! ```sh
//! cargo build --release --bins --examples
//! target/release/examples/proof --kills 1000 [--nodes 3 --database URL]
//! ```

mod rig;

use anyhow::{Result, ensure};
use clap::Parser;

#[tokio::main]
async fn main() -> Result<()> {
    let (load, faults) = rig::prove(rig::Plan::parse()).await?;
    println!("{load:#?}\n{faults:#?}");
    ensure!(faults == rig::Faults::default(), "a promise was broken");
    Ok(())
}
