//! Records in JSON.

use countersign_odata::wire::{Shape, write_value};
use countersign_table::Value;
use proptest::prelude::*;
use rust_decimal::Decimal;

use crate::arbitrary::{fields, row, seeded};

fn json(row: &[Value]) -> String {
    let property = |(field, value): (&countersign_odata::Field, _)| {
        let mut out = format!("\"{}\":", field.name).into_bytes();
        write_value(field, value, &mut out);
        String::from_utf8(out).unwrap()
    };
    format!("{{{}}}", fields().iter().zip(row).rev().map(property).collect::<Vec<_>>().join(","))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_record_comes_back_with_every_digit(
        mut row in row(),
        text in any::<String>(),
        (digits, scale) in (-(1i128 << 95)..1 << 95, 0..=28u32),
        count in any::<i64>(),
    ) {
        row[0] = text.into();
        row[1] = Decimal::from_i128_with_scale(digits, scale).into();
        row[2] = count.into();
        let read = Shape::of(&fields()).record(&json(&row)).unwrap().values;
        prop_assert_eq!(read[1].to_string(), row[1].to_string());
        prop_assert_eq!(read, row);
    }
}

#[test]
fn a_page_gives_only_the_wanted_fields() {
    let fields = &fields()[..2];
    let shape = Shape { wanted: Some(&[false, true]), ..Shape::of(fields) };
    let json = r#"{"value":[{"@odata.etag":"W/1","name":"a","other":{},"amount":"1.10"}],"@odata.nextLink":"next"}"#;
    let page = shape.page(json).unwrap();
    assert_eq!(page.records[0].values, [Value::Null, Decimal::new(110, 2).into()]);
    assert_eq!(
        (page.records[0].etag.as_deref(), page.next_link.as_deref()),
        (Some("W/1"), Some("next"))
    );
}

#[test]
fn an_unreadable_value_is_not_quoted() {
    let error = Shape::of(&fields()).record(r#"{"count":"secret"}"#).unwrap_err();
    assert_eq!(error.to_string(), "a value is not a whole number at line 1 column 18");
}
