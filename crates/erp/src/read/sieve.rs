//! Checks what BC returned. Its 200 does not prove that it applied the filter.

use std::sync::Arc;

use countersign_odata::wire::Shape;
use countersign_odata::{EntitySet, Filter, Record};
use countersign_policy::Scan;
use countersign_table::Value;

use crate::Cause;

#[derive(Clone)]
pub struct Sieve {
    pub set: Arc<EntitySet>,
    pub filter: Filter,
    /// By position: the scan's columns, and what its filter and order name.
    needed: Vec<bool>,
}

impl Sieve {
    /// `filter` is the scan's, or the part of it that selects rows.
    pub fn new(scan: &Scan, filter: Filter) -> Self {
        let set = scan.object.set.clone();
        let mut needed = vec![false; set.fields.len()];
        let ordered = scan.order.0.iter().map(|(at, _)| *at);
        for at in scan.columns.iter().copied().chain(filter.fields()).chain(ordered) {
            needed[at] = true;
        }
        if !needed.contains(&true) {
            // Rows that are only counted: without a `$select`, BC would send every field.
            set.key.iter().for_each(|at| needed[*at] = true);
        }
        Self { set, filter, needed }
    }

    pub fn shape(&self) -> Shape<'_> {
        Shape { wanted: Some(&self.needed), ..Shape::of(&self.set.fields) }
    }

    /// The names of the fields to ask for; none if all are needed.
    pub fn selection(&self) -> Vec<&str> {
        if !self.needed.contains(&false) {
            return Vec::new();
        }
        let fields = self.set.fields.iter().zip(&self.needed);
        fields.filter(|(_, needed)| **needed).map(|(field, _)| field.name.as_str()).collect()
    }

    /// Keeps the records that match. One that lacks a field cannot be judged, which is an error.
    pub fn sift(&self, records: &mut Vec<Record>) -> Result<(), Cause> {
        let is_missing = |(value, needed): (&Value, &bool)| *needed && matches!(value, Value::Null);
        let mut records_fields = records.iter().map(|it| it.values.iter().zip(&self.needed));
        if let Some(at) = records_fields.find_map(|mut fields| fields.position(is_missing)) {
            let (set, field) = (self.set.name.clone(), self.set.fields[at].name.clone());
            return Err(Cause::MissingField { set, field });
        }
        records.retain(|record| self.filter.matches(&record.values));
        Ok(())
    }
}
