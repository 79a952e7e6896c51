//! `$filter` as Business Central runs it: one native filter for each field, joined by AND.
//! What does not fit that shape is refused.

use std::ops::Range;

use countersign_odata::filter::Comparison;
use countersign_odata::filter::syntax::{self, Syntax};
use countersign_odata::unescape;
use countersign_table::{Kind, Value};
use jiff::Timestamp;
use jiff::tz::Offset;

use super::query::position;
use crate::business::add_days;
use crate::data::{Moment, Period};
use crate::fault::{Fault, Outcome};
use crate::native::{Native, Test};
use crate::nesting::structure;
use crate::schema::{Set, Type};

pub fn parse(set: &'static Set, text: &str, allows_in: bool) -> Outcome<Native> {
    let tree = parse_syntax(text)?;
    let mut native = Native::default();
    Compiler { set, allows_in }.conjunction(&tree, &mut native)?;
    Ok(native)
}

/// Only the equality that names the parent of lines, from a server that ignores the rest.
pub fn parse_parent(set: &'static Set, text: &str) -> Outcome<Native> {
    let parts = match parse_syntax(text)? {
        Syntax::And(parts) => parts,
        other => vec![other],
    };
    let compiler = Compiler { set, allows_in: false };
    let parent = set.parent_field().and_then(|field| set.position(field));
    let tests = parts.iter().filter_map(|part| compiler.condition(part).ok());
    Ok(Native(tests.filter(|(at, _)| Some(*at) == parent).collect()))
}

fn parse_syntax(text: &str) -> Outcome<Syntax> {
    syntax::parse(&without_lambdas(text))
        .map_err(|_| Fault::bad_request(format!("Syntax error in '{text}'.")))
}

/// `any` and `all` are silently ignored, which is to say that they always hold.
fn without_lambdas(text: &str) -> String {
    let mut text = text.to_owned();
    while let Some(lambda) = first_lambda(&text) {
        text.replace_range(lambda, "true");
    }
    text
}

fn first_lambda(text: &str) -> Option<Range<usize>> {
    let starts = |at: usize| ["/any(", "/all("].iter().any(|it| text[at..].starts_with(it));
    let mut outside = structure(text).skip_while(|(at, ..)| !starts(*at));
    let (slash, _, depth) = outside.next()?;
    let (end, ..) = outside.find(|it| it.1 == ')' && it.2 == depth)?;
    let name = text[..slash].trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len();
    Some(name..end + 1)
}

fn unsupported(what: &str) -> Fault {
    Fault::not_implemented(format!("The OData filter expression is not supported: {what}."))
}

struct Compiler {
    set: &'static Set,
    allows_in: bool,
}

impl Compiler {
    fn conjunction(&self, tree: &Syntax, native: &mut Native) -> Outcome {
        match tree {
            Syntax::And(parts) => parts.iter().try_for_each(|part| self.conjunction(part, native)),
            Syntax::Literal(Value::Boolean(true)) => Ok(()),
            other => self.condition(other).map(|test| native.0.push(test)),
        }
    }

    fn condition(&self, tree: &Syntax) -> Outcome<(usize, Test)> {
        match tree {
            Syntax::Or(parts) => self.any(parts.iter().map(|part| self.condition(part))),
            Syntax::In(subject, members) if self.allows_in => {
                self.any(members.iter().map(|member| self.compare(subject, Comparison::Eq, member)))
            }
            Syntax::In(..) => Err(unsupported("'in' needs $schemaversion=2.1")),
            Syntax::And(_) => Err(unsupported("the 'OR' operator cannot join 'AND' groups")),
            Syntax::Not(_) => Err(unsupported("the 'NOT' operator")),
            Syntax::Compare(left, how, right) => self.compare(left, *how, right),
            Syntax::Name(_) => self.compare(tree, Comparison::Eq, &Syntax::Literal(true.into())),
            Syntax::Call(name, arguments) => {
                let (before, after) = match name.as_str() {
                    "contains" => ("*", "*"),
                    "startswith" => ("", "*"),
                    "endswith" => ("*", ""),
                    _ => return Err(unsupported(&format!("the function '{name}'"))),
                };
                let [subject, Syntax::Literal(part)] = &arguments[..] else {
                    return Err(unsupported("a function takes a field and a literal"));
                };
                self.pattern(subject, part, before, after)
            }
            _ => Err(unsupported("it is not a condition")),
        }
    }

    fn any(&self, parts: impl Iterator<Item = Outcome<(usize, Test)>>) -> Outcome<(usize, Test)> {
        let (fields, tests): (Vec<usize>, Vec<Test>) = parts.collect::<Outcome<_>>()?;
        match fields[..] {
            [at, ..] if fields.iter().all(|other| *other == at) => Ok((at, Test::Any(tests))),
            _ => Err(unsupported("the 'OR' operator is not supported on distinct fields")),
        }
    }

    fn compare(&self, left: &Syntax, how: Comparison, right: &Syntax) -> Outcome<(usize, Test)> {
        let literal = match (left, right) {
            (_, Syntax::Literal(literal)) => literal,
            (Syntax::Literal(_), _) => return self.compare(right, how.mirrored(), left),
            _ => return Err(unsupported("a field can be compared only with a literal")),
        };
        let wanted =
            |(at, test)| (at, if how == Comparison::Eq { test } else { Test::Not(Box::new(test)) });
        match (left, literal) {
            (Syntax::Call(..), Value::Boolean(true)) if how == Comparison::Eq => {
                self.condition(left)
            }
            (Syntax::Call(name, arguments), _) if name == "substring" && how.is_equality() => {
                let subject =
                    arguments.first().ok_or_else(|| unsupported("substring of nothing"))?;
                self.pattern(subject, literal, "*", "*").map(wanted)
            }
            (Syntax::Call(..), _) if how.is_equality() => {
                self.pattern(left, literal, "", "").map(wanted)
            }
            (_, Value::Text(text)) if text.contains('*') && how.is_equality() => {
                self.pattern(left, literal, "", "").map(wanted)
            }
            _ => {
                let at = self.field(left)?;
                Ok((at, Test::Compare(how, typed(self.set, at, literal)?)))
            }
        }
    }

    fn pattern(
        &self,
        subject: &Syntax,
        part: &Value,
        before: &str,
        after: &str,
    ) -> Outcome<(usize, Test)> {
        let (subject, any_case) = match subject {
            Syntax::Call(name, arguments)
                if let ("tolower" | "toupper", [inner]) = (name.as_str(), &arguments[..]) =>
            {
                (inner, true)
            }
            other => (other, false),
        };
        let at = self.field(subject)?;
        let field = &self.set.layout().fields[at];
        if field.kind != Kind::Text || field.choices.is_some() {
            return Err(Fault::bad_request(format!("The property '{}' is not text.", field.name)));
        }
        let pattern = format!("{before}{}{after}", typed(self.set, at, part)?);
        Ok((at, Test::like(&pattern, any_case)))
    }

    fn field(&self, tree: &Syntax) -> Outcome<usize> {
        let Syntax::Name(name) = tree else {
            return Err(unsupported("arithmetic, date functions and nested functions"));
        };
        let at = position(self.set, name)?;
        if matches!(self.set.layout().specs[at].kind, Type::Variable) {
            return Err(Fault::not_supported(format!("Field '{name}' is not filterable.")));
        }
        Ok(at)
    }
}

/// A literal as a value of a field. Quotes are not forgiven: `'5'` is no number.
pub fn typed(set: &Set, at: usize, literal: &Value) -> Outcome<Value> {
    let (spec, field) = (set.layout().specs[at], &set.layout().fields[at]);
    match (literal, spec.kind) {
        (Value::Null, _) => Ok(field.kind.blank()),
        (Value::Text(text), Type::Code(_)) => Ok(text.to_uppercase().as_str().into()),
        (Value::Text(text), Type::Choice(_)) => field.parse(&unescape(text)).map_err(|_| {
            Fault::unknown_option(format!("'{text}' is not an option of {}.", field.name))
        }),
        (Value::Decimal(_), _) if field.kind.is_number() => {
            Ok(Value::parse(field.kind, &literal.to_string()).unwrap_or_else(|_| literal.clone()))
        }
        (Value::Date(date), Type::Timestamp) => {
            Value::parse(field.kind, &format!("{date}T00:00:00Z"))
                .map_err(|error| Fault::bad_request(error.to_string()))
        }
        _ if literal.kind() == Some(field.kind) => Ok(literal.clone()),
        _ => Err(Fault::bad_request(format!(
            "A binary operator with incompatible types was detected for the property '{}'.",
            field.name
        ))),
    }
}

/// Takes the conditions on FlowFilters out, and gives the days that they let count.
pub fn take_period(set: &Set, native: &mut Native) -> Outcome<Period> {
    let (specs, mut period) = (&set.layout().specs, Period::ALWAYS);
    for (at, test) in native.0.extract_if(.., |(at, _)| specs[*at].flow_filter) {
        let Test::Compare(how, Value::Date(day)) = test else {
            return Err(unsupported("a date filter must be one range"));
        };
        period = period.within(match how {
            Comparison::Eq => Period::day(day),
            _ if specs[at].one_day => {
                return Err(Fault::rule(format!(
                    "The filter on {} is not a date.",
                    specs[at].name
                )));
            }
            Comparison::Ge => Period::from(Moment::on(day)),
            Comparison::Gt => Period::from(Moment::closing(day)),
            Comparison::Le => Period::until(Moment::on(day)),
            Comparison::Lt => Period::until(Moment::closing(add_days(day, -1))),
            Comparison::Ne => return Err(unsupported("a date filter must be one range")),
        });
    }
    Ok(period)
}

/// What a start date in the Power BI setup does: the query sets its own filter on a field, in
/// place of the caller's.
pub fn impose_start_date(set: &Set, native: &mut Native) {
    let Some(at) = set.layout().specs.iter().position(|spec| spec.report_date) else { return };
    let start = add_days(Offset::UTC.to_datetime(Timestamp::now()).date(), -365);
    native.0.retain(|(other, _)| *other != at);
    native.0.push((at, Test::Compare(Comparison::Ge, start.into())));
}
