//! Fields under their rules: a set's fields, or an action's parameters.

use countersign_config::{FieldRule, Fill};
use countersign_odata::Field;
use countersign_odata::filter::Scope;
use indexmap::IndexMap;

use crate::standard;

#[derive(Debug, Clone)]
pub struct Form {
    pub fields: Vec<Field>,
    pub visible: Vec<bool>,
    /// By position; the default rule where none is configured.
    pub rules: Vec<FieldRule>,
    pub(crate) twins: Vec<Vec<usize>>,
}

impl Form {
    /// `layout` is a profile's list of the only fields to show.
    pub(super) fn new(
        fields: Vec<Field>,
        rules: &IndexMap<String, FieldRule>,
        layout: Option<&[String]>,
    ) -> Self {
        let twins: Vec<_> = (0..fields.len()).map(|at| standard::twins(&fields, at)).collect();
        let rules: Vec<FieldRule> = fields
            .iter()
            .map(|field| rules.get(&field.name).cloned().unwrap_or_default())
            .collect();
        let visible = (0..fields.len()).map(|at| {
            let hidden = twins[at].iter().chain([&at]).any(|it| rules[*it].hidden);
            !hidden && layout.is_none_or(|layout| layout.contains(&fields[at].name))
        });
        Self { visible: visible.collect(), fields, rules, twins }
    }

    /// What the model may name.
    pub fn scope(&self) -> Scope<'_> {
        Scope { fields: &self.fields, visible: Some(&self.visible) }
    }

    pub fn hides_fields(&self) -> bool {
        self.visible.contains(&false)
    }

    /// The field and its twins.
    pub(crate) fn group(&self, position: usize) -> impl Iterator<Item = usize> {
        std::iter::once(position).chain(self.twins[position].iter().copied())
    }

    /// The fill behaviour that binds the field: its own, or else a twin's.
    pub fn fill(&self, position: usize) -> Option<Fill> {
        self.group(position).find_map(|at| self.rules[at].fill)
    }
}
