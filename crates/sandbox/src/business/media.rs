//! Attachments, and the printouts of documents.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::Edit;
use super::document::Document;
use super::views::Ask;
use crate::data::{Company, Row, values};
use crate::fault::{Fault, Outcome, require};
use crate::print::Sheet;
use crate::schema::finance::PDF_DOCUMENTS;

pub fn save_attachment(company: &mut Company, mut edit: Edit) -> Outcome<Row> {
    let parent = edit.parent(company)?;
    let kind = Document::holding(parent.set).map_or("Journal", |document| document.title);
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
        let values = values! { id: header.id, parentId: header.id, parentType: document.title };
        Some(Row::blank(&PDF_DOCUMENTS).with(values))
    };
    company.get(ask.parent).and_then(printout).into_iter().collect()
}

pub fn printout_content(company: &Company, printout: &Row) -> (Vec<u8>, &'static str) {
    let sheet = company.get(printout.guid("parentId")).and_then(|header| sheet(company, &header));
    (sheet.unwrap_or_default().pdf(), "application/pdf")
}

fn sheet(company: &Company, header: &Row) -> Option<Sheet> {
    let document = Document::holding(header.set)?;
    let fields = ["lineObjectNumber", "description", "quantity", document.price, "netAmount"];
    let lines = company.children(document.lines, header.id);
    let mut rows: Vec<Vec<String>> =
        lines.iter().map(|line| fields.map(|it| line.get(it).to_string()).into()).collect();
    for (label, field) in [("Tax", "totalTaxAmount"), ("Total", "totalAmountIncludingTax")] {
        let label = format!("{label} ({})", header.text("currencyCode"));
        rows.push(["", &label, "", "", &header.get(field).to_string()].map(String::from).into());
    }
    Some(Sheet {
        title: format!("{} {}", document.title, header.text("number")),
        notes: vec![
            format!("{} (fictional)", company.information().text("displayName")),
            format!("{}: {}", document.side.name, header.text(document.roles.trader.name)),
            format!("Date: {}", header.get(document.date)),
        ],
        columns: vec!["No.", "Description", "Quantity", "Price", "Amount"],
        rows,
    })
}
