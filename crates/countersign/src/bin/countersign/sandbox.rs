//! `sandbox`.

use std::net::SocketAddr;

use anyhow::{Context, Result};
use clap::Args;
use countersign::sandbox::{self, Credentials, Optional, Quirk};

use crate::cli::Global;
use crate::screen::say;
use crate::serve::cannot_listen;
use crate::serving::stopped;

#[derive(Args)]
pub struct Sandbox {
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7048")]
    listen: SocketAddr,
    /// Give it at least this many general ledger entries
    #[arg(long, value_name = "N", default_value_t = 0)]
    scale: usize,
    /// Misbehave as real servers have; may be given several times
    #[arg(long = "quirk", value_name = "NAME", long_help = quirks())]
    quirks: Vec<Quirk>,
    /// Lack an optional part of Business Central; may be given several times
    #[arg(long, value_name = "PART", long_help = parts())]
    without: Vec<Optional>,
    /// Demand sign-in, with `sandbox` as both user or client id and secret
    #[arg(long)]
    sign_in: bool,
    /// Withhold permission on the table with this id; may be given several times
    #[arg(long = "deny-table", value_name = "ID")]
    denied_tables: Vec<u32>,
}

fn quirks() -> String {
    let quirks = Quirk::ALL.map(|quirk| format!("\n  {quirk}: {}", quirk.description()));
    format!("Misbehave as real servers have; may be given several times:{}", quirks.concat())
}

fn parts() -> String {
    let parts = Optional::ALL.map(Optional::name).join(", ");
    format!("Lack an optional part of Business Central; may be given several times: {parts}")
}

pub async fn serve(
    global: &Global,
    Sandbox { listen, scale, quirks, without, sign_in, denied_tables }: Sandbox,
) -> Result<()> {
    let sign_in = sign_in.then(|| Credentials { id: "sandbox".into(), secret: "sandbox".into() });
    let folder = Some(global.folder()?.join("sandbox"));
    let options = sandbox::Options { folder, scale, quirks, without, sign_in, denied_tables };
    let server = sandbox::Sandbox::open(options)?
        .serve(listen)
        .await
        .with_context(|| cannot_listen(listen))?;
    say!("listening on {}", server.url())?;
    stopped().await
}
