//! Seeded generators of values, rows and filters over one set of fields.

use countersign_odata::filter::{Arithmetic, Comparison, Function, Operand, TextTest};
use countersign_odata::{Field, Filter};
use countersign_table::{Kind, Value};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

pub fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 500,
        ..ProptestConfig::default()
    }
}

pub fn fields() -> Vec<Field> {
    vec![
        Field::new("name", Kind::Text),
        Field::new("amount", Kind::Decimal),
        Field::new("count", Kind::Integer),
        Field::new("day", Kind::Date),
        Field::new("changed", Kind::Timestamp),
        Field::new("id", Kind::Guid),
        Field::new("notified", Kind::Boolean),
        Field::choice("type", ["_x0020_", "G_x002F_L_x0020_Account", "Item"]),
    ]
}

/// Few values for each field, so that rows and filters often meet.
const SAMPLES: [&[&str]; 8] = [
    &["", "10", "20", "ab", "abc", "a*", "O'Neil & Søn", " or true"],
    &["0", "-1.50", "1.5", "79228162514264337593543950335"],
    &["0", "-3", "2027"],
    &["", "2027-01-31", "2027-02-01"],
    &["", "2027-01-31T09:30:00.123Z"],
    &["", "01234567-89ab-cdef-0123-456789abcdef"],
    &["true", "false"],
    &["", "G/L Account", "Item"],
];

fn value(at: usize) -> impl Strategy<Value = Value> {
    select(SAMPLES[at]).prop_map(move |text| fields()[at].parse(text).unwrap())
}

pub fn row() -> impl Strategy<Value = Vec<Value>> {
    (0..SAMPLES.len()).map(value).collect::<Vec<_>>()
}

fn comparison() -> impl Strategy<Value = Filter> {
    (0..SAMPLES.len()).prop_flat_map(|at| {
        let ways =
            if fields()[at].choices.is_some() { &Comparison::ALL[..2] } else { Comparison::ALL };
        (select(ways), value(at)).prop_map(move |(how, value)| {
            Filter::Compare(Operand::Field(at), how, Operand::Literal(value))
        })
    })
}

fn calculation() -> impl Strategy<Value = Filter> {
    let number = || {
        let call = |function, at| Just(Operand::Call(function, Box::new(Operand::Field(at))));
        prop_oneof![
            (1..3usize).prop_map(Operand::Field),
            call(Function::Length, 0),
            call(Function::Year, 3)
        ]
    };
    let factor = prop_oneof![number(), value(1).prop_map(Operand::Literal)];
    (number(), select(Arithmetic::ALL), factor, select(Comparison::ALL), number()).prop_map(
        |(a, operation, b, how, right)| {
            Filter::Compare(Operand::Arithmetic(a.into(), operation, b.into()), how, right)
        },
    )
}

pub fn filter() -> impl Strategy<Value = Filter> {
    let text = (select(TextTest::ALL), value(0))
        .prop_map(|(test, part)| Filter::Text(test, Operand::Field(0), Operand::Literal(part)));
    prop_oneof![6 => comparison(), 2 => text, 1 => calculation()].prop_recursive(
        3,
        12,
        3,
        |inner| {
            let parts = || prop::collection::vec(inner.clone(), 0..4);
            prop_oneof![
                parts().prop_map(Filter::all),
                parts().prop_map(Filter::any),
                inner.clone().prop_map(|filter| Filter::Not(filter.into())),
            ]
        },
    )
}
