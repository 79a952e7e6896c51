//! A row of any set, with its fields reached by name.

use std::sync::{Arc, OnceLock};

use countersign_odata::Field;
use countersign_table::Value;
use jiff::civil::Date;
use rust_decimal::Decimal;
use uuid::Uuid;

use super::Moment;
use crate::schema::{SET_NUMBERS, Set, Type};

pub type Values = Vec<(&'static str, Value)>;

/// `field: value, ...`
macro_rules! values {
    ($($name:ident: $value:expr),* $(,)?) => {
        vec![$((stringify!($name), countersign_table::Value::from($value))),*]
    };
}
pub(crate) use values;

/// Cheap to clone: the values are shared until one is set.
#[derive(Clone)]
pub struct Row {
    pub set: &'static Set,
    /// The system id of the stored row that this is, or shows. Nil in a view.
    pub id: Uuid,
    /// How often it has been stored.
    pub version: u64,
    values: Arc<Vec<Value>>,
}

impl Row {
    pub fn blank(set: &'static Set) -> Self {
        static BLANKS: [OnceLock<Arc<Vec<Value>>>; SET_NUMBERS] =
            [const { OnceLock::new() }; SET_NUMBERS];
        let blank = |field: &Field| match field.choices.as_deref() {
            Some([(first, _), ..]) => first.as_str().into(),
            _ => field.kind.blank(),
        };
        let values = BLANKS[usize::from(set.number)]
            .get_or_init(|| Arc::new(set.layout().fields.iter().map(blank).collect()));
        Self { set, id: Uuid::nil(), version: 0, values: Arc::clone(values) }
    }

    pub fn values(&self) -> &[Value] {
        &self.values
    }

    pub fn get(&self, name: &str) -> &Value {
        let position = self.set.position(name);
        debug_assert!(position.is_some(), "{} has no field {name}", self.set.name);
        position.map_or(&Value::Null, |at| &self.values[at])
    }

    pub fn text(&self, name: &str) -> &str {
        self.get(name).as_text().unwrap_or_default()
    }

    pub fn decimal(&self, name: &str) -> Decimal {
        self.get(name).as_decimal().unwrap_or_default()
    }

    pub fn integer(&self, name: &str) -> i64 {
        if let Value::Integer(number) = self.get(name) { *number } else { 0 }
    }

    pub fn date(&self, name: &str) -> Date {
        if let Value::Date(date) = self.get(name) { *date } else { Date::ZERO }
    }

    /// Where an entry's posting date falls.
    pub fn moment(&self) -> Moment {
        Moment { day: self.date("postingDate"), closing: self.is_closing() }
    }

    /// Whether this is an entry on a closing date. Such a row has no other date.
    pub fn is_closing(&self) -> bool {
        self.set.has("closing") && self.flag("closing")
    }

    /// The value by which a field sorts, which tells a closing date from its day.
    pub fn sort_key(&self, position: usize) -> Value {
        match &self.values[position] {
            Value::Date(day) => {
                let days = i64::from(day.year()) * 400 + i64::from(day.day_of_year());
                Value::Integer(days * 2 + i64::from(self.is_closing()))
            }
            other => other.clone(),
        }
    }

    pub fn guid(&self, name: &str) -> Uuid {
        if let Value::Guid(guid) = self.get(name) { *guid } else { Uuid::nil() }
    }

    pub fn flag(&self, name: &str) -> bool {
        matches!(self.get(name), Value::Boolean(true))
    }

    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        debug_assert!(self.set.has(name), "{} has no field {name}", self.set.name);
        self.offer(name, value);
    }

    /// Sets a field that only some of the sets that share a rule have.
    pub fn offer(&mut self, name: &str, value: impl Into<Value>) {
        if let Some(position) = self.set.position(name) {
            self.set_at(position, value.into());
        }
    }

    pub fn set_at(&mut self, position: usize, value: Value) {
        Arc::make_mut(&mut self.values)[position] = match value {
            // Arithmetic can leave `-0` or `0.00`, which would not read back from disk as written.
            Value::Decimal(number) if number.is_zero() => Decimal::ZERO.into(),
            other => other,
        };
    }

    #[must_use]
    pub fn with(mut self, values: Values) -> Self {
        for (name, value) in values {
            self.set(name, value);
        }
        self
    }

    /// Takes every field of `other` that this row has too, but for the system id.
    pub fn copy_from(&mut self, other: &Self) {
        for (spec, value) in other.set.layout().specs.iter().zip(other.values()) {
            if !matches!(spec.kind, Type::Id) {
                self.offer(spec.name, value.clone());
            }
        }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.values, &other.values) && self.version == other.version
    }
}
