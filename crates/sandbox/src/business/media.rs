//! Attachments, and the printouts of documents.

use base64::prelude::{BASE64_STANDARD, Engine};
use countersign_documents::{Format, Report, render};
use countersign_table::{Column, Kind, Table, Value};

use super::Edit;
use super::document::Document;
use super::views::Ask;
use crate::data::{Company, Row, values};
use crate::fault::{Fault, Outcome, require};
use crate::schema::documents::PURCHASE_CREDIT_MEMOS;
use crate::schema::finance::PDF_DOCUMENTS;

pub fn save_attachment(company: &mut Company, mut edit: Edit) -> Outcome<Row> {
    let parent = edit.parent(company)?;
    let kind = match (Document::holding(parent.set), parent.set.type_name) {
        (Some(document), _) => document.title,
        (None, "customer") => "Customer",
        (None, "vendor") => "Vendor",
        (None, "item") => "Item",
        (None, _) => "Journal",
    };
    edit.fill("parentType", kind);
    require!(edit.row.text("parentType") == kind, "The \"parentId\" is the id of a {kind}.");
    if edit.row.text("fileName").is_empty() {
        return Err(Fault::required("A \"fileName\" must be provided."));
    }
    Ok(company.put(edit.row))
}

pub fn attach_content(company: &mut Company, attachment: &Row, bytes: &[u8]) -> Outcome<Row> {
    let content = values! { base64: BASE64_STANDARD.encode(bytes), byteSize: bytes.len() as i64 };
    super::modify(company, attachment, content)
}

pub fn attachment_content(_: &Company, attachment: &Row) -> (Vec<u8>, &'static str) {
    let bytes = BASE64_STANDARD.decode(attachment.text("base64")).unwrap_or_default();
    (bytes, "application/octet-stream")
}

pub fn printouts(company: &Company, ask: &Ask) -> Vec<Row> {
    let printout = |header: Row| {
        let document = Document::holding(header.set).filter(|it| it.header == header.set)?;
        if *document.header == PURCHASE_CREDIT_MEMOS && !document.is_posted(&header) {
            return None;
        }
        let values = values! { id: header.id, parentId: header.id, parentType: document.title };
        Some(Row::blank(&PDF_DOCUMENTS).with(values))
    };
    company.get(ask.parent).and_then(printout).into_iter().collect()
}

pub fn printout_content(company: &Company, printout: &Row) -> (Vec<u8>, &'static str) {
    let report = company.get(printout.guid("parentId")).and_then(|it| report(company, &it));
    (report.and_then(|it| render(&it, Format::Pdf).ok()).unwrap_or_default(), "application/pdf")
}

fn report(company: &Company, header: &Row) -> Option<Report> {
    let document = Document::holding(header.set)?;
    let columns = [
        ("No.", Kind::Text, "lineObjectNumber"),
        ("Description", Kind::Text, "description"),
        ("Quantity", Kind::Decimal, "quantity"),
        ("Price", Kind::Decimal, document.price),
        ("Amount", Kind::Decimal, "netAmount"),
    ];
    let lines = company.children(document.lines, header.id);
    let lines = lines.iter().map(|line| columns.map(|(.., field)| line.get(field).clone()));
    let totals = [("Tax", "totalTaxAmount"), ("Total", "totalAmountIncludingTax")];
    let totals = totals.map(|(label, field)| {
        let label = format!("{label} ({})", header.text("currencyCode"));
        [Value::Null, label.into(), Value::Null, Value::Null, header.get(field).clone()]
    });
    Some(Report {
        title: format!("{} {}", document.title, header.text("number")),
        company: company.profile().text("displayName").to_owned(),
        details: vec![
            (document.side.name.into(), header.text(document.roles.trader.name).into()),
            ("Date".into(), header.get(document.date).to_string()),
        ],
        table: Table {
            columns: columns.map(|(name, kind, _)| Column { name: name.into(), kind }).into(),
            rows: lines.chain(totals).map(Vec::from).collect(),
            truncated: false,
        },
        ..Report::default()
    })
}
