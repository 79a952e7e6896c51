//! The filter evaluator, which the product and the sandbox share, agrees with PostgreSQL. Runs
//! only when `COUNTERSIGN_TEST_POSTGRES` holds a server's URL.

use countersign_odata::Filter;
use countersign_odata::filter::{Arithmetic, Comparison, Function, Operand, TextTest};
use countersign_table::Kind;
use fastrand::Rng;

use crate::postgres::{Postgres, literal};
use crate::support::{Fixture, ITEMS, lines};

/// Makes each random part twice: as a filter, and as SQL.
struct Generator<'a> {
    fixture: &'a Fixture,
    random: Rng,
}

impl Generator<'_> {
    fn filter(&mut self, depth: u8) -> (Filter, String) {
        match self.random.u8(..if depth == 0 { 4 } else { 9 }) {
            0..=2 => self.comparison(),
            3 => self.text_test(),
            4 => {
                let (inner, sql) = self.filter(depth - 1);
                (Filter::Not(Box::new(inner)), format!("(not {sql})"))
            }
            choice => {
                let count = self.random.usize(..4);
                let (parts, sql): (_, Vec<_>) = (0..count).map(|_| self.filter(depth - 1)).unzip();
                let (filter, empty, word) = match choice % 2 {
                    0 => (Filter::And(parts), "true", " and "),
                    _ => (Filter::Or(parts), "false", " or "),
                };
                (filter, format!("({})", [vec![empty.into()], sql].concat().join(word)))
            }
        }
    }

    fn comparison(&mut self) -> (Filter, String) {
        let kinds =
            [Kind::Decimal, Kind::Integer, Kind::Text, Kind::Date, Kind::Timestamp, Kind::Boolean];
        let kind = self.random.choice(kinds).unwrap();
        let ((left, a), (right, b)) = (self.operand(kind), self.operand(kind));
        let how = *self.random.choice(Comparison::ALL).unwrap();
        let symbol = match how {
            Comparison::Eq => "=",
            Comparison::Ne => "<>",
            Comparison::Gt => ">",
            Comparison::Ge => ">=",
            Comparison::Lt => "<",
            Comparison::Le => "<=",
        };
        (Filter::Compare(left, how, right), format!("({a} {symbol} {b})"))
    }

    fn text_test(&mut self) -> (Filter, String) {
        let (subject, a) = self.operand(Kind::Text);
        let item = self.random.choice(ITEMS).unwrap().chars();
        let part = item
            .skip(self.random.usize(..3))
            .take(self.random.usize(..5))
            .collect::<String>()
            .into();
        let (test, b) = (*self.random.choice(TextTest::ALL).unwrap(), literal(&part));
        let sql = match test {
            TextTest::Contains => format!("(strpos({a}, {b}) > 0)"),
            TextTest::StartsWith => format!("starts_with({a}, {b})"),
            TextTest::EndsWith => format!("(right({a}, length({b})) = {b})"),
        };
        (Filter::Text(test, subject, Operand::Literal(part)), sql)
    }

    fn operand(&mut self, kind: Kind) -> (Operand, String) {
        if self.random.bool() {
            return self.leaf(kind);
        }
        // Collation "C" knows the case of ASCII letters only, and `Ø` is the one other here.
        let (function, takes, sql) = match (kind, self.random.u8(..4)) {
            (Kind::Decimal, _) => return self.arithmetic(),
            (Kind::Text, 0) => (Function::ToLower, kind, "replace(lower(?), 'Ø', 'ø')"),
            (Kind::Text, 1) => (Function::ToUpper, kind, "upper(?)"),
            (Kind::Text, _) => (Function::Trim, kind, "trim(?)"),
            (Kind::Integer, 0) => (Function::Length, Kind::Text, "length(?)"),
            (Kind::Integer, 1) => (Function::Year, Kind::Date, "extract(year from ?)"),
            (Kind::Integer, 2) => (Function::Month, Kind::Date, "extract(month from ?)"),
            (Kind::Integer, _) => (Function::Day, Kind::Timestamp, "extract(day from ?)"),
            _ => return self.leaf(kind),
        };
        let (argument, inner) = self.leaf(takes);
        (Operand::Call(function, Box::new(argument)), sql.replace('?', &inner))
    }

    fn arithmetic(&mut self) -> (Operand, String) {
        let other = self.random.choice([Kind::Decimal, Kind::Integer]).unwrap();
        let ((left, a), (right, b)) = (self.leaf(Kind::Decimal), self.leaf(other));
        // Past 28 digits the evaluator may answer "unknown", which a product of these could reach.
        let operations =
            [(Arithmetic::Add, '+'), (Arithmetic::Subtract, '-'), (Arithmetic::Multiply, '*')];
        let possible = if other == Kind::Integer { 3 } else { 2 };
        let (operation, symbol) = operations[self.random.usize(..possible)];
        (
            Operand::Arithmetic(Box::new(left), operation, Box::new(right)),
            format!("({a} {symbol} {b})"),
        )
    }

    /// A field, or a value that it has in some row, so that equality is met too.
    fn leaf(&mut self, kind: Kind) -> (Operand, String) {
        let Fixture { fields, rows, .. } = self.fixture;
        // An amount plus a rate has more digits than a decimal holds.
        let fitting =
            (0..fields.len()).filter(|&at| fields[at].kind == kind && fields[at].name != "rate");
        let at = self.random.choice(fitting.collect::<Vec<_>>()).unwrap();
        let value = &self.random.choice(rows).unwrap()[at];
        if value.kind().is_none() || self.random.bool() {
            (Operand::Field(at), fields[at].name.clone())
        } else {
            (Operand::Literal(value.clone()), literal(value))
        }
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run it under .ci/postgres"]
async fn random_filters_are_true_false_or_unknown_as_in_postgres() {
    let fixture = lines(100);
    let mut server = Postgres::with(&fixture, |value| value).await;
    let mut generator = Generator { fixture: &fixture, random: Rng::with_seed(3) };
    for _ in 0..2_000 {
        let (filter, sql) = generator.filter(3);
        let theirs = server.rows(format!("select {sql} from lines order by n")).await;
        let theirs: Vec<_> = theirs.iter().map(|row| row[0].as_ref().map(|it| it == "t")).collect();
        let ours: Vec<_> = fixture.rows.iter().map(|row| filter.evaluate(row)).collect();
        assert_eq!(ours, theirs, "{sql}");
    }
}
