//! Real `$metadata`, and the OASIS test cases for OData's grammar.
//!
//! The subset of `$filter` that is accepted:
//! - simple field names; text, decimal, boolean, date, timestamp, GUID and `null` literals;
//! - `eq ne gt ge lt le`, `and or not`, `add sub mul`, parentheses, `in` with a list of literals;
//! - `contains startswith endswith tolower toupper trim length year month day`.
//!
//! [`UNSUPPORTED`] and [`LENIENT`] list where that departs from the standard.

use std::path::PathBuf;

use countersign_odata::Metadata;
use countersign_odata::filter::syntax::{self, Syntax};
use countersign_odata::filter::{Function, TextTest};
use percent_encoding::percent_decode_str;
use serde::Deserialize;

fn folder() -> PathBuf {
    PathBuf::from(std::env::var_os("COUNTERSIGN_CORPUS").expect("COUNTERSIGN_CORPUS")).join("bc")
}

#[test]
#[ignore = "needs the corpus"]
fn every_metadata_file_loads_with_all_its_sets_and_actions() {
    let mut found = Vec::new();
    for file in std::fs::read_dir(folder().join("metadata")).unwrap().map(Result::unwrap) {
        let metadata = Metadata::parse(&std::fs::read_to_string(file.path()).unwrap()).unwrap();
        let sets = || metadata.sets.values();
        assert!(sets().all(|set| !set.key.is_empty()));
        found.push(format!(
            "{}: {} sets, {} fields, {} bound and {} unbound actions",
            file.file_name().display(),
            sets().count(),
            sets().map(|set| set.fields.len()).sum::<usize>(),
            sets().map(|set| set.actions.len()).sum::<usize>(),
            metadata.unbound_actions.len()
        ));
    }
    found.sort();
    assert_eq!(
        found,
        [
            "api-beta.xml: 51 sets, 538 fields, 9 bound and 0 unbound actions",
            "api-v2.0.xml: 87 sets, 1352 fields, 21 bound and 0 unbound actions",
            "odatav4-web-services.xml: 167 sets, 4744 fields, 14 bound and 22 unbound actions"
        ]
    );
}

/// A valid case that holds one of these is outside the subset, and must be refused.
const UNSUPPORTED: &[&str] = &[
    // Paths, lambdas, variables, annotations, JSON values and qualified names.
    "/",
    "$it",
    "$this",
    "[",
    "{",
    "Model.",
    "Sales.",
    "geo.",
    // Other operators, and a list that is empty or holds a field.
    " div",
    " mod ",
    "-Price",
    "in ()",
    "in (FirstName)",
    // Other functions, and a key after a name.
    "concat(",
    "indexof(",
    "substring(",
    "matchesPattern(",
    "cast(",
    "date(",
    "time(",
    "now(",
    "hour(",
    "minute(",
    "second(",
    "seconds(",
    "minutes(",
    "ceiling(",
    "floor(",
    "round(",
    "Items(",
    // What no decimal or date in Business Central can be.
    "INF",
    "NaN",
    "1e-101",
    "-10000-",
];

/// Invalid cases that are accepted on purpose. Beyond the cases, `not` takes the whole comparison
/// after it, and the type check forgives quotes around a number, date or GUID.
const LENIENT: &[&str] = &[
    // Space around a filter is ignored.
    "$filter= true",
    // A filter is percent-decoded before it is parsed.
    "2012-09-03T23%3A59Z",
    "2012-09-03T23:59+01%3A00",
];

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Cases {
    test_cases: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Case {
    rule: String,
    input: String,
    fail_at: Option<usize>,
}

/// The grammar takes any function's name, and leaves it to the type check.
fn calls_only_known(syntax: &Syntax) -> bool {
    match syntax {
        Syntax::Call(name, arguments) => {
            let tests = TextTest::ALL.iter().map(|it| it.keyword());
            let mut known = tests.chain(Function::ALL.iter().map(|it| it.keyword()));
            known.any(|it| it == name) && arguments.iter().all(calls_only_known)
        }
        Syntax::Compare(a, _, b) | Syntax::Arithmetic(a, _, b) => {
            calls_only_known(a) && calls_only_known(b)
        }
        Syntax::Not(inner) | Syntax::In(inner, _) => calls_only_known(inner),
        Syntax::And(parts) | Syntax::Or(parts) => parts.iter().all(calls_only_known),
        Syntax::Name(_) | Syntax::Literal(_) => true,
    }
}

/// `None` for a rule that is no part of a filter.
fn accepts(rule: &str, text: &str) -> Option<bool> {
    let is_expression = |text| syntax::parse(text).is_ok_and(|it| calls_only_known(&it));
    let literal = match syntax::parse(text) {
        Ok(Syntax::Literal(value)) => Some(value.kind().map_or("null", |kind| kind.name())),
        _ => None,
    };
    let kind = match &*rule.to_lowercase() {
        "filter" => {
            return Some(
                text.trim_start_matches('$').strip_prefix("filter=").is_some_and(is_expression),
            );
        }
        "commonexpr" | "boolcommonexpr" | "notexpr" => return Some(is_expression(text)),
        "primitiveliteral" => return Some(literal.is_some()),
        "date" | "datevalue" => "date",
        "datetimeoffsetvalue" | "datetimeoffsetliteral" => "timestamp",
        "decimalvalue" | "decimalliteral" => "decimal",
        "stringliteral" => "text",
        "boolean" => "boolean",
        "guid" => "guid",
        "null" => "null",
        _ => return None,
    };
    Some(literal == Some(kind))
}

#[test]
#[ignore = "needs the corpus"]
fn the_filter_parser_agrees_with_the_oasis_cases_on_its_subset() {
    let yaml =
        std::fs::read_to_string(folder().join("odata-abnf/odata-abnf-testcases.yaml")).unwrap();
    // One case of another rule holds a tab, which YAML does not allow there.
    let cases: Cases =
        serde_saphyr::from_str(&yaml.replace('\t', " ").replace("Input: null", "Input: 'null'"))
            .unwrap();
    let (mut tally, mut disagreements) = (std::collections::BTreeMap::new(), Vec::new());
    for Case { rule, input, fail_at } in cases.test_cases {
        let text = percent_decode_str(&input).decode_utf8_lossy();
        let Some(accepted) = accepts(&rule, &text) else { continue };
        let is_outside =
            !rule.starts_with("string") && UNSUPPORTED.iter().any(|it| text.contains(it));
        let (class, expected) = match fail_at {
            Some(_) if LENIENT.contains(&&*input) => ("lenient", true),
            Some(_) => ("invalid", false),
            None if is_outside => ("unsupported", false),
            None => ("valid", true),
        };
        *tally.entry(class).or_insert(0) += 1;
        if accepted != expected {
            disagreements.push(format!("{class} {rule}: {input}"));
        }
    }
    assert_eq!(disagreements, [""; 0]);
    assert_eq!(
        Vec::from_iter(tally),
        [("invalid", 23), ("lenient", 3), ("unsupported", 141), ("valid", 76)]
    );
}
