//! Fictional tables, and short ways to query them.

use std::sync::{Arc, Mutex};

use countersign_analytics::{Answer, Divider, Division, Limits, Query, QueryError, Rows, Source};
use countersign_odata::{Field, Filter};
use countersign_table::{Block, Cells, Kind, Value};
use futures::{StreamExt, stream};
use jiff::ToSpan;
use jiff::civil::{Date, date};
use rust_decimal::Decimal;

pub const TODAY: Date = date(2027, 3, 15);

pub type Sources = Vec<(String, Arc<dyn Source>)>;

/// A source that remembers what it was asked for.
pub struct Fixture {
    pub fields: Vec<Field>,
    pub rows: Vec<Vec<Value>>,
    pub applies_hints: bool,
    pub dividers: Vec<Divider>,
    pub scans: Mutex<Vec<(Vec<usize>, Filter)>>,
}

impl Fixture {
    pub fn new(fields: Vec<Field>, rows: Vec<Vec<Value>>) -> Self {
        Self { fields, rows, applies_hints: true, dividers: Vec::new(), scans: Mutex::default() }
    }

    pub fn divided(mut self, column: usize, amounts: &[usize], by: Division) -> Self {
        self.dividers.push(Divider { column, amounts: amounts.to_vec(), by });
        self
    }

    pub fn parse(fields: Vec<Field>, lines: &[&str]) -> Self {
        let row = |line: &&str| {
            line.split('|').zip(&fields).map(|(text, field)| field.parse(text).unwrap()).collect()
        };
        let rows = lines.iter().map(row).collect();
        Self::new(fields, rows)
    }
}

impl Source for Fixture {
    fn columns(&self) -> &[Field] {
        &self.fields
    }

    fn dividers(&self) -> Vec<Divider> {
        self.dividers.clone()
    }

    fn scan(&self, columns: Vec<usize>, filter: Filter) -> Rows {
        let kept = self.rows.iter().filter(|row| !self.applies_hints || filter.matches(row));
        let rows: Vec<Vec<Value>> =
            kept.map(|row| columns.iter().map(|&at| row[at].clone()).collect()).collect();
        let width = columns.len();
        self.scans.lock().unwrap().push((columns, filter));
        // Every other page holds its repeated values once, as a ledger's copy does.
        let block = |(at, page): (usize, &[Vec<Value>])| {
            let mut block = Block::of_rows(width, page.to_vec());
            for cells in block.columns.iter_mut().filter(|_| at % 2 == 0) {
                *cells = Cells::coded(cells.values().to_vec());
            }
            Ok(block)
        };
        stream::iter(Vec::from_iter(rows.chunks(97).enumerate().map(block))).boxed()
    }
}

pub fn invoices() -> Fixture {
    let fields = vec![
        Field::new("number", Kind::Text),
        Field::new("customerNumber", Kind::Text),
        Field::new("dueDate", Kind::Date),
        Field::new("totalAmount", Kind::Decimal),
        Field::new("currencyCode", Kind::Text),
        Field::choice("status", ["Draft", "In_x0020_Review", "Open", "Paid"]),
        Field::new("reminders", Kind::Integer),
    ];
    Fixture::parse(
        fields,
        &[
            "S-1|C1|2027-01-31|15432.5|USD|Open|2",
            "S-2|C1|2027-02-28|0.1|USD|Paid|0",
            "S-3|C2|2026-12-01|0.2|EUR|Open|1",
            "T-4|C2||100|USD|Draft|0",
        ],
    )
    .divided(4, &[3], Division::Currency)
    .divided(5, &[3], Division::Posting)
}

fn customers() -> Fixture {
    let fields = vec![
        Field::new("id", Kind::Guid),
        Field::new("Number", Kind::Text),
        Field::new("Display Name", Kind::Text),
        Field::new("modifiedAt", Kind::Timestamp),
    ];
    Fixture::parse(
        fields,
        &[
            "0000000a-0000-0000-0000-000000000001|C1|Alder|2027-01-05T09:30:00.250Z",
            "0000000a-0000-0000-0000-000000000002|C2|Ørn & Søn|",
        ],
    )
}

pub fn company() -> Sources {
    vec![
        ("salesInvoices".into(), Arc::new(invoices())),
        ("customers".into(), Arc::new(customers())),
    ]
}

/// Seeded rows of every kind, with blanks, unknowns, large amounts and long rates.
pub fn lines(count: i64) -> Fixture {
    let fields = vec![
        Field::new("n", Kind::Integer),
        Field::new("item", Kind::Text),
        Field::choice("status", ["Draft", "Open", "Paid"]),
        Field::new("quantity", Kind::Integer),
        Field::new("unitPrice", Kind::Decimal),
        Field::new("discountPercent", Kind::Decimal),
        Field::new("amount", Kind::Decimal),
        Field::new("rate", Kind::Decimal),
        Field::new("dueDate", Kind::Date),
        Field::new("taxable", Kind::Boolean),
        Field::new("modifiedAt", Kind::Timestamp),
    ];
    let mut random = fastrand::Rng::with_seed(5);
    let row = |n: i64| {
        let due = TODAY - random.i32(-60..500).days();
        let time = due.in_tz("UTC").unwrap().timestamp() + random.i32(0..86_400).seconds();
        let blank = random.u8(..10) == 0;
        let mut row: Vec<Value> = vec![
            n.into(),
            random.choice(ITEMS).unwrap().into(),
            random.choice(["Draft", "Open", "Paid"]).unwrap().into(),
            random.i64(-3..20).into(),
            Decimal::new(random.i64(1..10_000_000), random.u32(2..=5)).into(),
            Decimal::new(random.i64(0..40) * 125, 2).into(),
            Decimal::new(random.i64(-10_i64.pow(17)..10_i64.pow(17)), 2).into(),
            Decimal::new(random.i64(1..3 * 10_i64.pow(17)), 17).into(),
            if blank { Kind::Date.blank() } else { due.into() },
            random.bool().into(),
            time.into(),
        ];
        if let Some(cell) = row.get_mut(random.usize(1..30)) {
            *cell = Value::Null;
        }
        row
    };
    // So that each total is checked, which must not change its value.
    Fixture::new(fields, (0..count).map(row).collect()).divided(2, &[4, 6], Division::Posting)
}

pub const ITEMS: [&str; 8] =
    ["", "Desk", "desk", "Desk lamp", " Chair ", "50%_off", "O'Hara", "Øre"];

pub async fn run(sql: &str, sources: Sources, limits: Limits) -> Result<Answer, QueryError> {
    Query::parse(sql)?.run(sources, limits, TODAY, Arc::new(|_| {})).await
}

pub async fn answer(sql: &str, sources: Sources) -> Answer {
    run(sql, sources, Limits::default()).await.unwrap_or_else(|error| panic!("{sql}: {error}"))
}

/// Cells between bars, and rows between semicolons.
pub fn text(rows: &[Vec<Value>]) -> String {
    let line = |row: &Vec<Value>| row.iter().map(Value::to_string).collect::<Vec<_>>().join("|");
    rows.iter().map(line).collect::<Vec<_>>().join("; ")
}

/// Each query, and its rows or its error.
pub async fn check(cases: &[(&str, &str)]) {
    let mut wrong = String::new();
    for (sql, expected) in cases {
        let actual = match run(sql, company(), Limits::default()).await {
            Ok(answer) => text(&answer.table.rows),
            Err(QueryError::Invalid(message)) => format!("invalid: {message}"),
            Err(other) => format!("{other:?}"),
        };
        if actual != *expected {
            wrong += &format!("\n{sql:.200}\n  expected {expected}\n  actual   {actual}");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}
