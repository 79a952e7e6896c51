use countersign_table::{Kind, Value};
use jiff::civil::{Date, date};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Expression, TypedError, fits};

/// A Wednesday.
const TODAY: Date = date(2027, 5, 12);

fn printed(kind: Kind, text: &str) -> Result<String, TypedError> {
    Expression::parse(kind, text, TODAY).map(|it| it.to_string())
}

#[test]
fn selects_what_business_central_does() {
    let names = ["", "1000", "1500", "2001", "3000", "Desk", "desk lamp", "J & V", "O'Rourke"];
    for (filter, expected) in [
        ("1000..2000|3000", &["1000", "1500", "3000"][..]),
        ("..1000", &["", "1000"]),
        ("<>''&<2", &["1000", "1500"]),
        ("(1000|2001|Desk) & >1000", &["2001", "Desk"]),
        ("1000|2001&>1000", &["1000", "2001"]),
        ("?000", &["1000", "3000"]),
        ("Desk*", &["Desk"]),
        ("@desk*", &["Desk", "desk lamp"]),
        ("@DESK", &["Desk"]),
        ("<>*0*&<>@*E*", &["", "J & V"]),
        ("'J & V'|O'Rourke", &["J & V", "O'Rourke"]),
        ("'@*j & *'|@'o''r*'", &["J & V", "O'Rourke"]),
    ] {
        let expression = Expression::parse(Kind::Text, filter, TODAY).unwrap();
        let found = names.into_iter().filter(|name| expression.matches(&(*name).into()));
        assert_eq!(found.collect::<Vec<_>>(), expected, "{filter}");
    }
}

#[test]
fn numbers_compare_as_numbers_and_null_is_blank() {
    let holds = |kind, text, value| Expression::parse(kind, text, TODAY).unwrap().matches(&value);
    assert!(holds(Kind::Decimal, "9.5..100", Value::Integer(20)));
    assert!(holds(Kind::Date, "''", Value::Null));
    assert!(!holds(Kind::Decimal, "<>0", Value::Null));
    assert_eq!(printed(Kind::Boolean, "Yes|false").unwrap(), "1|0");
}

#[test]
fn date_formulas_count_from_today() {
    for (formula, expected) in [
        ("t", "2027-05-12"),
        ("Workdate", "2027-05-12"),
        ("CM", "2027-05-31"),
        ("-cm..cm+10d", "2027-05-01..2027-06-10"),
        ("-1Y..", "2026-05-12.."),
        ("-CW..CW", "2027-05-10..2027-05-16"),
        ("-CQ..CQ", "2027-04-01..2027-06-30"),
        ("-1Y-CY..-1Y+CY", "2026-01-01..2026-12-31"),
        ("<=today - 30D", "<=2027-04-12"),
        ("2W", "2027-05-26"),
        ("2027-01-31+1M", "2027-02-28"),
        ("31.01.2027|01/31/2027|2027/1/31", "2027-01-31|2027-01-31|2027-01-31"),
        ("03/03/2027", "2027-03-03"),
    ] {
        assert_eq!(printed(Kind::Date, formula).as_deref(), Ok(expected), "{formula}");
    }
}

#[test]
fn a_date_that_depends_on_the_region_is_refused() {
    for text in ["01/02/2027", "1.2.2027", "31/01/27", "010227", "15", "1/2"] {
        assert_eq!(printed(Kind::Date, text), Err(TypedError::AmbiguousDate(text.into())));
    }
    for text in ["2027-02-30", "p4", "monday", "t5", "CM10D", "99999999Y", "-2027Y", "1é"] {
        assert_eq!(printed(Kind::Date, text), Err(TypedError::Date(text.into())));
    }
}

#[test]
fn what_cannot_be_read_is_refused() {
    let syntax = |at: &str| Err(TypedError::Syntax(at.into()));
    assert_eq!(printed(Kind::Text, "a|"), syntax("at its end"));
    assert_eq!(printed(Kind::Text, "'open"), syntax("from `open`"));
    assert_eq!(printed(Kind::Text, "a),Field2=1(b"), syntax("from `),Field2=1(b`"));
    assert_eq!(
        printed(Kind::Text, "a*..b"),
        syntax("at `a*`, since * ? and @ go only with = and <>")
    );
    assert_eq!(printed(Kind::Text, "%me"), Err(TypedError::Token("%me".into())));
    assert_eq!(printed(Kind::Integer, "10..9"), Err(TypedError::Backwards("10..9".into())));
    assert!(matches!(printed(Kind::Decimal, "1,000"), Err(TypedError::Value(_))));
    for large in ["(".repeat(9), ["(a|b)"; 9].join("&"), "a".repeat(4_001)] {
        assert_eq!(printed(Kind::Text, &large), Err(TypedError::TooLarge));
    }
}

/// Tries every way of matching.
fn fits_slowly(text: &[char], pattern: &[char]) -> bool {
    match (pattern, text) {
        ([], _) => text.is_empty(),
        (['*', rest @ ..], _) => (0..=text.len()).any(|at| fits_slowly(&text[at..], rest)),
        ([wanted, rest @ ..], [next, text @ ..]) => {
            ['?', *next].contains(wanted) && fits_slowly(text, rest)
        }
        _ => false,
    }
}

/// A filter on integers with what it selects among 0 to 9, worked out beside it as bits.
fn with_meaning() -> impl Strategy<Value = (String, u16)> {
    let term = (0..10_u16, 0..10_u16, 0..8_usize).prop_map(|(a, b, form)| {
        let (a, b) = (a.min(b), a.max(b));
        let between = |first: u16, end: u16| (first..end).map(|it| 1 << it).sum::<u16>();
        [
            (format!("{a}"), 1 << a),
            (format!("<>{a}"), between(0, 10) ^ 1 << a),
            (format!("<{a}"), between(0, a)),
            (format!(">{a}"), between(a + 1, 10)),
            (format!(">= {a}"), between(a, 10)),
            (format!("{a}..{b}"), between(a, b + 1)),
            (format!("..{b}"), between(0, b + 1)),
            (format!("{a}.."), between(a, 10)),
        ][form]
            .clone()
    });
    term.prop_recursive(3, 8, 2, |inner| {
        (inner.clone(), inner, any::<bool>()).prop_map(|((a, x), (b, y), both)| match both {
            true => (format!("{a}&{b}"), x & y),
            false => (format!("({a}|{b})"), x | y),
        })
    })
}

fn pieces(of: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(of), 0..8).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config {
        cases: 2_000,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn parentheses_keep_their_meaning((text, selected) in with_meaning()) {
        let expression = Expression::parse(Kind::Integer, &text, TODAY).unwrap();
        let found = (0..10).filter(|it| expression.matches(&Value::Integer(*it)));
        prop_assert_eq!(found.map(|it| 1 << it).sum::<u16>(), selected);
    }

    #[test]
    fn what_is_printed_reads_the_same(
        text in pieces(&[
            "a", "é", "1", "t", "CM", "-", "1Y", " ", "'", "''", "|", "&", "(", ")", "..", ".",
            "<>", "<", "=", "@", "*", "?", "%", ",", "2027-01-31",
        ]),
        kind in prop::sample::select(&[Kind::Text, Kind::Date, Kind::Decimal][..]),
    ) {
        if let Ok(expression) = Expression::parse(kind, &text, TODAY) {
            prop_assert_eq!(Expression::parse(kind, &expression.to_string(), TODAY), Ok(expression));
        }
    }

    #[test]
    fn wildcards_match_as_an_exhaustive_search_does(
        text in pieces(&["a", "b"]),
        pattern in pieces(&["a", "b", "*", "?"]),
    ) {
        let [text, pattern] = [text, pattern].map(|it| it.chars().collect::<Vec<_>>());
        prop_assert_eq!(fits(&text, &pattern), fits_slowly(&text, &pattern));
    }
}
