//! Field rules: from what the model and people gave to the values that are sent.

use std::collections::BTreeMap;

use countersign_books::Role;
use countersign_books::documents::{self, USE_RECEIPT_LINES};
use countersign_books::journals::is_own_to_reversal;
use countersign_config::Fill;
use countersign_journal::{Concern, ConcernKind, Layer, Values};
use countersign_odata::Field;
use countersign_odata::filter::Scope;
use countersign_table::{Kind, Value, Worded, unknown, words};

use super::Case;
use crate::locate::as_code;
use crate::{BoundTool, Form, Stop};

/// Stands for the day of the proposal in any date field.
pub(crate) const TODAY: &str = "today";

/// What filling the forms of one change has found.
#[derive(Debug, Default)]
pub(super) struct Filling {
    asks: Vec<Ask>,
    /// The paths of people's entries that were taken.
    pub entered: Vec<String>,
    pub notes: Vec<Worded>,
    /// It is a reversal, and a person has yet to enter a value on its line.
    awaits_line: bool,
}

/// A value that a person must enter or confirm.
#[derive(Debug)]
struct Ask {
    path: String,
    kind: Kind,
    missing: bool,
    visible: bool,
}

impl Filling {
    pub fn asks_for(&self, path: &str) -> bool {
        self.asks.iter().any(|ask| ask.path == path)
    }

    /// The paths of the values that a person has yet to enter.
    pub fn missing(&self) -> impl Iterator<Item = &str> {
        self.asks.iter().filter(|ask| ask.missing).map(|ask| ask.path.as_str())
    }

    pub fn kind_asked_for(&self, path: &str) -> Kind {
        self.asks.iter().find(|ask| ask.path == path).map_or(Kind::Text, |ask| ask.kind)
    }

    /// Whether the record will be judged again, once a person has entered a value.
    pub fn is_incomplete(&self) -> bool {
        self.awaits_line || self.missing().next().is_some()
    }

    /// The same for a field, however many rows or lines have it.
    pub fn concerns(&self) -> impl Iterator<Item = Concern> {
        self.asks.iter().map(|ask| {
            let field = ask.path.rsplit('.').next().unwrap_or_default();
            let words = Worded::naming(|name| match ask.visible {
                true => format!("A person must enter or confirm {}.", name(field)),
                false => {
                    "A person must enter or confirm a value that the agent does not see.".to_owned()
                }
            });
            Concern::new(ConcernKind::AskedValue { field: field.to_owned() }, words)
        })
    }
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
    pub tool: &'a BoundTool,
    pub form: &'a Form,
    pub purpose: Purpose,
    /// What comes before a field's name in the path of a person's entry.
    pub prefix: &'a str,
}

/// Values by field position.
pub(super) type Filled = BTreeMap<usize, Value>;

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
                let note = Worded::naming(|said| {
                    format!("{} is not sent: Business Central derives it.", said(name))
                });
                filling.notes.push(note.capitalised());
            } else {
                values.insert(position, self.accept(position, text)?);
            }
        }
        self.take_entries(&mut values, filling)?;
        for position in (0..form.fields.len()).filter(|at| !self.comes_from_parent(*at)) {
            self.complete(position, &mut values, filling)?;
        }
        Ok(values)
    }

    /// A value or a default for a link field, or for its twin, could name another parent.
    fn comes_from_parent(&self, position: usize) -> bool {
        let is_record = std::ptr::eq(self.form, &self.tool.form);
        is_record && self.form.group(position).any(|at| self.tool.is_link(at))
    }

    /// A person may also fill a hidden field that they are asked for.
    fn person_may_enter(&self, position: usize) -> bool {
        match self.form.fill(position) {
            Some(Fill::Ask | Fill::AskIfMissing) => true,
            Some(Fill::Skip) => false,
            Some(Fill::Auto) | None => self.form.visible[position],
        }
    }

    /// What people have typed for the form at `prefix`: each path, field name and text.
    fn entries(&self, prefix: &str) -> impl Iterator<Item = (&String, &str, &String)> {
        self.case.proposal.entered.iter().filter_map(move |(path, text)| {
            Some((path, path.strip_prefix(prefix).filter(|name| !name.contains('.'))?, text))
        })
    }

    fn entry(&self, name: &str, text: &str) -> Result<(usize, Value), Stop> {
        let fields = &self.form.fields;
        let open: Vec<bool> = (0..fields.len()).map(|at| self.person_may_enter(at)).collect();
        let position = Scope { fields, visible: Some(&open) }.position(name)?;
        Ok((position, self.accept(position, text)?))
    }

    /// Whether this is a reversal, and the field must be as on the line that it reverses.
    fn follows_line(&self, field: &str) -> bool {
        !is_own_to_reversal(field) && self.case.reversed_path(self.prefix).is_some()
    }

    /// A person's entries replace the model's values, under the same rules. Those on a journal line
    /// hold for its reversal too.
    fn take_entries(&self, values: &mut Filled, filling: &mut Filling) -> Result<(), Stop> {
        let form = self.form;
        let set = |values: &mut Filled, position: usize, value| {
            values.retain(|at, _| !form.twins[position].contains(at));
            values.insert(position, value);
        };
        if let Some(line) = self.case.reversed_path(self.prefix) {
            for (_, name, text) in self.entries(&line).filter(|it| self.follows_line(it.1)) {
                match self.entry(name, text)? {
                    (at, Value::Decimal(amount)) if Role::Amount.is(name) => {
                        set(values, at, Value::Decimal(-amount))
                    }
                    (at, value) => set(values, at, value),
                }
            }
        }
        for (path, name, text) in self.entries(self.prefix) {
            let (position, value) = self.entry(name, text)?;
            if self.follows_line(name) && values.get(&position) != Some(&value) {
                let problem = "a reversal follows the line that it reverses. Edit that line.";
                return Err(Stop::invalid_value(
                    path.clone(),
                    problem,
                    format!("{path}: {problem}"),
                ));
            }
            set(values, position, value);
            filling.entered.push(path.clone());
            if form.visible[position] {
                filling.notes.push(Worded::naming(|name| {
                    format!("The approver set {} to {text}.", name(path))
                }));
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
            let set = self.tool.object.standard();
            let told = match set.is_some_and(|set| documents::links_to_order(set, name)) {
                true => format!("{name} is read-only. Do not enter this bill. {USE_RECEIPT_LINES}"),
                false => format!("{name} is read-only: leave it out."),
            };
            return Err(Stop::invalid_value(self.path(field), "it is read-only.", told));
        }
        if self.comes_from_parent(position) {
            let told = format!("{name} comes from the parent: leave it out.");
            return Err(Stop::invalid_value(self.path(field), "it comes from the parent.", told));
        }
        let value = self.parse(field, text)?;
        if self.form.fill(position) == Some(Fill::Auto)
            && self.default(position)?.as_ref() != Some(&value)
        {
            let reason = Worded {
                for_model: format!("{name} is filled automatically: leave it out."),
                for_people: format!("{} is filled automatically.", words(name)),
            };
            return Err(Stop::denied(Layer::FieldRule, reason));
        }
        Ok(value)
    }

    /// By which a person edits the field.
    fn path(&self, field: &Field) -> String {
        format!("{}{}", self.prefix, field.name)
    }

    fn parse(&self, field: &Field, text: &str) -> Result<Value, Stop> {
        if field.kind == Kind::Date && text == TODAY {
            return Ok(self.case.proposal.date(&self.tool.zone).into());
        }
        let length = text.encode_utf16().count();
        match field.max_length.filter(|most| length > *most) {
            Some(most) => {
                let limit = format!("takes at most {most} characters, not {length}.");
                let told = format!("{} {limit}", field.name);
                Err(Stop::invalid_value(self.path(field), format!("it {limit}"), told))
            }
            None => field.parse(text).map_err(|told| {
                Stop::invalid_value(self.path(field), why_unreadable(field, text), told)
            }),
        }
    }

    fn default(&self, position: usize) -> Result<Option<Value>, Stop> {
        let rule = &self.form.rules[position];
        let gate = self.case.gate;
        let user = gate.policy.config.users.get(gate.user);
        let own = rule.user_default.as_ref().and_then(|key| user?.defaults.get(key));
        let parsed =
            own.or(rule.default.as_ref()).map(|text| self.parse(&self.form.fields[position], text));
        // The parser's message quotes the value, which may be a hidden field's.
        parsed.transpose().map_err(|_| self.misconfigured("does not fit its field"))
    }

    fn misconfigured(&self, problem: &str) -> Stop {
        let tool = &self.tool.name;
        let user = self.case.gate.user;
        let reason = Worded::naming(|name| {
            format!(
                "A default of {} for {user} {problem}. An administrator must correct it.",
                name(tool)
            )
        });
        Stop::denied(Layer::FieldRule, reason)
    }

    /// Applies the field's default, and its demands for a value or for a person.
    fn complete(
        &self,
        position: usize,
        values: &mut Filled,
        filling: &mut Filling,
    ) -> Result<(), Stop> {
        let form = self.form;
        let rule = &self.form.rules[position];
        let value_in =
            |values: &Filled| form.group(position).find_map(|at| values.get(&at).cloned());
        let is_new = self.purpose == Purpose::New;
        if is_new && form.fill(position) != Some(Fill::Skip) && value_in(values).is_none() {
            values.extend(self.default(position)?.map(|default| (position, default)));
        }
        let value = value_in(values);
        let path = || self.path(&form.fields[position]);
        let lacking = value.as_ref().map_or(is_new, |value| as_code(value).is_blank());
        let asked = match rule.fill {
            Some(Fill::Ask) => is_new || value.is_some(),
            Some(Fill::AskIfMissing) => is_new && lacking && !filling.entered.contains(&path()),
            Some(Fill::Auto) if is_new && value.is_none() => {
                return Err(self.misconfigured("is missing"));
            }
            _ => false,
        };
        if asked && self.follows_line(&form.fields[position].name) {
            // The person is asked on the line itself.
            filling.awaits_line |= value.is_none();
        } else if asked {
            let missing = value.is_none() || lacking && rule.mandatory;
            filling.asks.push(Ask {
                path: path(),
                kind: form.fields[position].kind,
                missing,
                visible: form.visible[position],
            });
        } else if rule.mandatory && lacking {
            if !form.visible[position] {
                return Err(self.misconfigured("is missing"));
            }
            return Err(Stop::mandatory(path(), &form.fields[position].name));
        }
        Ok(())
    }
}

/// Why `field` does not take `text`, without the field's name.
fn why_unreadable(field: &Field, text: &str) -> String {
    match (&field.choices, Value::parse(field.kind, text)) {
        (None, Err(error)) => format!("{error}."),
        (choices, _) => {
            let members = choices.iter().flat_map(|choices| choices.iter());
            unknown("value", text, members.map(|(member, _)| member.as_str()))
        }
    }
}
