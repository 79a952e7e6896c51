//! Electronic invoices and credit notes: Peppol and other UBL, XRechnung, CII, ZUGFeRD and Factur-X.

mod checks;
mod payment;
mod syntax;

use std::fmt::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use countersign_table::{Kind, Table, Value};
use roxmltree::Node;
use rust_decimal::Decimal;

use self::syntax::*;
use super::tabulate::{cell, sum, table};
use super::{Attachment, Bytes, MOST_ATTACHMENTS, ReadError, Upload, names, xml};

/// The columns that change what a reader must do with an invoice.
const UNUSUAL: [(&str, &str); 2] = [
    ("is_direct_debit", "The invoice is settled by direct debit, so a transfer may pay it twice."),
    ("is_self_billed", "The invoice is self-billed: the buyer has written it for the seller."),
];

pub(super) struct Invoice {
    header: Records,
    lines: Records,
    /// Of the whole invoice. An allowance is negative.
    charges: Records,
    taxes: Records,
    /// What only its text shows: addresses and remarks.
    remarks: Vec<(String, String)>,
    attachments: Vec<Attachment>,
    notes: Vec<String>,
}

/// Rows whose cells are known by their fields' names.
struct Records {
    fields: &'static [Field],
    paths: Vec<String>,
    rows: Vec<Vec<Value>>,
}

impl Records {
    fn new(fields: &'static [Field], syntax: Syntax) -> Self {
        Self {
            fields,
            paths: fields.iter().map(|it| syntax.path(it.2)).collect(),
            rows: Vec::new(),
        }
    }

    fn add(&mut self, node: Node<'_, '_>) -> Result<(), ReadError> {
        let row = self.fields.iter().zip(&self.paths).map(|(Field(_, kind, _), path)| {
            Ok(match kind {
                Kind::Decimal => cell(xml::number(node, path)?),
                Kind::Date => cell(xml::day(node, path)?),
                _ => cell(xml::text(node, path)),
            })
        });
        self.rows.push(row.collect::<Result<_, _>>()?);
        Ok(())
    }

    fn all(&self, name: &str) -> impl DoubleEndedIterator<Item = &Value> {
        let at = self.fields.iter().position(|it| it.0 == name);
        self.rows.iter().filter_map(move |row| row.get(at?))
    }

    /// Of the latest row.
    fn get(&self, name: &str) -> &Value {
        self.all(name).next_back().unwrap_or(&Value::Null)
    }

    fn set(&mut self, name: &str, value: Value) {
        let at = self.fields.iter().position(|it| it.0 == name);
        self.rows.last_mut().zip(at).into_iter().for_each(|(row, at)| row[at] = value.clone());
    }

    fn total(&self, name: &str) -> Result<Decimal, ReadError> {
        sum(self.all(name).filter_map(Value::as_decimal))
    }

    fn into_table(self) -> Table {
        table(&Vec::from_iter(self.fields.iter().map(|it| (it.0, it.1))), self.rows)
    }
}

impl Invoice {
    /// `None` for other XML. Peppol's network wraps an invoice in an envelope.
    pub fn read(root: Node<'_, '_>) -> Option<Result<Self, ReadError>> {
        let syntax = |node: Node<'_, '_>| {
            let is_ubl = node.tag_name().namespace().is_some_and(|it| it.contains(":ubl:"));
            match node.tag_name().name() {
                "Invoice" | "CreditNote" if is_ubl => Some(Syntax::Ubl),
                "CrossIndustryInvoice" | "CrossIndustryDocument" => Some(Syntax::Cii),
                _ => None,
            }
        };
        let mut found =
            [root].into_iter().chain(root.children()).filter_map(|it| Some((it, syntax(it)?)));
        let (node, syntax) = found.next()?;
        Some(match found.next() {
            None => Self::of(node, syntax),
            Some(_) => Err(ReadError::Unsupported("several invoices in one".into())),
        })
    }

    fn of(root: Node<'_, '_>, syntax: Syntax) -> Result<Self, ReadError> {
        let mut invoice = Self {
            header: header(root, syntax)?,
            lines: lines(root, syntax)?,
            charges: charges(xml::all(root, &syntax.path(CHARGES)), syntax)?,
            taxes: Records::new(TAX_RATE, syntax),
            remarks: Vec::new(),
            attachments: attachments(root, syntax)?,
            notes: Vec::new(),
        };
        invoice.add_kind(root, syntax)?;
        invoice.notes.extend(payment::add_terms(&mut invoice.header, root, syntax)?);
        payment::add_means(&mut invoice.header, root, syntax);
        for rate in xml::all(root, &syntax.path(TAXES)) {
            invoice.taxes.add(rate)?;
        }
        for (role, path) in PARTIES {
            let Some(party) = xml::first(root, &syntax.path(path)) else { continue };
            // A VAT number begins with its country, and a domestic tax number does not.
            let mut numbers = xml::texts(party, &syntax.path(TAX_NUMBERS));
            numbers.sort_by_key(|it| !it.starts_with(char::is_alphabetic));
            invoice.header.set(&format!("{role}_tax_number"), cell(numbers.into_iter().next()));
            invoice.remarks.push((
                format!("{role}_address"),
                xml::texts(party, &syntax.path(ADDRESS)).join(", "),
            ));
        }
        invoice.remarks.extend(
            xml::texts(root, &syntax.path(NOTES)).into_iter().map(|it| ("note".into(), it)),
        );
        Ok(invoice)
    }

    fn add_kind(&mut self, root: Node<'_, '_>, syntax: Syntax) -> Result<(), ReadError> {
        let code = xml::text(root, &syntax.path(TYPE_CODE)).unwrap_or_default();
        let is_credit_note = root.has_tag_name("CreditNote") || CREDIT_CODES.contains(&&*code);
        let is_negative = self.header.total("total")? < Decimal::ZERO;
        self.header.set("is_credit", (is_credit_note || is_negative).into());
        self.header.set("is_self_billed", SELF_BILLED_CODES.contains(&&*code).into());
        let doubt = "Warning: this credit note has a negative total. By the standard that is a charge, \
            but some senders mean a credit. Ask the seller which it is.";
        self.notes.extend((is_credit_note && is_negative).then(|| doubt.into()));
        Ok(())
    }

    /// A PDF's own text is compared with it, and kept.
    pub fn add_to(self, upload: &mut Upload, file: &str) -> Result<(), ReadError> {
        upload.notes.extend(checks::of_sums(&self)?);
        upload.notes.extend(upload.text.iter().flat_map(|page| checks::against_page(&self, page)));
        let Self { header, lines, charges, taxes, remarks, attachments, notes } = self;
        upload.notes.extend(notes);
        let unusual = UNUSUAL.iter().filter(|it| *header.get(it.0) == Value::Boolean(true));
        upload.notes.extend(unusual.map(|it| it.1.into()));
        let mut text = String::new();
        let facts = header.fields.iter().map(|it| (it.0.to_owned(), header.get(it.0).to_string()));
        for (name, value) in facts.chain(remarks).filter(|(_, value)| !value.is_empty()) {
            let _ = writeln!(text, "{name}: {value}");
        }
        let names = names::related(file, ["", "lines", "charges", "taxes"]);
        for (at, (name, records)) in
            names.into_iter().zip([header, lines, charges, taxes]).enumerate()
        {
            let table = records.into_table();
            if at > 0 && !table.rows.is_empty() {
                text.extend(["\n", &name, ":\n"]);
                table.write_text(&mut text);
                text.push('\n');
            }
            upload.tables.extend((at < 2 || !table.rows.is_empty()).then_some((name, table)));
        }
        upload.text = Some(match upload.text.take() {
            Some(page) => format!("{page}\n[The electronic invoice in this file]\n{text}"),
            None => text,
        });
        upload.attachments.extend(attachments);
        Ok(())
    }
}

fn header(root: Node<'_, '_>, syntax: Syntax) -> Result<Records, ReadError> {
    let mut header = Records::new(HEADER, syntax);
    header.add(root)?;
    // The tax may be stated again, in the currency that it is reported in.
    let currency = header.get("currency").as_text();
    let taxes = xml::all(root, &syntax.path(TAX)).into_iter();
    let own = Vec::from_iter(taxes.filter(|it| {
        it.attribute("currencyID").is_none_or(|it| currency.is_none_or(|own| own == it))
    }));
    let mut own = own.into_iter().map(xml::number_in).collect::<Result<Vec<_>, _>>()?;
    own.dedup();
    header.set("tax", cell((!own.is_empty()).then(|| sum(own)).transpose()?));
    Ok(header)
}

fn lines(root: Node<'_, '_>, syntax: Syntax) -> Result<Records, ReadError> {
    let mut lines = Records::new(LINE, syntax);
    let [role, quantity, base, own_charges] =
        [LINE_ROLE, QUANTITY, BASE_QUANTITY, LINE_CHARGES].map(|it| syntax.path(it));
    for node in xml::all(root, &syntax.path(LINES)) {
        if xml::text(node, &role).is_some_and(|it| it == "GROUP" || it == "INFORMATION") {
            continue;
        }
        lines.add(node)?;
        // ZUGFeRD 1 has lines that are only a remark.
        if ["description", "net"].iter().all(|it| lines.get(it).is_blank()) {
            lines.rows.pop();
            continue;
        }
        lines
            .set("unit", cell(xml::first(node, &quantity).and_then(|it| it.attribute("unitCode"))));
        if let Some(base) =
            xml::number(node, &base)?.filter(|it| !it.is_zero() && *it != Decimal::ONE)
        {
            let price = lines.get("unit_price").as_decimal().and_then(|it| it.checked_div(base));
            lines.set("unit_price", cell(price.map(|it| it.normalize())));
        }
        let own = xml::all(node, &own_charges);
        if !own.is_empty() {
            lines.set("charges", charges(own, syntax)?.total("net")?.into());
        }
    }
    Ok(lines)
}

fn charges(nodes: Vec<Node<'_, '_>>, syntax: Syntax) -> Result<Records, ReadError> {
    let mut charges = Records::new(CHARGE, syntax);
    for node in nodes {
        charges.add(node)?;
        if xml::text(node, &syntax.path(IS_CHARGE)).is_some_and(|it| it == "false" || it == "0") {
            charges.set("net", cell(charges.get("net").as_decimal().map(|it| Decimal::ZERO - it)));
        }
    }
    Ok(charges)
}

fn attachments(root: Node<'_, '_>, syntax: Syntax) -> Result<Vec<Attachment>, ReadError> {
    let nodes = xml::all(root, &syntax.path(ATTACHMENTS));
    if nodes.len() > MOST_ATTACHMENTS {
        return Err(ReadError::past(MOST_ATTACHMENTS, "files in it"));
    }
    let attachment = |node: Node<'_, '_>| {
        let ending =
            node.attribute("mimeCode").and_then(|it| it.rsplit('/').next()).unwrap_or("bin");
        let name =
            node.attribute("filename").map_or_else(|| format!("attachment.{ending}"), Into::into);
        let digits = String::from_iter(node.text().unwrap_or_default().split_whitespace());
        // One that cannot be unpacked is told of as empty, and the invoice is still read.
        Attachment { name, bytes: Bytes(BASE64_STANDARD.decode(digits).unwrap_or_default()) }
    };
    Ok(nodes.into_iter().map(attachment).collect())
}
