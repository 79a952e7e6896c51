//! `audit`: verify the record, and hand it over.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::pin::pin;

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand, ValueEnum};
use countersign::journal::{CallStatus, RunId};
use countersign::store::audit::{CallRecord, Checkpoint, Filter, Format, verify_evidence};
use futures::TryStreamExt;
use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{Timestamp, ToSpan};

use crate::cli::Global;
use crate::screen::{self, say};

#[derive(Subcommand)]
pub enum Command {
    /// Find any entry that was edited, removed or reordered
    Verify {
        /// Also find a tail that was cut or rewritten since this checkpoint
        #[arg(long, value_name = "FILE")]
        checkpoint: Option<PathBuf>,
        /// Verify this evidence file instead; it needs no store
        #[arg(long, value_name = "FILE")]
        evidence: Option<PathBuf>,
        /// The fingerprint that the evidence must be signed with
        #[arg(long, value_name = "FINGERPRINT", requires = "evidence")]
        signer: Option<String>,
    },
    /// Print the chain's end, signed, to keep somewhere else
    Checkpoint,
    /// Print every call, allowed or not
    Export(Export),
    /// Tell how a document came to be
    Trail {
        /// Its number or key
        document: String,
    },
}

#[derive(Args)]
pub struct Export {
    /// [default: csv, or json with --json]
    #[arg(long)]
    format: Option<ExportFormat>,
    /// Only the runs that wrote to the record with this number or key
    #[arg(long, value_name = "X")]
    document: Option<String>,
    #[arg(long, value_name = "ID")]
    run: Option<RunId>,
    #[arg(long)]
    user: Option<String>,
    #[arg(long)]
    agent: Option<String>,
    /// Only the calls that ended so, such as denied
    #[arg(long, value_name = "STATUS", value_parser = status)]
    outcome: Option<CallStatus>,
    /// From the start of this day, in UTC
    #[arg(long, value_name = "DATE")]
    from: Option<Date>,
    /// To the end of this day, in UTC
    #[arg(long, value_name = "DATE")]
    to: Option<Date>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ExportFormat {
    Csv,
    Json,
    Evidence,
}

fn status(name: &str) -> Result<CallStatus, String> {
    let names = CallStatus::ALL.iter().map(|it| it.name());
    CallStatus::named(name).ok_or_else(|| countersign::table::unknown("status", name, names))
}

pub fn open(path: &Path) -> Result<BufReader<File>> {
    Ok(BufReader::new(File::open(path).with_context(|| format!("cannot read {}", path.display()))?))
}

pub fn start_of(day: Date) -> Result<Timestamp> {
    Ok(Offset::UTC.to_timestamp(day.into())?)
}

pub async fn run(global: &Global, command: Command) -> Result<()> {
    match command {
        Command::Verify { checkpoint, evidence, signer } => {
            let read = |path: PathBuf| {
                serde_json::from_reader(open(&path)?)
                    .with_context(|| format!("{} is no checkpoint", path.display()))
            };
            let checkpoint: Option<Checkpoint> = checkpoint.map(read).transpose()?;
            match evidence {
                Some(path) => verify_file(global, &path, signer.as_deref(), checkpoint.as_ref()),
                None => verify_store(global, checkpoint.as_ref()).await,
            }
        }
        Command::Checkpoint => Ok(screen::json(&global.open().await?.audit().checkpoint().await?)?),
        Command::Export(Export { format, document, run, user, agent, outcome, from, to }) => {
            let format = match format {
                Some(ExportFormat::Evidence) => Format::Evidence,
                Some(ExportFormat::Json) => Format::Json,
                None if global.json => Format::Json,
                Some(ExportFormat::Csv) | None => Format::Csv,
            };
            let to = to.map(|day| start_of(day.checked_add(1.day())?)).transpose()?;
            let filter = Filter {
                from: from.map(start_of).transpose()?,
                to,
                user,
                agent,
                run,
                document,
                outcome,
            };
            Ok(global.open().await?.audit().export(format, &filter, std::io::stdout()).await?)
        }
        Command::Trail { document } => trail(global, document).await,
    }
}

fn verify_file(
    global: &Global,
    path: &Path,
    signer: Option<&str>,
    checkpoint: Option<&Checkpoint>,
) -> Result<()> {
    let evidence = verify_evidence(open(path)?, signer, checkpoint)?;
    if global.json {
        return Ok(screen::json(&evidence)?);
    }
    say!(
        "The evidence is intact: {} entries, {} of them disclosed.",
        evidence.entries,
        evidence.disclosed
    )?;
    say!("Signed at {:.0} by {}.", evidence.exported, evidence.signer)?;
    if signer.is_none() && checkpoint.is_none() {
        say!(
            "Anyone can sign a file: compare that fingerprint with one that you trust, or give --signer."
        )?;
    }
    Ok(())
}

async fn verify_store(global: &Global, checkpoint: Option<&Checkpoint>) -> Result<()> {
    let runtime = global.open().await?;
    let report = runtime.audit().verify(checkpoint).await?;
    if global.json {
        screen::json(&report)?;
    } else if report.is_intact() {
        say!(
            "The chain is intact: {} entries. Signer: {}",
            report.entries,
            runtime.audit().signer()
        )?;
    }
    let problems: Vec<String> = report.problems.iter().map(ToString::to_string).collect();
    let more =
        if report.unlisted > 0 { format!("\nand {} more", report.unlisted) } else { String::new() };
    ensure!(report.is_intact(), "the chain is broken:\n{}{more}", problems.join("\n"));
    Ok(())
}

async fn trail(global: &Global, document: String) -> Result<()> {
    let runtime = global.open().await?;
    let filter = Filter { document: Some(document.clone()), ..Filter::default() };
    if global.json {
        return Ok(runtime.audit().export(Format::Json, &filter, std::io::stdout()).await?);
    }
    let mut records = pin!(runtime.audit().trail(&filter));
    let mut last = None;
    while let Some(record) = records.try_next().await? {
        if last.replace(record.run) != Some(record.run) {
            let request = record
                .message
                .as_ref()
                .map_or("made a direct call".to_owned(), |it| format!("asked {it:?}"));
            say!(
                "\n{:.0} {} {request} through {} (run {})",
                record.time,
                record.user,
                record.agent,
                record.run
            )?;
        }
        tell(&record)?;
    }
    ensure!(last.is_some(), "no run has written to a record with the number or key {document}");
    Ok(())
}

fn tell(record: &CallRecord) -> std::io::Result<()> {
    let verdict = record.verdict.map(|verdict| format!("{verdict}, ")).unwrap_or_default();
    let tool = record.tool.as_deref().unwrap_or_default();
    let version = record.configuration;
    say!("  {} {tool}: {verdict}{} (configuration {version})", record.verb, record.outcome)?;
    record.arguments.iter().try_for_each(|arguments| say!("    {arguments}"))?;
    record.edits.iter().try_for_each(|(field, value)| say!("    edited: {field} = {value}"))?;
    if !record.approvers.is_empty() {
        say!("    approved by {}", record.approved_by())?;
    }
    record.comments.iter().try_for_each(|it| say!("    {} wrote: {:?}", it.by, it.text))?;
    record.files.iter().try_for_each(|name| say!("    file: {name}"))?;
    record.rejections.iter().try_for_each(|it| {
        say!("    rejected by {}: {}", it.by, it.reason.as_deref().unwrap_or_default())
    })?;
    let Some(write) = &record.write else { return Ok(()) };
    for (field, sent) in write.sent.iter().flat_map(|draft| &draft.values) {
        let old = write.before.get(field).map(|old| format!("{old} → ")).unwrap_or_default();
        say!("    {field}: {old}{sent}")?;
    }
    write.after.iter().try_for_each(|it| {
        say!("    reached {} {}", it.object, it.number.as_ref().unwrap_or(&it.key))
    })?;
    write.restored.iter().try_for_each(|it| {
        say!("    {}: BC stored {}, and {} was put back", it.field, it.stored, it.sent)
    })?;
    write
        .differences
        .iter()
        .try_for_each(|it| say!("    {}: sent {}, but BC stored {}", it.field, it.sent, it.stored))
}
