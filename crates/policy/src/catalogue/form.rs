//! Fields under their rules: a set's fields, or an action's parameters.

use countersign_books::conventions;
use countersign_config::{self as config, FieldRule, Fill, PageCustomization};
use countersign_odata::Field;
use countersign_odata::filter::Scope;
use countersign_table::unknown;
use indexmap::IndexMap;

use super::BindError;
use crate::write::TODAY;
use crate::{Object, standard};

#[derive(Debug, Clone)]
pub struct Form {
    pub fields: Vec<Field>,
    pub visible: Vec<bool>,
    /// By position; the default rule where none is configured.
    pub rules: Vec<FieldRule>,
    pub(crate) twins: Vec<Vec<usize>>,
}

impl Form {
    /// The fields of `object` under a tool's rules and a profile's layout.
    pub(super) fn of_records(
        object: &Object,
        settings: &config::ToolSettings,
        page: Option<&PageCustomization>,
    ) -> Result<Self, BindError> {
        check_rules(object, &settings.field_rules)?;
        let mut fields = object.fields().to_vec();
        for field in fields.iter_mut().filter(|field| standard::is_derived(object, &field.name)) {
            field.editable = false;
            field.editable_on_create = false;
        }
        let mut rules = settings.field_rules.clone();
        if let Some(date) = object.standard().and_then(|set| set.date_field) {
            let rule = rules.entry(date.to_owned()).or_default();
            if rule.fill.is_none() && !rule.mandatory {
                rule.default.get_or_insert_with(|| TODAY.to_owned());
            }
        }
        let layout = page.filter(|page| page.clear_layout).map(|page| layout(object, page));
        let form = Self::new(fields, &rules, layout.transpose()?.as_deref());
        match object.set.key.iter().find(|at| !form.visible[**at]) {
            Some(at) => Err(BindError::setting(
                "field_rules",
                format!("{} is part of the key, and cannot be hidden.", form.fields[*at].name),
            )),
            None => Ok(form),
        }
    }

    /// `layout` is a profile's list of the only fields to show.
    pub(super) fn new(
        fields: Vec<Field>,
        rules: &IndexMap<String, FieldRule>,
        layout: Option<&[usize]>,
    ) -> Self {
        let twins = conventions::twins(&fields);
        let rules: Vec<FieldRule> = fields
            .iter()
            .map(|field| rules.get(&field.name).cloned().unwrap_or_default())
            .collect();
        let visible = (0..fields.len()).map(|at| {
            let hidden = twins[at].iter().chain([&at]).any(|it| rules[*it].hidden);
            !hidden && layout.is_none_or(|layout| layout.contains(&at))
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

/// Each rule names a field or a parameter, and its default fits that.
fn check_rules(object: &Object, rules: &IndexMap<String, FieldRule>) -> Result<(), BindError> {
    let fault = |message: String| BindError::setting("field_rules", message);
    let parameters = || object.set.actions.iter().flat_map(|action| &action.parameters);
    let known = || object.fields().iter().chain(parameters());
    for (name, rule) in rules {
        let Some(field) = known().find(|field| field.name == *name) else {
            return Err(fault(unknown("field", name, known().map(|field| field.name.as_str()))));
        };
        if let Some(default) = rule.default.as_ref().filter(|text| *text != TODAY) {
            field.parse(default).map_err(fault)?;
        }
    }
    Ok(())
}

/// The fields that a profile names, and the key, without which no record could be named.
fn layout(object: &Object, page: &PageCustomization) -> Result<Vec<usize>, BindError> {
    let named = page.fields.iter().map(|name| Scope::all(object.fields()).position(name));
    let all = named.chain(object.set.key.iter().copied().map(Ok));
    all.collect::<Result<_, _>>().map_err(|error| BindError::setting("profile", error))
}
