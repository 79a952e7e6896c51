//! `mcp`.

use anyhow::Result;
use clap::Args;
use countersign::server::{self, PublicUrl};

use crate::cli::{Global, Who};
use crate::serve::USUAL_URL;

#[derive(Args)]
pub struct Mcp {
    #[command(flatten)]
    who: Who,
    /// Where people open the web app, for links to approval cards
    #[arg(long, env = "COUNTERSIGN_URL", value_name = "URL")]
    #[arg(default_value = USUAL_URL)]
    url: PublicUrl,
}

pub async fn serve(global: &Global, Mcp { who, url }: Mcp) -> Result<()> {
    let runtime = global.open().await?;
    let user = who.user.resolve(&runtime).await?;
    let client = runtime.mcp_client(&user, who.agent.as_deref()).await?;
    let served = server::serve_stdio(client, &url).await;
    // A write in flight is heard out, though the client has gone.
    runtime.drain().await;
    Ok(served?)
}
