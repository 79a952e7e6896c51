//! Field rules: from what the model and people gave to the values that are sent.

use std::collections::BTreeMap;

use countersign_config::Fill;
use countersign_journal::{Layer, Values};
use countersign_odata::Field;
use countersign_odata::filter::Scope;
use countersign_table::{Kind, Value};

use super::Case;
use crate::{Form, Stop, Tool};

/// Stands for the day of the proposal in any date field.
pub(crate) const TODAY: &str = "today";

/// What filling the forms of one change has found.
#[derive(Debug, Default)]
pub(super) struct Filling {
    pub asks: Vec<Ask>,
    /// The paths of people's entries that were taken.
    pub entered: Vec<String>,
    /// For the model, and the card.
    pub notes: Vec<String>,
}

/// A value that a person must enter or confirm.
#[derive(Debug)]
pub(super) struct Ask {
    pub path: String,
    pub missing: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// A create or an action: defaults apply.
    New,
    Modify,
}

/// One form being filled.
pub(super) struct Sheet<'a> {
    pub case: Case<'a>,
    pub tool: &'a Tool,
    pub form: &'a Form,
    pub purpose: Purpose,
    /// What comes before a field's name in the path of a person's entry.
    pub prefix: &'a str,
}

type Filled = BTreeMap<usize, Value>;

impl Sheet<'_> {
    pub fn fill(&self, given: &Values, filling: &mut Filling) -> Result<Filled, Stop> {
        let form = self.form;
        let mut values = Filled::new();
        for (name, text) in given {
            let position = form.scope().position(name)?;
            if let Some(twin) = form.twins[position].iter().find(|twin| values.contains_key(twin)) {
                let twin = &form.fields[*twin].name;
                return Err(Stop::Invalid(format!("Give {twin} or {name}, not both.")));
            }
            if form.fill(position) == Some(Fill::Skip) {
                filling.notes.push(format!("{name} is not sent: Business Central derives it."));
            } else {
                values.insert(position, self.accept(position, text)?);
            }
        }
        self.take_entries(&mut values, filling)?;
        (0..form.fields.len())
            .try_for_each(|position| self.complete(position, &mut values, filling))?;
        Ok(values)
    }

    /// A person's entries replace the model's values, under the same rules, except that a person
    /// may fill a hidden field that they are asked for.
    fn take_entries(&self, values: &mut Filled, filling: &mut Filling) -> Result<(), Stop> {
        let form = self.form;
        for (path, text) in &self.case.proposal.entered {
            let Some(name) = path.strip_prefix(self.prefix).filter(|name| !name.contains('.'))
            else {
                continue;
            };
            let open = (0..form.fields.len()).map(|at| match form.fill(at) {
                Some(Fill::Ask | Fill::AskIfMissing) => true,
                Some(Fill::Skip) => false,
                Some(Fill::Auto) | None => form.visible[at],
            });
            let position = Scope { fields: &form.fields, visible: Some(&open.collect::<Vec<_>>()) }
                .position(name)?;
            values.retain(|at, _| !form.twins[position].contains(at));
            values.insert(position, self.accept(position, text)?);
            filling.entered.push(path.clone());
            if form.visible[position] {
                filling.notes.push(format!("The approver set {path} to {text}."));
            }
        }
        Ok(())
    }

    fn accept(&self, position: usize, text: &str) -> Result<Value, Stop> {
        let field = &self.form.fields[position];
        let name = &field.name;
        let editable =
            if self.purpose == Purpose::New { field.editable_on_create } else { field.editable };
        if !editable {
            return Err(Stop::Invalid(format!("{name} is read-only: leave it out.")));
        }
        if std::ptr::eq(self.form, &self.tool.form) && self.tool.is_link(position) {
            return Err(Stop::Invalid(format!("{name} comes from the parent: leave it out.")));
        }
        let value = self.parse(field, text).map_err(Stop::Invalid)?;
        if self.form.fill(position) == Some(Fill::Auto)
            && self.default(position)?.as_ref() != Some(&value)
        {
            let reason = format!("{name} is filled automatically: leave it out.");
            return Err(Stop::denied(Layer::FieldRule, reason));
        }
        Ok(value)
    }

    fn parse(&self, field: &Field, text: &str) -> Result<Value, String> {
        if field.kind == Kind::Date && text == TODAY {
            return Ok(self.case.proposal.date(&self.tool.zone).into());
        }
        let length = text.encode_utf16().count();
        match field.max_length.filter(|most| length > *most) {
            Some(most) => {
                Err(format!("{} takes at most {most} characters, not {length}.", field.name))
            }
            None => field.parse(text),
        }
    }

    fn default(&self, position: usize) -> Result<Option<Value>, Stop> {
        let (rule, gate) = (&self.form.rules[position], self.case.gate);
        let user = gate.policy.config.users.get(gate.user);
        let own = rule.user_default.as_ref().and_then(|key| user?.defaults.get(key));
        let parsed =
            own.or(rule.default.as_ref()).map(|text| self.parse(&self.form.fields[position], text));
        // The parser's message quotes the value, which may be a hidden field's.
        parsed.transpose().map_err(|_| self.misconfigured("does not fit its field"))
    }

    fn misconfigured(&self, problem: &str) -> Stop {
        let (tool, user) = (&self.tool.name, self.case.gate.user);
        let reason =
            format!("A default of {tool} for {user} {problem}. An administrator must correct it.");
        Stop::denied(Layer::FieldRule, reason)
    }

    /// Applies the field's default, and its demands for a value or for a person.
    fn complete(
        &self,
        position: usize,
        values: &mut Filled,
        filling: &mut Filling,
    ) -> Result<(), Stop> {
        let (form, rule) = (self.form, &self.form.rules[position]);
        let value_in =
            |values: &Filled| form.group(position).find_map(|at| values.get(&at).cloned());
        let is_new = self.purpose == Purpose::New;
        if is_new && form.fill(position) != Some(Fill::Skip) && value_in(values).is_none() {
            values.extend(self.default(position)?.map(|default| (position, default)));
        }
        let value = value_in(values);
        let path = || format!("{}{}", self.prefix, form.fields[position].name);
        let lacking = value.as_ref().map_or(is_new, Value::is_blank);
        let asked = match rule.fill {
            Some(Fill::Ask) => is_new || value.is_some(),
            Some(Fill::AskIfMissing) => is_new && lacking && !filling.entered.contains(&path()),
            Some(Fill::Auto) if is_new && value.is_none() => {
                return Err(self.misconfigured("is missing"));
            }
            _ => false,
        };
        if asked {
            filling
                .asks
                .push(Ask { path: path(), missing: value.is_none() || lacking && rule.mandatory });
        } else if rule.mandatory && lacking {
            if !form.visible[position] {
                return Err(self.misconfigured("is missing"));
            }
            return Err(Stop::Invalid(format!(
                "{} is mandatory: give it a value.",
                form.fields[position].name
            )));
        }
        Ok(())
    }
}
