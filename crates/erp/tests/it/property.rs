//! `select` against the plain definition: filter every row, sort them all, cut the list.

use countersign_odata::{Field, Record};
use countersign_policy::Lookup;
use countersign_sandbox::{Options, Quirk};
use countersign_table::{Kind, Value};
use fastrand::Rng;

use crate::desk::{Desk, lookup};

const CASES: usize = 60;

struct Random<'a> {
    rng: Rng,
    fields: &'a [Field],
    usable: Vec<usize>,
    rows: &'a [Record],
}

impl Random<'_> {
    fn field(&mut self) -> usize {
        *self.rng.choice(&self.usable).unwrap()
    }

    fn value(&mut self, at: usize) -> Value {
        self.rng.choice(self.rows).unwrap().values[at].clone()
    }

    fn test(&mut self) -> String {
        let at = self.field();
        let (field, value) = (&self.fields[at], self.value(at));
        let (name, literal) = (&field.name, field.literal(&value));
        let is_text = field.kind == Kind::Text && field.choices.is_none();
        let is_ordered = field.choices.is_none() && field.kind != Kind::Boolean;
        let operators = &["eq", "ne", "gt", "ge", "lt", "le"][..if is_ordered { 6 } else { 2 }];
        let operator = self.rng.choice(operators).unwrap();
        match (self.rng.u8(..5), self.field()) {
            (0, _) => format!("{name} in ({literal},{})", field.literal(&self.value(at))),
            (1, _) if is_text => {
                let part: String = value.to_string().chars().take(2).collect();
                let test = self.rng.choice(["contains", "startswith", "endswith"]).unwrap();
                format!("{test}({name},{})", field.literal(&part.into()))
            }
            (1 | 2, other) if field.kind.is_number() && self.fields[other].kind.is_number() => {
                format!("{name} {operator} {}", self.fields[other].name)
            }
            _ => format!("{name} {operator} {literal}"),
        }
    }

    fn filter(&mut self, depth: usize) -> String {
        match self.rng.u8(..if depth == 0 { 1 } else { 6 }) {
            0 | 1 => self.test(),
            2 => format!("not ({})", self.filter(depth - 1)),
            3 => format!("({}) or ({})", self.filter(depth - 1), self.filter(depth - 1)),
            _ => format!("({}) and ({})", self.filter(depth - 1), self.filter(depth - 1)),
        }
    }

    /// It ends in the key, since rows that tie may come in any order.
    fn order(&mut self, key: &str) -> Option<String> {
        let name = &self.fields[self.field()].name;
        let way = self.rng.choice(["asc", "desc"]).unwrap();
        (self.rng.u8(..4) > 0).then(|| format!("{name} {way},{key}"))
    }
}

/// The first of `names` is the key.
pub async fn check(tool: &str, settings: &str, names: &str, quirks: &[Quirk], seed: u64) {
    let desk = Desk::direct(Options::default(), &format!("{tool}: {{{settings}}}")).await;
    let names: Vec<String> = names.split(' ').map(str::to_owned).collect();
    let rows = desk.scan(Lookup { select: &names, ..lookup(tool, "") }).await;
    let set = &desk.tool(tool).object.set;
    let usable = names.iter().map(|name| set.position(name).unwrap()).collect();
    let mut random = Random { rng: Rng::with_seed(seed), fields: &set.fields, usable, rows: &rows };
    desk.site.sandbox.set_quirks(quirks);
    let mut cut = 0;
    for _ in 0..CASES {
        let (filter, order) = (random.filter(2), random.order(&names[0]));
        let top = random.rng.usize(..15);
        let asked = Lookup {
            select: &names,
            order_by: order.as_deref(),
            top: Some(top),
            ..lookup(tool, &filter)
        };
        let permit = desk.permit(asked).await;
        let mut expected = rows.clone();
        expected.retain(|row| permit.filter.matches(&row.values));
        expected.sort_by(|a, b| permit.order.compare(&set.fields, &a.values, &b.values));
        let truncated = expected.len() > top;
        expected.truncate(top);
        let found = desk.erp.select(permit).await.unwrap();
        assert_eq!((found.records, found.truncated), (expected, truncated), "{asked:?}");
        cut += usize::from(truncated);
    }
    assert!((1..CASES).contains(&cut));
}

const CUSTOMER: &str =
    "number displayName country currencyCode balanceDue creditLimit taxLiable blocked";

#[tokio::test]
async fn select_gives_the_rows_that_evaluating_here_gives() {
    check("customers", "", CUSTOMER, &[], 1).await;
    check("salesQuotes", "", "number documentDate status totalAmountIncludingTax", &[], 2).await;
}

#[tokio::test]
async fn select_gives_the_same_rows_under_quirks() {
    check("customers", "", CUSTOMER, &[Quirk::IgnoredFilters], 3).await;
    check("customers", "", CUSTOMER, &[Quirk::SmallPages], 4).await;
    check("customers", "", CUSTOMER, &[Quirk::IgnoredFilters, Quirk::SmallPages], 5).await;
}
