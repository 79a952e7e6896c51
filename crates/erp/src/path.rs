//! Where objects and records are, below a connection's root.

use countersign_odata::{EntitySet, Record};
use countersign_policy::{Address, Object, Parent};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};

pub const WEB_SERVICES: &str = "ODataV4";

const IN_QUERY: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b',')
    .remove(b':')
    .remove(b'(')
    .remove(b')');
const IN_PATH: &AsciiSet = &IN_QUERY.remove(b'\'');

pub fn query_value(text: &str) -> PercentEncode<'_> {
    utf8_percent_encode(text, IN_QUERY)
}

pub fn segment(text: &str) -> PercentEncode<'_> {
    utf8_percent_encode(text, IN_PATH)
}

pub fn api(route: &str) -> String {
    let mut path = "api".to_owned();
    for part in route.split('/') {
        path.push('/');
        path.extend(segment(part));
    }
    path
}

/// What the object's `$metadata` and `$batch` are under.
pub fn service(object: &Object) -> String {
    match &object.address {
        Address::Api { route } => api(route),
        _ => WEB_SERVICES.to_owned(),
    }
}

/// A codeunit's procedure, with the query that names the company.
pub fn procedure(codeunit: &str, procedure: &str, company_id: &str) -> String {
    let (codeunit, procedure) = (segment(codeunit), segment(procedure));
    format!("{WEB_SERVICES}/{codeunit}_{procedure}?company={}", query_value(company_id))
}

/// The object's records, through their parent where it navigates to them.
pub fn collection(object: &Object, parent: Option<&Parent>) -> String {
    format!("{}/{}", service(object), collection_in_service(object, parent))
}

fn collection_in_service(object: &Object, parent: Option<&Parent>) -> String {
    if let Some(Parent { object, record, link }) = parent
        && let Some(navigation) = &link.navigation
    {
        let (header, key) = (collection_in_service(object, None), key(&object.set, record));
        return format!("{header}{key}/{}", segment(navigation));
    }
    let (company, set) = (&object.company, segment(&object.set.name));
    match object.address {
        Address::Api { .. } => format!("companies({})/{set}", segment(&company.id)),
        _ => format!("Company('{}')/{set}", segment(&company.name.replace('\'', "''"))),
    }
}

pub fn record(object: &Object, parent: Option<&Parent>, record: &Record) -> String {
    collection(object, parent) + &key(&object.set, record)
}

fn key(set: &EntitySet, record: &Record) -> String {
    let part = |&at: &usize| {
        let field = &set.fields[at];
        let literal = field.literal(&record.values[at]);
        match set.key.len() {
            1 => segment(&literal).to_string(),
            _ => format!("{}={}", segment(&field.name), segment(&literal)),
        }
    };
    format!("({})", set.key.iter().map(part).collect::<Vec<_>>().join(","))
}
