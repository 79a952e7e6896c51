//! Records as JSON, written straight to bytes.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use countersign_odata::wire::write_value;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::Call;
use super::query::Query;
use crate::business::views::{linking, matching};
use crate::data::{Company, Row};

const UNSAFE_IN_KEY: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'%').add(b'/').add(b'?').add(b'\\');

/// The part of an ETag between its quotes.
fn tag(row: &Row) -> String {
    BASE64_STANDARD.encode(format!("'{};{};00;'", row.id.as_fields().0, row.version))
}

pub fn etag(row: &Row) -> String {
    format!("W/\"{}\"", tag(row))
}

/// `set(key)`, ready for a URL.
pub fn segment(row: &Row) -> String {
    let (set, layout) = (row.set, row.set.layout());
    let part = |name: &&str| {
        let literal = set.position(name).map(|at| layout.fields[at].literal(row.get(name)));
        let label = if set.key.len() > 1 { format!("{name}=") } else { String::new() };
        format!("{label}{}", utf8_percent_encode(&literal.unwrap_or_default(), UNSAFE_IN_KEY))
    };
    format!("{}({})", set.name, set.key.iter().map(part).collect::<Vec<_>>().join(","))
}

pub struct Writer<'a> {
    company: &'a Company,
    call: &'a Call<'a>,
    pub out: Vec<u8>,
}

impl<'a> Writer<'a> {
    /// Opens the reply's object with its context.
    pub fn new(company: &'a Company, call: &'a Call<'a>, context: &str) -> Self {
        let mut writer = Self { company, call, out: b"{\"@odata.context\":".to_vec() };
        writer.text(&format!("{}/$metadata#{context}", call.base));
        writer
    }

    pub fn text(&mut self, text: &str) {
        // Writing to a vector cannot fail.
        let _ = serde_json::to_writer(&mut self.out, text);
    }

    pub fn name(&mut self, name: &str) {
        let _ = write!(self.out, ",\"{name}\":");
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.out.push(b'}');
        self.out
    }

    /// The properties of a record, each after a comma.
    pub fn properties(&mut self, row: &Row, query: &Query) {
        if !row.id.is_nil() {
            let _ = write!(self.out, r#","@odata.etag":"W/\"{}\"""#, tag(row));
        }
        let fields = &row.set.layout().fields;
        for (at, name) in &query.select {
            self.out.push(b',');
            self.out.extend_from_slice(name.as_bytes());
            write_value(&fields[*at], &row.values()[*at], &mut self.out);
        }
        if query.shows_stream
            && let Some(stream) = row.set.stream()
        {
            let (base, company) = (self.call.base, self.company.profile().id);
            for link in ["Edit", "Read"] {
                self.name(&format!("{stream}@odata.media{link}Link"));
                self.text(&format!("{base}/companies({company})/{}/{stream}", segment(row)));
            }
        }
        for (link, query) in &query.expand {
            self.name(link.name);
            let mut rows = matching(self.company, link.target, &linking(row, link));
            rows.retain(|row| query.filter.matches(row));
            let fields = &link.target.layout().fields;
            rows.sort_by(|a, b| query.order.compare(fields, a.values(), b.values()));
            match rows.first() {
                _ if link.many => {
                    let rows = rows.into_iter().skip(query.skip);
                    self.list(rows.take(query.top.unwrap_or(usize::MAX)), query);
                }
                Some(row) => self.record(row, query),
                None => self.out.extend_from_slice(b"null"),
            }
        }
    }

    fn record(&mut self, row: &Row, query: &Query) {
        let start = self.out.len();
        self.properties(row, query);
        // The first property's comma becomes the brace.
        match self.out.get_mut(start) {
            Some(comma) => *comma = b'{',
            None => self.out.push(b'{'),
        }
        self.out.push(b'}');
    }

    /// Gives the number of rows written.
    pub fn list(&mut self, rows: impl Iterator<Item = Row>, query: &Query) -> usize {
        let mut count = 0;
        self.out.push(b'[');
        for row in rows {
            if count > 0 {
                self.out.push(b',');
            }
            self.record(&row, query);
            count += 1;
        }
        self.out.push(b']');
        count
    }
}
