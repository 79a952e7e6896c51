//! `serve`.

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Context, Result};
use clap::Args;
use countersign::Runtime;
use countersign::server::{self, Example, PublicUrl};
use tokio::net::TcpListener;

use crate::cli::{As, Global};
use crate::screen::say;
use crate::serving::Limits;

/// Where `serve` is reached unless it is told otherwise.
pub const USUAL_URL: &str = "http://127.0.0.1:8787";

#[derive(Args)]
pub struct Listen {
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8787")]
    listen: SocketAddr,
    /// A name by which the server is reached, besides localhost and its addresses
    #[arg(long = "host", value_name = "NAME")]
    hosts: Vec<String>,
    /// The address that people open, where a proxy stands in front; https makes cookies secure
    #[arg(long, env = "COUNTERSIGN_URL", value_name = "URL")]
    url: Option<PublicUrl>,
    #[command(flatten)]
    pub limits: Limits,
}

pub fn cannot_listen(address: SocketAddr) -> String {
    format!("cannot listen on {address}; choose another address with --listen")
}

impl Listen {
    /// Prints the first line of output, and returns the listener with the URL that people open.
    pub async fn bind(&self) -> Result<(TcpListener, PublicUrl)> {
        let listener =
            TcpListener::bind(self.listen).await.with_context(|| cannot_listen(self.listen))?;
        let mut address = listener.local_addr()?;
        say!("listening on http://{address}")?;
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        let own = format!("http://{address}").parse().map_err(anyhow::Error::msg)?;
        Ok((listener, self.url.clone().unwrap_or(own)))
    }

    pub async fn serve(
        self,
        listener: TcpListener,
        runtime: Runtime,
        examples: Vec<Example>,
    ) -> Result<()> {
        let options = server::Options { hosts: self.hosts, url: self.url, examples };
        let serving = server::serve(listener, runtime.portal(), options);
        self.limits.until_stopped(&runtime, serving).await
    }
}

pub async fn serve(global: &Global, listen: Listen) -> Result<()> {
    let runtime = global.open_within(listen.limits.into()).await?;
    let first = runtime.maintenance(&As::default().author()).issue_first_link().await?;
    let (listener, url) = listen.bind().await?;
    if let Some(secret) = first {
        say!("Open this link to make the first administrator:\n  {}", url.link(&secret))?;
    }
    listen.serve(listener, runtime, Vec::new()).await
}
