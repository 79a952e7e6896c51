//! Files from Business Central: PDFs, attachments, streams and reports.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use countersign_config::ReportFormat;
use countersign_policy::{Document, Part, Report};
use countersign_table::unknown;
use serde::Deserialize;
use serde_json::json;

use crate::connection::{Call, Class, Connection};
use crate::files::{CONTENT, Files, file_name};
use crate::{Cause, companion, path, task};

const LARGEST_MEBIBYTES: usize = 48;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Download {
    /// Safe to use as a file's name.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Download {
    fn new(name: &str, bytes: Vec<u8>) -> Result<Self, Cause> {
        let is_unsafe = |it: char| it.is_control() || r#"/\:*?"<>|"#.contains(it);
        let name = name.trim_start_matches('.').replace(is_unsafe, "-");
        if bytes.is_empty() {
            return Err(Cause::Impossible(format!("Business Central has no content for {name}.")));
        }
        Ok(Self { name, bytes })
    }
}

pub async fn document(
    connection: &Arc<Connection>,
    document: &Document,
) -> Result<Download, Cause> {
    let Document { user, object, parent, record, part } = document;
    let own = path::record(object, parent.as_ref(), record);
    let label = object.number(&record.values).unwrap_or_else(|| object.key_text(&record.values));
    let title = format!("{} {label}", object.set.type_name);
    let (name, path) = match part {
        Part::Pdf => (format!("{title}.pdf"), format!("{own}/pdfDocument/pdfDocumentContent")),
        Part::Stream(stream) => {
            (file_name(object, record).unwrap_or(title), format!("{own}/{}", path::segment(stream)))
        }
        Part::Attachment(name) => (name.clone(), attachment(connection, document, name).await?),
    };
    let call = Call { accept: "*/*", most_mebibytes: LARGEST_MEBIBYTES, ..Call::get(path) };
    Download::new(&name, connection.send(user, &call).await?)
}

/// The path of the content of the record's attachment `name`.
async fn attachment(
    connection: &Arc<Connection>,
    Document { user, object, record, .. }: &Document,
    name: &str,
) -> Result<String, Cause> {
    let mut names = Vec::new();
    let mut failure = None;
    for files in Vec::from_iter(Files::of(object, record)) {
        // The connection's user may have the right to one list alone.
        let listed = files.list(connection, user).await.map_err(|cause| failure = Some(cause));
        for (own, entry) in listed.unwrap_or_default() {
            if own == name {
                return Ok(path::record(&files.object, None, &entry) + CONTENT);
            }
            names.push(own);
        }
    }
    let names = names.iter().map(String::as_str);
    Err(failure.unwrap_or_else(|| Cause::Impossible(unknown("attachment", name, names))))
}

pub async fn report(connection: &Connection, report: &Report) -> Result<Download, Cause> {
    #[derive(Deserialize)]
    struct Printed {
        content: String,
    }
    let Report { user, object, format, parameters } = report;
    let mut request = json!({"report": companion::id(object), "format": format});
    if let Some(parameters) = parameters {
        request["parameters"] = parameters.as_str().into();
    }
    let call = Call {
        class: Class::Scan,
        // Base64 takes four bytes for three.
        most_mebibytes: LARGEST_MEBIBYTES / 3 * 4,
        ..companion::question(&object.company, "RunReport", &request)
    };
    let bytes = task::decode(connection.call_companion(user, &call).await?, |json| {
        let Printed { content } = serde_json::from_str(json)?;
        BASE64_STANDARD.decode(content).map_err(Cause::unreadable)
    });
    let extension = match format {
        ReportFormat::Pdf => "pdf",
        ReportFormat::Excel => "xlsx",
        ReportFormat::Word => "docx",
        ReportFormat::Html => "html",
        ReportFormat::Xml => "xml",
    };
    Download::new(&format!("{}.{extension}", object.set.name), bytes.await?)
}
