//! Turns a condition of the SQL into a filter for the source. The filter may let more rows
//! through than the condition does, and never fewer.

use countersign_odata::Filter;
use countersign_odata::filter::{Comparison, Function, Operand, TextTest};
use countersign_table::{Kind, Value};
use datafusion::common::ScalarValue;
use datafusion::logical_expr::{BinaryExpr, Expr, Like, Operator};
use jiff::Timestamp;
use jiff::civil::Date;

use super::SourceTable;
use crate::arrays::date_of;
use crate::functions::Period;
use crate::number::Number;

pub(super) fn hint(condition: &Expr, table: &SourceTable) -> Filter {
    Translator(table).rows_where(condition, true)
}

struct Translator<'a>(&'a SourceTable);

impl Translator<'_> {
    /// Covers the rows for which `condition` is `outcome`. NOT turns the outcome around instead
    /// of the filter, since the opposite of too many rows is too few.
    fn rows_where(&self, condition: &Expr, outcome: bool) -> Filter {
        let filter = match condition {
            Expr::Not(inner) => Some(self.rows_where(inner, !outcome)),
            Expr::BinaryExpr(BinaryExpr {
                left,
                op: op @ (Operator::And | Operator::Or),
                right,
            }) => {
                let parts = [left, right].map(|part| self.rows_where(part, outcome));
                Some(if (*op == Operator::And) == outcome {
                    Filter::all(parts)
                } else {
                    any(parts)
                })
            }
            Expr::BinaryExpr(BinaryExpr { left, op, right }) => {
                let operator = if outcome { Some(*op) } else { op.negate() };
                operator.and_then(|operator| {
                    let mirrored = || self.compare(right, operator.swap()?, left);
                    self.compare(left, operator, right).or_else(mirrored)
                })
            }
            Expr::InList(test) => {
                let each = |operator| {
                    let members = test.list.iter();
                    members.map(move |it| {
                        self.compare(&test.expr, operator, it).unwrap_or(Filter::ALWAYS)
                    })
                };
                Some(if test.negated == outcome {
                    Filter::all(each(Operator::NotEq))
                } else {
                    any(each(Operator::Eq))
                })
            }
            Expr::Like(test) if test.negated != outcome => self.like(test),
            Expr::Column(_) => {
                self.column(condition).map(|(at, _)| Filter::equals(at, outcome.into()))
            }
            // A source's own unknown values match no filter, so IS NULL cannot be one.
            Expr::IsNotNull(subject) if outcome => self.dated(subject),
            _ => None,
        };
        filter.unwrap_or(Filter::ALWAYS)
    }

    fn column(&self, expression: &Expr) -> Option<(usize, Kind)> {
        let at = self.0.schema.index_of(&expression.try_as_col()?.name).ok()?;
        Some((at, self.0.fields()[at].kind))
    }

    fn dated(&self, subject: &Expr) -> Option<Filter> {
        let (at, kind) = self.column(subject)?;
        matches!(kind, Kind::Date | Kind::Timestamp).then(|| test(at, Comparison::Ne, kind.blank()))
    }

    fn compare(&self, subject: &Expr, operator: Operator, literal: &Expr) -> Option<Filter> {
        let how = match operator {
            Operator::Eq => Comparison::Eq,
            Operator::NotEq => Comparison::Ne,
            Operator::Gt => Comparison::Gt,
            Operator::GtEq => Comparison::Ge,
            Operator::Lt => Comparison::Lt,
            Operator::LtEq => Comparison::Le,
            _ => return None,
        };
        let value = value(literal.as_literal()?)?;
        let Some((at, kind)) = self.column(subject) else {
            return self.period(subject, how, &value);
        };
        let field = &self.0.fields()[at];
        if field.choices.is_none() && kind != Kind::Guid {
            return Some(test(at, how, value));
        }
        // Here they are text, which a source would neither order nor spell as loosely as it can.
        let text = value.as_text()?;
        let member = field.parse(text).ok().filter(|it| it.to_string() == text)?;
        how.is_equality().then(|| test(at, how, member))
    }

    /// `extract(year from d) = 2026` and `date_trunc('month', d) = '2026-03-01'` as ranges of `d`.
    fn period(&self, subject: &Expr, how: Comparison, value: &Value) -> Option<Filter> {
        let Expr::ScalarFunction(call) = subject else { return None };
        let [unit, date] = &call.args[..] else { return None };
        let period = Period::named(unit.as_literal()?.try_as_str()??).ok()?;
        let (at, Kind::Date) = self.column(date)? else { return None };
        let start = match (call.name(), period, value) {
            ("date_part", Period::Months(12), Value::Integer(year)) => {
                Date::new((*year).try_into().ok()?, 1, 1).ok()?
            }
            ("date_trunc", _, Value::Date(date)) if period.start(*date) == Ok(*date) => *date,
            _ => return None,
        };
        let next = start.checked_add(period.length()).ok()?;
        let from = |date: Date| test(at, Comparison::Ge, date.into());
        let before = |date: Date| test(at, Comparison::Lt, date.into());
        Some(match how {
            Comparison::Eq => Filter::all([from(start), before(next)]),
            Comparison::Ne => return None,
            Comparison::Gt => from(next),
            Comparison::Ge => from(start),
            Comparison::Lt => before(start),
            Comparison::Le => before(next),
        })
    }

    fn like(&self, like: &Like) -> Option<Filter> {
        let (at, Kind::Text) = self.column(&like.expr)? else { return None };
        let pattern = like.pattern.as_literal()?.try_as_str()??;
        if pattern.contains(like.escape_char.unwrap_or('\\')) {
            return None;
        }
        // Business Central may fold the case of other letters differently.
        let is_open = |it: char| matches!(it, '%' | '_') || like.case_insensitive && !it.is_ascii();
        let pieces: Vec<&str> = pattern.split(is_open).collect();
        let (position, piece) = pieces.iter().enumerate().find(|(_, it)| !it.is_empty())?;
        let how = match position {
            0 => TextTest::StartsWith,
            last if last + 1 == pieces.len() => TextTest::EndsWith,
            _ => TextTest::Contains,
        };
        if !like.case_insensitive {
            return Some(Filter::Text(how, Operand::Field(at), Operand::Literal((*piece).into())));
        }
        // Through both cases, since a few other letters fold into ASCII by one and not the other.
        let upper = Operand::Call(Function::ToUpper, Box::new(Operand::Field(at)));
        let folded = Operand::Call(Function::ToLower, Box::new(upper));
        let literal = Operand::Literal(piece.to_lowercase().into());
        Some(Filter::Text(how, folded, literal))
    }
}

fn test(at: usize, how: Comparison, value: Value) -> Filter {
    Filter::Compare(Operand::Field(at), how, Operand::Literal(value))
}

fn any(parts: impl IntoIterator<Item = Filter>) -> Filter {
    let parts: Vec<Filter> = parts.into_iter().collect();
    if parts.contains(&Filter::ALWAYS) { Filter::ALWAYS } else { Filter::any(parts) }
}

/// `None` for a literal that a filter cannot hold exactly.
fn value(literal: &ScalarValue) -> Option<Value> {
    Some(match literal {
        ScalarValue::Boolean(value) => (*value)?.into(),
        ScalarValue::Int64(value) => (*value)?.into(),
        ScalarValue::Decimal256(units, ..) => Number((*units)?).to_decimal()?.into(),
        ScalarValue::Date32(days) => date_of((*days)?).ok()?.into(),
        ScalarValue::TimestampMicrosecond(count, _) => {
            Timestamp::from_microsecond((*count)?).ok()?.into()
        }
        other => other.try_as_str()??.into(),
    })
}
