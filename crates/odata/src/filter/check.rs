//! Resolves names and gives each literal the type of what it is compared with.

use countersign_table::{Kind, Value, unknown};

use super::syntax::Syntax;
use super::{Comparison, Filter, FilterError, Function, Operand, Scope, TextTest};
use crate::Field;

type Checked<T> = Result<T, FilterError>;

fn mistake<T>(message: impl Into<String>) -> Checked<T> {
    Err(FilterError::Type(message.into()))
}

pub(super) fn condition(syntax: &Syntax, scope: Scope<'_>) -> Checked<Filter> {
    let each = |parts: &[Syntax]| -> Checked<Vec<Filter>> {
        parts.iter().map(|part| condition(part, scope)).collect()
    };
    match syntax {
        Syntax::And(parts) => each(parts).map(Filter::all),
        Syntax::Or(parts) => each(parts).map(Filter::any),
        Syntax::Not(inner) => Ok(Filter::Not(Box::new(condition(inner, scope)?))),
        Syntax::Literal(Value::Boolean(true)) => Ok(Filter::ALWAYS),
        Syntax::Literal(Value::Boolean(false)) => Ok(Filter::Or(Vec::new())),
        Syntax::Compare(left, comparison, right) => compare(left, *comparison, right, scope),
        // Each member takes a copy of the left side, which a sum or a text could make very large.
        Syntax::In(left, _) if !is_one_field(left) => {
            mistake("`in` takes a field on its left. Compare a sum with eq.")
        }
        Syntax::In(left, members) => {
            let equals = members.iter().map(|member| compare(left, Comparison::Eq, member, scope));
            equals.collect::<Checked<Vec<_>>>().map(Filter::any)
        }
        Syntax::Call(name, arguments) if let Some(test) = TextTest::named(name) => {
            let [subject, part] = &arguments[..] else {
                return mistake(format!("{name} takes a field and a text: {name}(field,'text')."));
            };
            let text = |argument| expect(argument, name, &[Kind::Text], scope);
            Ok(Filter::Text(test, text(subject)?, text(part)?))
        }
        other => match operand(other, scope)? {
            (Operand::Field(at), Kind::Boolean) => Ok(Filter::equals(at, true.into())),
            _ => mistake("A filter is a condition, such as: field eq 'value'."),
        },
    }
}

/// A field, or functions of one.
fn is_one_field(syntax: &Syntax) -> bool {
    match syntax {
        Syntax::Call(_, arguments) => arguments.iter().all(is_one_field),
        other => matches!(other, Syntax::Name(_)),
    }
}

fn compare(left: &Syntax, how: Comparison, right: &Syntax, scope: Scope<'_>) -> Checked<Filter> {
    match (left, right) {
        (Syntax::Literal(_), Syntax::Literal(_)) => {
            return mistake("A comparison needs a field. Field names take no quotes.");
        }
        (Syntax::Literal(_), _) => return compare(right, how.mirrored(), left, scope),
        // `contains(name,'x') eq true` is how older OData spelt it.
        (Syntax::Call(name, _), Syntax::Literal(Value::Boolean(wanted)))
            if TextTest::named(name).is_some() && how.is_equality() =>
        {
            let test = condition(left, scope)?;
            let holds = *wanted == (how == Comparison::Eq);
            return Ok(if holds { test } else { Filter::Not(Box::new(test)) });
        }
        _ => {}
    }
    let (left, kind) = operand(left, scope)?;
    let computed;
    let field = match left {
        Operand::Field(at) => &scope.fields[at],
        _ => {
            computed = Field::new("the expression", kind);
            &computed
        }
    };
    if field.choices.is_some() && !how.is_equality() {
        return mistake(format!("{} is a choice: compare it with eq, ne or in.", field.name));
    }
    let right = match right {
        Syntax::Literal(value) => Operand::Literal(convert(value, field)?),
        other if kind.is_number() => expect(other, &field.name, NUMBERS, scope)?,
        other => expect(other, &field.name, &[kind], scope)?,
    };
    Ok(Filter::Compare(left, how, right))
}

/// Quotes are forgiven in both directions, since they cannot change which value is meant.
fn convert(literal: &Value, field: &Field) -> Checked<Value> {
    let mut text = literal.to_string();
    match (literal, field.kind) {
        (Value::Null, kind) => return Ok(kind.blank()),
        (Value::Decimal(_), Kind::Integer) if text.contains('.') => return Ok(literal.clone()),
        (Value::Date(_), Kind::Timestamp) => text.push_str("T00:00:00Z"),
        // A bare 0100 has lost its zeros by now, so it cannot stand for a code.
        (Value::Decimal(_), Kind::Text) => {
            return mistake(format!("{} is text: put the value in single quotes.", field.name));
        }
        _ => {}
    }
    field.parse(&text).map_err(FilterError::Type)
}

const NUMBERS: &[Kind] = &[Kind::Decimal, Kind::Integer];

fn expect(syntax: &Syntax, user: &str, kinds: &[Kind], scope: Scope<'_>) -> Checked<Operand> {
    match operand(syntax, scope)? {
        (operand, kind) if kinds.contains(&kind) => Ok(operand),
        (_, kind) => mistake(format!("{user} needs {}, not {}.", kinds[0].name(), kind.name())),
    }
}

fn operand(syntax: &Syntax, scope: Scope<'_>) -> Checked<(Operand, Kind)> {
    match syntax {
        Syntax::Name(name) => {
            let at = scope.position(name)?;
            Ok((Operand::Field(at), scope.fields[at].kind))
        }
        Syntax::Literal(value) if let Some(kind) = value.kind() => {
            Ok((Operand::Literal(value.clone()), kind))
        }
        Syntax::Arithmetic(left, operation, right) => {
            let number = |side| expect(side, operation.keyword(), NUMBERS, scope).map(Box::new);
            Ok((Operand::Arithmetic(number(left)?, *operation, number(right)?), Kind::Decimal))
        }
        Syntax::Call(name, arguments) => {
            let Some(function) = Function::named(name) else {
                let tests = TextTest::ALL.iter().map(|test| test.keyword());
                let functions = Function::ALL.iter().map(|function| function.keyword());
                return mistake(unknown("function", name, tests.chain(functions)));
            };
            let [argument] = &arguments[..] else {
                return mistake(format!("{name} takes one argument."));
            };
            let (takes, gives): (&[Kind], _) = match function {
                Function::ToLower | Function::ToUpper | Function::Trim => {
                    (&[Kind::Text], Kind::Text)
                }
                Function::Length => (&[Kind::Text], Kind::Integer),
                Function::Year | Function::Month | Function::Day => {
                    (&[Kind::Date, Kind::Timestamp], Kind::Integer)
                }
            };
            Ok((Operand::Call(function, Box::new(expect(argument, name, takes, scope)?)), gives))
        }
        _ => mistake("A condition or null stands where a value is needed."),
    }
}

impl Comparison {
    pub fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    /// The same test with its sides swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Gt => Self::Lt,
            Self::Ge => Self::Le,
            Self::Lt => Self::Gt,
            Self::Le => Self::Ge,
        }
    }
}
