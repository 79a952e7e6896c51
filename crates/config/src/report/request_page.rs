//! Request page XML: a report's options, and a view of each data item such as
//! `VERSION(1) SORTING(Field1) WHERE(Field1=1(C1..C2),Field35=1(US))`.

use countersign_table::{Kind, Value};
use indexmap::IndexMap;

use super::{Choice, FieldType, ReportError, ReportField};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RequestPage {
    name: Option<String>,
    options: IndexMap<String, String>,
    items: IndexMap<String, View>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct View {
    /// What precedes `WHERE`; the whole view if `filters` could not be read.
    start: String,
    /// By field number: the filter's kind, which is `1` unless it is a constant, and its text.
    filters: Option<IndexMap<u32, (String, String)>>,
}

impl RequestPage {
    pub fn parse(xml: &str, id: Option<u32>) -> Result<Self, ReportError> {
        let refuse = |why: String| ReportError::RequestPage(format!("This is {why}."));
        let document = roxmltree::Document::parse(xml.trim())
            .map_err(|error| refuse(format!("not well-formed XML: {error}")))?;
        let root = document.root_element();
        if !root.has_tag_name("ReportParameters") {
            return Err(refuse("no request page: that starts with `<ReportParameters`".into()));
        }
        if let Some((own, id)) = root.attribute("id").zip(id)
            && own != id.to_string()
        {
            return Err(refuse(format!("the request page of report {own}, not of {id}")));
        }
        let named = |tag| {
            let nodes = root.descendants().filter(move |node| node.has_tag_name(tag));
            nodes.filter_map(|it| Some((it.attribute("name")?.to_owned(), it.text().unwrap_or(""))))
        };
        Ok(Self {
            name: root.attribute("name").map(str::to_owned),
            options: named("Field").map(|(name, text)| (name, text.to_owned())).collect(),
            items: named("DataItem").map(|(name, text)| (name, View::parse(text.trim()))).collect(),
        })
    }

    /// Each option and filter that it holds, typed as far as its value shows.
    pub fn fields(&self) -> Vec<(String, ReportField)> {
        let options = self.options.iter().map(|(name, text)| {
            (name.clone(), ReportField { option: Some(name.clone()), ..field_like(text) })
        });
        let filters = self.items.iter().flat_map(|(item, view)| {
            view.filters.iter().flatten().map(move |(number, (_, text))| {
                let (data_item, field) = (Some(item.clone()), Some(*number));
                (
                    format!("{item}.Field{number}"),
                    ReportField { data_item, field, ..field_like(text) },
                )
            })
        });
        options.chain(filters).collect()
    }

    pub fn get(&self, field: &ReportField) -> Option<&str> {
        match field.data_field() {
            Some((item, number)) => Some(&self.items.get(item)?.filters.as_ref()?.get(&number)?.1),
            None => self.options.get(field.option.as_ref()?).map(String::as_str),
        }
    }

    /// Does nothing for a field that is not on a request page.
    pub fn set(&mut self, field: &ReportField, choice: &Choice) -> Result<(), ReportError> {
        let refuse = |why: String| Err(ReportError::RequestPage(why));
        let text = match choice {
            Choice::Absent => return Ok(()),
            Choice::Cleared => String::new(),
            Choice::Value(value) => value.to_string(),
            Choice::Filter(filter) => filter.to_string(),
        };
        if let Some(option) = &field.option {
            if text.contains(char::is_control) {
                return refuse(format!("The option {option} takes one line of text."));
            }
            self.options.insert(option.clone(), text);
        } else if let Some((item, number)) = field.data_field() {
            // These end a filter in a view, and it is not documented that quotes protect them.
            if text.contains(['(', ')', '"']) {
                return refuse(
                    "A filter on one of Business Central's reports cannot hold a parenthesis or a \
                     double quote inside a value. Write ? in its place."
                        .to_owned(),
                );
            }
            let view = self.items.entry(item.to_owned()).or_insert(View::parse("VERSION(1)"));
            let Some(filters) = &mut view.filters else {
                return refuse(format!(
                    "The saved view of {item} cannot be read, so its filters cannot be changed. It \
                     should end like WHERE(Field1=1(10000..20000))."
                ));
            };
            match text.is_empty() {
                true => filters.shift_remove(&number),
                false => filters.insert(number, ("1".to_owned(), text)),
            };
        }
        Ok(())
    }

    pub fn print(&self, id: &str) -> String {
        let element = |tag: &str, name: &str, text: &str| {
            format!("<{tag} name=\"{}\">{}</{tag}>", escaped(name), escaped(text))
        };
        let options: String = self.options.iter().map(|it| element("Field", it.0, it.1)).collect();
        let items: String = self
            .items
            .iter()
            .map(|(name, view)| element("DataItem", name, &view.print()))
            .collect();
        let name = self.name.as_ref().map(|name| format!(" name=\"{}\"", escaped(name)));
        format!(
            "<?xml version=\"1.0\" standalone=\"yes\"?><ReportParameters{} id=\"{}\">\
             <Options>{options}</Options><DataItems>{items}</DataItems></ReportParameters>",
            name.unwrap_or_default(),
            escaped(id)
        )
    }
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn field_like(saved: &str) -> ReportField {
    let mut words = saved.split(['.', '|', '&', '<', '>', '=']).filter(|word| !word.is_empty());
    let kind = match words.next() {
        Some("true" | "false") => FieldType::Boolean,
        Some(word) if Value::parse(Kind::Date, word).is_ok() => FieldType::Date,
        _ => FieldType::Text,
    };
    ReportField { kind, ..ReportField::default() }
}

impl View {
    fn parse(text: &str) -> Self {
        let (start, clause) = text.split_once("WHERE(").unwrap_or((text, ")"));
        let filters = clause.strip_suffix(')').and_then(filters);
        Self { start: if filters.is_some() { start.trim_end() } else { text }.to_owned(), filters }
    }

    fn print(&self) -> String {
        let filters = self.filters.iter().flatten();
        let terms: Vec<String> =
            filters.map(|(number, (kind, text))| format!("Field{number}={kind}({text})")).collect();
        match terms.is_empty() {
            true => self.start.clone(),
            false => format!("{} WHERE({})", self.start, terms.join(",")),
        }
    }
}

fn filters(mut clause: &str) -> Option<IndexMap<u32, (String, String)>> {
    let mut filters = IndexMap::new();
    while !clause.is_empty() {
        let (number, rest) = clause.strip_prefix("Field")?.split_once('=')?;
        let (kind, rest) = rest.split_once('(')?;
        let (text, rest) = rest.split_at(closing(rest)?);
        filters.insert(number.parse().ok()?, (kind.to_owned(), text.to_owned()));
        clause = rest[1..].trim_start_matches([',', ' ']);
    }
    Some(filters)
}

/// Where the parenthesis that was opened just before `text` closes.
fn closing(text: &str) -> Option<usize> {
    let (mut depth, mut quote) = (1, None);
    text.find(|character| {
        match (quote, character) {
            (None, '\'' | '"') => quote = Some(character),
            (None, '(') => depth += 1,
            (None, ')') => depth -= 1,
            (Some(open), _) if open == character => quote = None,
            _ => {}
        }
        depth == 0
    })
}
