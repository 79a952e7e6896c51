//! A row being written, and the checks that many sets share.

use countersign_table::Value;

use super::{MOST_AMOUNT, Series};
use crate::data::{Company, Row, Values};
use crate::fault::{Fault, Outcome};
use crate::schema::master::CURRENCIES;
use crate::schema::{Index, Set, Spec, Type};

pub struct Edit {
    /// With the caller's values in it.
    pub row: Row,
    /// `None` on an insert.
    pub old: Option<Row>,
    sent: Vec<&'static str>,
}

impl Edit {
    pub(super) fn new(company: &Company, mut row: Row, values: Values) -> Outcome<Self> {
        let old = (row.version > 0).then(|| row.clone());
        let sent = values.iter().map(|(name, _)| *name).collect();
        for (name, value) in values {
            let position = row.set.position(name);
            debug_assert!(position.is_some(), "{} has no field {name}", row.set.name);
            if let Some(at) = position {
                row.set_at(at, fitted(row.set.layout().specs[at], value)?);
            }
        }
        if let Index::Unique(field) = row.set.index {
            let value = row.get(field);
            if company.indexed(row.set, value).any(|other| other.id != row.id) {
                return Err(duplicate(row.set, field, value));
            }
            if value.is_blank() && (old.is_some() || field == "code") {
                return Err(Fault::required(format!("The \"{field}\" cannot be blank.")));
            }
        }
        Ok(Self { row, old, sent })
    }

    pub fn is_new(&self) -> bool {
        self.old.is_none()
    }

    pub fn sent(&self, field: &str) -> bool {
        self.sent.contains(&field)
    }

    /// Whether the caller gave the field a value that it did not have.
    pub fn changed(&self, field: &str) -> bool {
        self.sent(field)
            && match &self.old {
                Some(old) => old.get(field) != self.row.get(field),
                None => !self.row.get(field).is_blank(),
            }
    }

    pub fn changed_fields(&self) -> impl Iterator<Item = &'static str> {
        self.sent.iter().copied().filter(|field| self.changed(field))
    }

    /// Fills a field, if the set has it and the caller did not send it.
    pub fn suggest(&mut self, field: &str, value: impl Into<Value>) {
        if !self.sent(field) {
            self.row.offer(field, value);
        }
    }

    /// Fills a field that is blank.
    pub fn fill(&mut self, field: &str, value: impl Into<Value>) {
        if self.row.get(field).is_blank() {
            self.row.set(field, value);
        }
    }

    pub fn number_from(&mut self, company: &mut Company, series: Series) {
        if self.row.text("number").is_empty() {
            let number = series.next(company, self.row.set);
            self.row.set("number", number);
        }
    }

    /// Resolves twin fields, an id and a number or code, when either has changed: sets both, and
    /// gives the row of `target` that they name.
    pub fn relate(
        &mut self,
        company: &Company,
        [id, number]: [&str; 2],
        target: &'static Set,
    ) -> Outcome<Option<Row>> {
        if !self.changed(id) && !self.changed(number) {
            return Ok(None);
        }
        let named = |field: &str, found: Option<Row>| match self.row.get(field) {
            value if value.is_blank() || !self.sent(field) => Ok(None),
            value => {
                let found = found.filter(|row| row.set == target);
                found.map(Some).ok_or_else(|| self.unrelated(field, value, target))
            }
        };
        let by_id = named(id, company.get(self.row.guid(id)))?;
        let by_number = named(number, company.find(target, self.row.text(number)))?;
        if by_id.as_ref().zip(by_number.as_ref()).is_some_and(|(a, b)| a.id != b.id) {
            return Err(Fault::rule(format!("The \"{id}\" and \"{number}\" do not match.")));
        }
        let related = by_id.or(by_number);
        let shown = related.clone().unwrap_or_else(|| Row::blank(target));
        self.row.set(id, shown.id);
        self.row.set(number, shown.text(target.index.field().unwrap_or("number")));
        Ok(related)
    }

    /// Checks that a changed id names a row of `target`.
    pub fn check_id(&self, company: &Company, field: &str, target: &Set) -> Outcome {
        let id = self.row.guid(field);
        if self.changed(field) && !id.is_nil() && company.get(id).is_none_or(|it| it.set != target)
        {
            return Err(self.unrelated(field, &id.into(), target));
        }
        Ok(())
    }

    /// Local currency shows as its code with a zero id.
    pub fn relate_currency(&mut self, company: &Company) -> Outcome {
        let information = company.information();
        let local = information.text("currencyCode");
        if self.sent("currencyCode") && self.row.text("currencyCode").eq_ignore_ascii_case(local) {
            self.row.set("currencyCode", "");
        }
        self.relate(company, ["currencyId", "currencyCode"], &CURRENCIES)?;
        if self.row.guid("currencyId").is_nil() {
            self.row.set("currencyCode", local);
        }
        Ok(())
    }

    /// The row that this one belongs to, which must be given and never changes.
    pub fn parent(&self, company: &Company) -> Outcome<Row> {
        let field = self.row.set.index.field().unwrap_or_default();
        if !self.is_new() && self.changed(field) {
            return Err(Fault::rule(format!("The value for \"{field}\" cannot be modified.")));
        }
        let id = self.row.guid(field);
        if id.is_nil() {
            return Err(Fault::rule(format!("You must specify a \"{field}\" for the line.")));
        }
        let holds = |parent: &Row| {
            parent.set.links.iter().any(|link| link.many && link.target == self.row.set)
        };
        company.get(id).filter(holds).ok_or_else(|| {
            Fault::no_record(format!("The \"{field}\" {id} does not match a record."))
        })
    }

    /// Gives a new line the next number under its parent, or checks the one that it came with.
    pub fn number_line(&mut self, company: &Company, parent: &Row, field: &str) -> Outcome {
        let others = company.indexed(self.row.set, &parent.id.into());
        let mut taken = others.filter(|it| it.id != self.row.id).map(|it| it.integer(field));
        match self.row.integer(field) {
            0 => self.row.set(field, taken.max().unwrap_or_default() + 10_000),
            number if self.changed(field) && taken.any(|other| other == number) => {
                return Err(duplicate(self.row.set, field, &number.into()));
            }
            _ => {}
        }
        Ok(())
    }

    pub fn unrelated(&self, field: &str, value: &Value, target: &Set) -> Fault {
        Fault::no_relation(format!(
            "The field {field} of table {} contains a value ({value}) that cannot be found in the \
             related table ({}).",
            self.row.set.type_name, target.type_name
        ))
    }
}

pub fn duplicate(set: &Set, field: &str, value: &Value) -> Fault {
    Fault::duplicate(format!(
        "The record in table {} already exists. Identification fields and values: \
         {field}='{value}'",
        set.type_name
    ))
}

/// The value as the field stores it.
fn fitted(spec: &Spec, value: Value) -> Outcome<Value> {
    let value = match (spec.kind, value) {
        (Type::Code(_), Value::Text(text)) => text.trim().to_uppercase().into(),
        (Type::Decimal, Value::Integer(number)) => Value::Decimal(number.into()),
        (_, value) => value,
    };
    let in_range = match (spec.kind, &value) {
        (Type::Integer, Value::Integer(number)) => i32::try_from(*number).is_ok(),
        (_, Value::Decimal(number)) => number.abs() <= MOST_AMOUNT,
        (_, Value::Date(date)) => date.year() >= 1753 || value.is_blank(),
        _ => true,
    };
    if !in_range {
        return Err(Fault::invalid_value(format!("{value} is out of range for {}.", spec.name)));
    }
    let length = value.as_text().map_or(0, |text| text.chars().count());
    match spec.max_length() {
        Some(most) if length > most => Err(Fault::too_long(format!(
            "The length of the string is {length}, but it must be less than or equal to {most} \
             characters. Value: {value}"
        ))),
        _ => Ok(value),
    }
}
