//! The servers under test, as child processes.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::{Mutex, watch};

use super::Plan;

pub const LEASE: Duration = Duration::from_secs(1);
/// Long enough for the runs of a server that is gone to be taken over.
pub const PAUSE: Duration = Duration::from_millis(2_500);

pub struct Nodes {
    binary: PathBuf,
    folder: PathBuf,
    database: Option<String>,
    /// Each with its latest address.
    all: Vec<(Mutex<Child>, watch::Sender<String>)>,
}

impl Nodes {
    pub async fn start(plan: &Plan, folder: &Path) -> Result<Self> {
        let beside = || anyhow::Ok(std::env::current_exe()?.with_file_name("../countersign"));
        let binary = plan.binary.clone().map_or_else(beside, Ok)?;
        let (folder, database) = (folder.to_owned(), plan.database.clone());
        let mut nodes = Self { binary, folder, database, all: Vec::new() };
        for _ in 0..plan.nodes {
            let (child, url) = nodes.spawn().await?;
            nodes.all.push((Mutex::new(child), watch::Sender::new(url)));
        }
        Ok(nodes)
    }

    async fn spawn(&self) -> Result<(Child, String)> {
        let mut command = Command::new(&self.binary);
        command.args(["serve", "--listen", "127.0.0.1:0", "--lease", &LEASE.as_secs().to_string()]);
        command.env_clear().env("COUNTERSIGN_DATA", &self.folder);
        command.envs(self.database.iter().map(|url| ("COUNTERSIGN_DATABASE", url)));
        let mut child =
            command.stdout(Stdio::piped()).kill_on_drop(true).spawn().with_context(|| {
                format!("cannot run {}; build it, or give --binary", self.binary.display())
            })?;
        let mut first = String::new();
        BufReader::new(child.stdout.as_mut().context("no output")?).read_line(&mut first).await?;
        let url = first.trim().strip_prefix("listening on ").context("a server did not start")?;
        Ok((child, url.to_owned()))
    }

    /// One's number and address, as a load balancer would choose that does not know which are down.
    pub fn choose(&self, random: &mut Rng) -> (usize, String) {
        let node = random.usize(..self.all.len());
        (node, self.all[node].1.borrow().clone())
    }

    /// Sends one `SIGKILL`, and starts another in its place.
    pub async fn kill(&self, random: &mut Rng) -> Result<()> {
        let (child, url) = &self.all[random.usize(..self.all.len())];
        let mut child = child.lock().await;
        if let Some(status) = child.try_wait()? {
            bail!("a server ended by itself: {status}");
        }
        child.kill().await?;
        let (next, address) = self.spawn().await?;
        *child = next;
        url.send_replace(address);
        Ok(())
    }

    /// Stops one until its runs can have been taken over.
    pub async fn pause(&self, random: &mut Rng) -> Result<()> {
        let child = self.all[random.usize(..self.all.len())].0.lock().await;
        let id = child.id().context("a server ended by itself")?;
        shell(&format!("kill -STOP {id}")).await?;
        tokio::time::sleep(PAUSE).await;
        shell(&format!("kill -CONT {id}")).await
    }
}

pub async fn shell(command: &str) -> Result<()> {
    let status = Command::new("sh").args(["-c", command]).stdout(Stdio::null()).status().await?;
    ensure!(status.success(), "`{command}` failed: {status}");
    Ok(())
}
