//! What a file's name says of its content.

pub(crate) const CSV: &str = "text/csv";
pub(crate) const JPEG: &str = "image/jpeg";
pub(crate) const MAIL: &str = "message/rfc822";
pub(crate) const OUTLOOK: &str = "application/vnd.ms-outlook";
pub(crate) const PDF: &str = "application/pdf";
pub(crate) const PNG: &str = "image/png";
pub(crate) const TEXT: &str = "text/plain";
pub(crate) const TSV: &str = "text/tab-separated-values";
pub(crate) const WORD: &str =
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document";
pub(crate) const XLS: &str = "application/vnd.ms-excel";
pub(crate) const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
pub(crate) const XML: &str = "application/xml";
pub(crate) const ZIP: &str = "application/zip";

/// The media type for a file name's extension, or `application/octet-stream`.
pub fn media_type(name: &str) -> &'static str {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    match extension.to_ascii_lowercase().as_str() {
        "csv" => CSV,
        "docx" => WORD,
        "eml" => MAIL,
        "htm" | "html" => "text/html",
        "jpeg" | "jpg" => JPEG,
        "json" => "application/json",
        "md" => "text/markdown",
        "msg" => OUTLOOK,
        "pdf" => PDF,
        "png" => PNG,
        "svg" => "image/svg+xml",
        "tab" | "tsv" => TSV,
        "al" | "log" | "txt" | "yaml" | "yml" => TEXT,
        "xls" => XLS,
        "xlsm" | "xlsx" => XLSX,
        "xml" => XML,
        "zip" => ZIP,
        _ => "application/octet-stream",
    }
}
