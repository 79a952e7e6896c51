//! Writes the record out.

use std::io::{BufWriter, Write};
use std::pin::pin;

use futures::TryStreamExt as _;

use super::spreadsheet::Spreadsheet;
use super::{AuditError, Filter};
use crate::Store;
use crate::chain::json;

const BUFFER_BYTES: usize = 256 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// The trail, a row for each record.
    Csv,
    /// The trail as one array, with a record on each line.
    Json,
    /// The signed chain, for [`verify_evidence`](super::verify_evidence).
    Evidence,
}

impl Store {
    /// Buffers `out`, and blocks while it does.
    pub async fn export(
        &self,
        format: Format,
        filter: &Filter,
        out: impl Write,
    ) -> Result<(), AuditError> {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
        match format {
            Format::Csv => self.write_csv(filter, &mut out).await?,
            Format::Json => self.write_json(filter, &mut out).await?,
            Format::Evidence => self.write_evidence(filter, &mut out).await?,
        }
        Ok(out.flush()?)
    }

    async fn write_csv(&self, filter: &Filter, out: impl Write) -> Result<(), AuditError> {
        let mut sheet = Spreadsheet::begin(out)?;
        let mut trail = pin!(self.trail(filter));
        while let Some(record) = trail.try_next().await? {
            sheet.push(&record)?;
        }
        Ok(sheet.finish()?)
    }

    async fn write_json(&self, filter: &Filter, mut out: impl Write) -> Result<(), AuditError> {
        write!(out, "[")?;
        let mut trail = pin!(self.trail(filter));
        let mut separator = "";
        while let Some(record) = trail.try_next().await? {
            write!(out, "{separator}\n{}", json(&record))?;
            separator = ",";
        }
        Ok(writeln!(out, "\n]")?)
    }
}
