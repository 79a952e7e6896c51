//! `backup`, `prune` and `completions`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{CommandFactory, Subcommand};
use clap_complete::Shell;
use countersign::store::Secrets;
use jiff::Timestamp;
use jiff::civil::Date;
use serde_json::json;
use tempfile::NamedTempFile;

use crate::audit;
use crate::cli::{As, Cli, Global};
use crate::screen::{self, say};

#[derive(Subcommand)]
pub enum Command {
    /// Copy the store to a file while it is in use, or fill an empty store from one
    Backup {
        file: PathBuf,
        /// Load FILE into an empty store; its open approvals are voided and its runs stopped
        #[arg(long)]
        restore: bool,
        /// Restore under another secret key, leaving the stored secrets out
        #[arg(long, requires = "restore")]
        without_secrets: bool,
        #[command(flatten)]
        user: As,
    },
    /// Erase old conversations, workloads and files for good; the audit chain stays whole
    Prune {
        /// Those at rest since before this day in UTC, such as 2026-01-01, or this timestamp
        #[arg(long, value_name = "DATE", value_parser = moment)]
        before: Timestamp,
        #[command(flatten)]
        user: As,
    },
    /// Print the script that completes commands in a shell
    Completions { shell: Shell },
}

fn moment(text: &str) -> Result<Timestamp> {
    text.parse().or_else(|_| audit::start_of(text.parse::<Date>()?))
}

pub async fn run(global: &Global, command: Command) -> Result<()> {
    match command {
        Command::Backup { file, restore: false, .. } => back_up(global, &file).await,
        Command::Backup { file, restore: true, without_secrets, user } => {
            let secrets = if without_secrets { Secrets::LeaveOut } else { Secrets::Keep };
            restore(global, &file, secrets, &user.author()).await
        }
        Command::Prune { before, user } => prune(global, before, &user.author()).await,
        Command::Completions { shell } => {
            // Into memory first, since the generator panics on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "countersign", &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
    }
}

/// The file is private, and gets its name only once it is whole and on disk.
async fn back_up(global: &Global, path: &Path) -> Result<()> {
    ensure!(!path.exists(), "{} exists; choose another name", path.display());
    let cannot_write = || format!("cannot write {}", path.display());
    let absolute = std::path::absolute(path).with_context(cannot_write)?;
    let folder = absolute.parent().with_context(cannot_write)?;
    let file = NamedTempFile::new_in(folder).with_context(cannot_write)?;
    let backup = global
        .open_even_empty()
        .await?
        .maintenance(&As::default().author())
        .back_up(file.as_file())
        .await?;
    file.as_file().sync_all().with_context(cannot_write)?;
    file.persist_noclobber(path).with_context(cannot_write)?;
    #[cfg(unix)]
    std::fs::File::open(folder)?.sync_all().with_context(cannot_write)?;
    if global.json {
        return Ok(screen::json(&backup)?);
    }
    say!("Backed up {} entries to {}. It is not encrypted.", backup.entries, path.display())?;
    Ok(say!(
        "The secret key is not in it. Keep secret.key, or COUNTERSIGN_SECRET_KEY, somewhere else: \
         a restore needs it for the stored secrets. Its fingerprint is {}.",
        backup.signer
    )?)
}

async fn restore(global: &Global, path: &Path, secrets: Secrets, by: &str) -> Result<()> {
    let file = audit::open(path)?;
    let runtime = global.open_even_empty().await?;
    let (backup, restored) = runtime.maintenance(by).restore(file, secrets).await?;
    let report = runtime.audit().verify(None).await?;
    ensure!(
        report.is_intact(),
        "restored, but the chain is broken: run `countersign audit verify`"
    );
    if global.json {
        return Ok(screen::json(&json!({"backup": backup, "restored": restored}))?);
    }
    say!("Restored {} entries as of {:.0}. The chain verifies.", backup.entries, backup.made)?;
    say!(
        "Runs stopped: {}. Approvals voided: {}. Writes to settle with `approvals unknown`: {}.",
        restored.stopped_runs,
        restored.voided_approvals,
        restored.unknown_writes
    )?;
    if secrets == Secrets::LeaveOut {
        say!("Stored secrets were left out: set them again, and have users connect again.")?;
    }
    Ok(say!(
        "What happened later is not here: Business Central may hold writes that this store does \
         not know of, and tokens revoked or passwords changed since then work again."
    )?)
}

async fn prune(global: &Global, before: Timestamp, by: &str) -> Result<()> {
    let pruned = global.open().await?.maintenance(by).prune(before).await?;
    if global.json {
        return Ok(screen::json(&pruned)?);
    }
    say!("Runs erased: {}. Files erased: {}.", pruned.runs, pruned.files)?;
    if pruned.kept > 0 {
        say!(
            "Runs kept for an unsettled write, or a live conversation or workload: {}.",
            pruned.kept
        )?;
    }
    Ok(())
}
