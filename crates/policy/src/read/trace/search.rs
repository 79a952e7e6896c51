//! Finds the records that hold given values, for many writes in few requests.

use std::collections::HashMap;

use countersign_journal::Values;
use countersign_odata::filter::Scope;
use countersign_odata::{Filter, Record};
use countersign_table::{Kind, Value};

use crate::locate::{as_code, fields_filter};
use crate::{Facts, Object, Parent, Scan, Stop};

/// A scan's records by their values in some fields.
type Index<'a> = HashMap<Vec<String>, Vec<&'a Record>>;

pub(super) struct Search<'a> {
    user: &'a str,
    facts: &'a Facts,
    /// Many rows ask for more than each needs, so that their questions can share a request.
    is_shared: bool,
    /// By the scan and the fields.
    indexes: HashMap<(String, Vec<usize>), Index<'a>>,
}

impl<'a> Search<'a> {
    /// What `find` gives for each of `writes`. It stops only to have all their facts fetched.
    pub fn each<W, T>(
        user: &'a str,
        facts: &'a Facts,
        writes: &[W],
        find: impl Fn(&mut Self, &W) -> Result<T, Stop>,
    ) -> Result<Vec<Result<T, Stop>>, Stop> {
        let mut search = Self { user, facts, is_shared: writes.len() > 1, indexes: HashMap::new() };
        let mut questions = Vec::new();
        let mut found = Vec::new();
        for write in writes {
            match find(&mut search, write) {
                Err(Stop::Need(needed)) => questions.extend(needed),
                other => found.push(other),
            }
        }
        if questions.is_empty() { Ok(found) } else { Err(Stop::Need(questions)) }
    }

    pub fn all(
        &self,
        object: &Object,
        filter: Filter,
        parent: Option<&Parent>,
    ) -> Result<&'a [Record], Stop> {
        self.facts.records(Scan::whole(self.user, object, filter, parent))
    }

    /// In the order in which BC lists them. Values that it may have replaced do not count.
    pub fn having(
        &mut self,
        object: &Object,
        values: &Values,
        parent: Option<&Parent>,
    ) -> Result<Vec<&'a Record>, Stop> {
        let mut values = values.clone();
        values.retain(|name, _| !object.may_replace(name));
        let values = &values;
        let scope = Scope::all(object.fields());
        let wanted = fields_filter(values, scope)?;
        let asked = match (self.is_shared, parent) {
            (false, _) => wanted.clone(),
            (true, Some(_)) => Filter::ALWAYS,
            (true, None) => fields_filter(&most_telling(object, values), scope)?,
        };
        let scan = Scan::whole(self.user, object, asked, parent);
        let name = object.identity() + &scan.filter.print(object.fields());
        let records = self.facts.records(scan)?;

        let mut positions = Vec::new();
        let mut spelt = Vec::new();
        for (name, text) in values {
            let at = scope.position(name)?;
            positions.push(at);
            spelt.push(spelling(&object.fields()[at].parse(text).map_err(Stop::Invalid)?));
        }
        let index = self.indexes.entry((name, positions));
        let index = index.or_insert_with_key(|(_, positions)| index_of(records, positions));
        let alike = index.get(&spelt).into_iter().flatten().copied();
        Ok(alike.filter(|record| wanted.matches(&record.values)).collect())
    }
}

/// The longest text among `values`, or all of them if none is text. BC is asked for one field of
/// many records in one request.
fn most_telling(object: &Object, values: &Values) -> Values {
    let is_text = |name: &str| {
        let field = object.set.position(name).map(|at| &object.fields()[at]);
        field.is_some_and(|field| field.kind == Kind::Text && field.choices.is_none())
    };
    let texts = values.iter().filter(|(name, text)| !text.is_empty() && is_text(name));
    match texts.max_by_key(|(_, text)| text.len()) {
        Some((name, text)) => [(name.clone(), text.clone())].into(),
        None => values.clone(),
    }
}

fn index_of<'a>(records: &'a [Record], positions: &[usize]) -> Index<'a> {
    let mut index = Index::new();
    for record in records {
        let spelt = positions.iter().map(|at| spelling(&record.values[*at])).collect();
        index.entry(spelt).or_default().push(record);
    }
    index
}

/// The same for a value as it was sent and as BC stores it.
fn spelling(value: &Value) -> String {
    value.as_decimal().map_or_else(|| as_code(value).to_string(), |it| it.normalize().to_string())
}
