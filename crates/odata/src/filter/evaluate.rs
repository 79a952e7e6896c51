//! Three-valued evaluation, so that a rule can tell "no" from "not known yet".

use std::borrow::Cow;
use std::cmp::Ordering;

use countersign_table::{Block, Value};

use super::{Arithmetic, Comparison, Filter, Function, Operand, TextTest};

impl Filter {
    pub fn matches(&self, row: &[Value]) -> bool {
        self.evaluate(row) == Some(true)
    }

    /// Whether a row with `value` in that field could match, whatever its other fields hold.
    pub fn admits(&self, field: usize, value: Value) -> bool {
        let last = self.fields().into_iter().fold(field, usize::max);
        let mut row = vec![Value::Null; last + 1];
        row[field] = value;
        self.evaluate(&row) != Some(false)
    }

    /// For each row, whether `is_kept` accepts what each of the filter's conditions comes to.
    pub fn sift(&self, block: &Block, is_kept: impl Fn(Option<bool>) -> bool) -> Vec<bool> {
        let mut kept = vec![true; block.rows];
        let mut row = vec![Value::Null; block.columns.len()];
        for condition in self.conjuncts().iter().filter(|_| block.rows > 0) {
            if let Self::Compare(Operand::Field(at), how, Operand::Literal(other)) = condition {
                let holds = |value: &Value| value.compare(other).map(|order| how.holds(order));
                block.columns[*at].sift(&mut kept, |value| is_kept(holds(value)));
                continue;
            }
            if let Some((at, members)) = condition.choice() {
                let holds = |value: &Value| {
                    let place =
                        members.partition_point(|it| it.compare(value) == Some(Ordering::Less));
                    Some(members[place.min(members.len() - 1)].compare(value)?.is_eq())
                };
                block.columns[at].sift(&mut kept, |value| is_kept(holds(value)));
                continue;
            }
            let fields = condition.fields();
            if let [at] = fields[..] {
                block.columns[at].sift(&mut kept, |value| {
                    row[at].clone_from(value);
                    is_kept(condition.evaluate(&row))
                });
                continue;
            }
            for (place, kept) in kept.iter_mut().enumerate().filter(|(_, kept)| **kept) {
                fields.iter().for_each(|at| row[*at].clone_from(block.columns[*at].get(place)));
                *kept = is_kept(condition.evaluate(&row));
            }
        }
        kept
    }

    /// If it says only that one field is among some values of one kind, that field and those in order.
    fn choice(&self) -> Option<(usize, Vec<&Value>)> {
        let Self::Or(tests) = self else { return None };
        let [field] = self.fields()[..] else { return None };
        let members = tests.iter().map(|test| match test {
            Self::Compare(Operand::Field(_), Comparison::Eq, Operand::Literal(it)) => Some(it),
            _ => None,
        });
        let mut members: Vec<&Value> = members.collect::<Option<_>>()?;
        members.iter().all(|it| it.compare(members[0]).is_some()).then_some(())?;
        members.sort_unstable_by(|a, b| a.compare(b).unwrap_or(Ordering::Equal));
        Some((field, members))
    }

    /// `None` when the answer depends on a value that is [`Value::Null`], or on an overflow.
    pub fn evaluate(&self, row: &[Value]) -> Option<bool> {
        match self {
            Self::And(parts) => decided_by(false, parts, row),
            Self::Or(parts) => decided_by(true, parts, row),
            Self::Not(inner) => inner.evaluate(row).map(|holds| !holds),
            Self::Compare(left, how, right) => {
                Some(how.holds(left.value(row)?.compare(&*right.value(row)?)?))
            }
            Self::Text(test, subject, part) => {
                let (subject, part) = (subject.value(row)?, part.value(row)?);
                let (subject, part) = (subject.as_text()?, part.as_text()?);
                Some(match test {
                    TextTest::Contains => subject.contains(part),
                    TextTest::StartsWith => subject.starts_with(part),
                    TextTest::EndsWith => subject.ends_with(part),
                })
            }
        }
    }
}

fn decided_by(decisive: bool, parts: &[Filter], row: &[Value]) -> Option<bool> {
    let mut answer = Some(!decisive);
    for part in parts {
        match part.evaluate(row) {
            Some(holds) if holds == decisive => return Some(decisive),
            Some(_) => {}
            None => answer = None,
        }
    }
    answer
}

impl Comparison {
    pub fn holds(self, ordering: Ordering) -> bool {
        match self {
            Self::Eq => ordering.is_eq(),
            Self::Ne => ordering.is_ne(),
            Self::Gt => ordering.is_gt(),
            Self::Ge => ordering.is_ge(),
            Self::Lt => ordering.is_lt(),
            Self::Le => ordering.is_le(),
        }
    }
}

impl Operand {
    fn value<'a>(&'a self, row: &'a [Value]) -> Option<Cow<'a, Value>> {
        Some(match self {
            Self::Field(position) => Cow::Borrowed(row.get(*position)?),
            Self::Literal(value) => Cow::Borrowed(value),
            Self::Call(function, argument) => Cow::Owned(function.apply(&*argument.value(row)?)?),
            Self::Arithmetic(left, operation, right) => {
                let (left, right) =
                    (left.value(row)?.as_decimal()?, right.value(row)?.as_decimal()?);
                Cow::Owned(Value::Decimal(match operation {
                    Arithmetic::Add => left.checked_add(right)?,
                    Arithmetic::Subtract => left.checked_sub(right)?,
                    Arithmetic::Multiply => left.checked_mul(right)?,
                }))
            }
        })
    }
}

impl Function {
    fn apply(self, value: &Value) -> Option<Value> {
        let date = || match value {
            Value::Date(date) => Some(*date),
            Value::Timestamp(time) => Some(jiff::tz::Offset::UTC.to_datetime(*time).date()),
            _ => None,
        };
        Some(match self {
            Self::ToLower => value.as_text()?.to_lowercase().into(),
            Self::ToUpper => value.as_text()?.to_uppercase().into(),
            Self::Trim => value.as_text()?.trim().into(),
            Self::Length => Value::Integer(value.as_text()?.chars().count().try_into().ok()?),
            Self::Year => Value::Integer(date()?.year().into()),
            Self::Month => Value::Integer(date()?.month().into()),
            Self::Day => Value::Integer(date()?.day().into()),
        })
    }
}
