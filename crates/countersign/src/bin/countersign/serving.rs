//! How much a server takes on, and how it stops.

use std::io;
use std::num::NonZeroU32;
use std::pin::pin;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::Args;
use countersign::Runtime;

/// With less, an ordinary PDF could not be read.
const LEAST_MEMORY_MIB: u32 = 128;

#[derive(Args, Clone, Copy)]
pub struct Limits {
    /// The most requests that one user may send in a second
    #[arg(long, env = "COUNTERSIGN_REQUESTS_PER_SECOND", value_name = "N")]
    #[arg(default_value_t = countersign::Limits::default().requests_per_second)]
    requests_per_second: NonZeroU32,
    /// The most runs that one user may have under way here
    #[arg(long, env = "COUNTERSIGN_RUNS_PER_USER", value_name = "N")]
    #[arg(default_value_t = countersign::Limits::default().runs_per_user)]
    runs_per_user: NonZeroU32,
    /// The most runs that all users may have under way here
    #[arg(long, env = "COUNTERSIGN_RUNS_PER_NODE", value_name = "N")]
    #[arg(default_value_t = countersign::Limits::default().runs_per_node)]
    runs_per_node: NonZeroU32,
    /// The memory that all queries and uploads share here
    #[arg(long, env = "COUNTERSIGN_MEMORY_MIB", value_name = "N", value_parser = memory)]
    #[arg(default_value_t = countersign::Limits::default().memory_mib)]
    memory_mib: NonZeroU32,
    /// How long a write in flight gets to finish at shutdown
    #[arg(long, env = "COUNTERSIGN_SHUTDOWN_SECONDS", value_name = "N", default_value_t = 25)]
    shutdown_seconds: u32,
}

impl From<Limits> for countersign::Limits {
    fn from(limits: Limits) -> Self {
        let Limits { requests_per_second, runs_per_user, runs_per_node, memory_mib, .. } = limits;
        Self { requests_per_second, runs_per_user, runs_per_node, memory_mib }
    }
}

fn memory(text: &str) -> Result<NonZeroU32> {
    match text.parse::<NonZeroU32>() {
        Ok(mebibytes) if mebibytes.get() >= LEAST_MEMORY_MIB => Ok(mebibytes),
        _ => bail!("give a whole number of MiB, and at least {LEAST_MEMORY_MIB}"),
    }
}

impl Limits {
    /// Serves until a signal, and then until all is put away, time is up, or a second signal.
    pub async fn until_stopped(
        self,
        runtime: &Runtime,
        serving: impl Future<Output = io::Result<()>>,
    ) -> Result<()> {
        let mut serving = pin!(serving);
        tokio::select! {
            biased;
            signal = stopped() => signal?,
            served = &mut serving => return Ok(served?),
        }
        tracing::info!("shutting down");
        let orderly = async { tokio::join!(runtime.shut_down(), serving).1 };
        tokio::select! {
            biased;
            signal = stopped() => signal?,
            served = orderly => return Ok(served?),
            () = tokio::time::sleep(Duration::from_secs(self.shutdown_seconds.into())) => {}
        }
        bail!(
            "stopped before all work was put away; the next server looks in Business Central for \
             any write that was in flight, and sends none again"
        )
    }
}

/// Resolves on Ctrl-C or `SIGTERM`.
pub async fn stopped() -> Result<()> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let mut terminate = signal(SignalKind::terminate())?;
        tokio::select! {
            interrupt = tokio::signal::ctrl_c() => interrupt?,
            _ = terminate.recv() => {}
        }
    }
    #[cfg(not(unix))]
    tokio::signal::ctrl_c().await?;
    Ok(())
}
