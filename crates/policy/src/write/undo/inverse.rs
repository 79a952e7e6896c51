//! The change that takes one write back.

use countersign_books::reversal::{Reversal, can_be_typed_over};
use countersign_books::traps::OPEN;
use countersign_books::{Role, conventions};
use countersign_config::Fill;
use countersign_journal::{Change, Intent, Key, Operation, Outcome, Remark, Undoing, Values};
use countersign_table::{Kind, Value, Worded};

use super::expected::holds;
use crate::{Address, BoundTool, Object, Stop, standard};

const HIDDEN: &str = "The write changed a field that the agent does not see. That field is not put \
    back: check it in Business Central.";
const NOT_READ_BACK: &str = "The reply was lost, so only the fields that were sent could be checked \
    for changes since.";
const UNIDENTIFIED: &str = "The reply was lost, so it is not known which record this made. Delete \
    it in Business Central.";

pub(super) struct Inverse {
    pub change: Change,
    /// What it does not take back.
    pub caveats: Vec<Worded>,
}

/// One write, and the tool that is to take it back.
struct Written<'a> {
    tool: &'a BoundTool,
    intent: &'a Intent,
    outcome: Option<&'a Outcome>,
    /// The record as BC stored it, or else as it should have, if the reply was lost.
    after: Values,
}

impl Inverse {
    pub fn of(
        tool: &BoundTool,
        operation: &Operation,
        intent: &Intent,
        outcome: Option<&Outcome>,
    ) -> Result<Self, Stop> {
        let plan = &intent.plan;
        let stored = outcome.and_then(|it| it.stored.first()).filter(|it| !it.values.is_empty());
        let after = match stored {
            Some(record) => record.values.clone(),
            None => intent.before.clone().into_iter().chain(plan.draft.values.clone()).collect(),
        };
        let written = Written { tool, intent, outcome, after };
        let mut caveats = Vec::new();
        let mut change = Change::new(&tool.name, operation.clone());
        let mut expected_lines = Vec::new();
        let mut expected = match &plan.operation {
            Operation::Modify => {
                change.values = written.earlier_values(&mut caveats)?;
                written.at_stake(&change.values)
            }
            Operation::Action(action) => {
                if let Some(Reversal::Action { caveat, .. }) =
                    tool.object.standard().and_then(|set| set.reversal(action))
                {
                    caveats.push(caveat.into());
                }
                written.unpaid(stored.is_some())
            }
            Operation::Create | Operation::Delete => {
                caveats.extend(stored.is_none().then(|| NOT_READ_BACK.into()));
                expected_lines = written.lines();
                changeable(&tool.object, &written.after)
            }
        };
        let has_parent = tool.parent.is_some() && !plan.parent.is_empty();
        let mut key = written.key()?;
        // BC finds many lines by their numbers in one request, but by their ids only one at a time.
        if let Some(number) = written.line_number().filter(|_| has_parent && stored.is_some()) {
            expected.extend(std::mem::replace(&mut key, number));
        }
        change.key = Some(Key::Fields(key));
        change.parent = has_parent.then(|| Key::Fields(plan.parent.clone()));
        change.undoes = Some(Box::new(Undoing { write: intent.id, expected, expected_lines }));
        Ok(Self { change, caveats })
    }
}

impl Written<'_> {
    /// As it is after the write, which may have renamed the record.
    fn key(&self) -> Result<Values, Stop> {
        let object = &self.tool.object;
        let names = object.set.key.iter().map(|at| &object.fields()[*at].name);
        let key: Option<Values> =
            names.map(|name| Some((name.clone(), self.after.get(name)?.clone()))).collect();
        let unique = &self.intent.plan.unique_values;
        let may_name = unique.keys().all(|name| self.tool.form.scope().position(name).is_ok());
        let key = key.or_else(|| may_name.then(|| unique.clone())).filter(|key| !key.is_empty());
        key.ok_or_else(|| Stop::Irreversible(UNIDENTIFIED.into()))
    }

    fn line_number(&self) -> Option<Values> {
        let BoundTool { object, form, .. } = self.tool;
        let at =
            object.find(Role::LineNumber).filter(|at| object.is_standard() && form.visible[*at])?;
        let (name, number) = self.after.get_key_value(&form.fields[at].name)?;
        Some(Values::from([(name.clone(), number.clone())]))
    }

    fn was_sent(&self, position: usize) -> bool {
        self.intent.plan.draft.values.contains_key(&self.tool.form.fields[position].name)
    }

    /// The fields that the write changed: those sent, and those that BC filled anew from them.
    fn changed(&self) -> Vec<usize> {
        let object = &self.tool.object;
        let differs = |at: &usize| {
            let field = &object.fields()[*at];
            let before = self.intent.before.get(&field.name);
            let before = before.and_then(|text| Value::parse(field.kind, text).ok());
            let after = self.after.get(&field.name);
            after.is_some_and(|after| !holds(field, &before.unwrap_or_default(), after))
        };
        (0..object.fields().len()).filter(|at| can_be_set(object, *at)).filter(differs).collect()
    }

    /// What BC filled anew goes back too, since it would not bring back a price or an address
    /// that someone had typed over.
    fn earlier_values(&self, caveats: &mut Vec<Worded>) -> Result<Values, Stop> {
        let form = &self.tool.form;
        let mut changed = self.changed();
        // Of twins only one may be given, and a number says more on a card than an id.
        changed.sort_by_key(|at| {
            (!form.visible[*at], !self.was_sent(*at), form.fields[*at].kind == Kind::Guid)
        });
        let mut restored: Vec<usize> = Vec::new();
        let mut left_to_bc = Vec::new();
        let mut values = Values::new();
        for at in changed {
            let name = &form.fields[at].name;
            if form.twins[at].iter().any(|twin| restored.contains(twin)) || self.follows(at) {
                continue;
            }
            let is_free = !matches!(form.fill(at), Some(Fill::Auto | Fill::Skip));
            match self.intent.before.get(name) {
                _ if !form.visible[at] => caveats.push(HIDDEN.into()),
                _ if !self.takes_a_value(at) => left_to_bc.push(at),
                Some(earlier) if is_free => {
                    restored.push(at);
                    values.insert(name.clone(), earlier.clone());
                }
                _ => caveats.push(not_put_back(name)),
            }
        }
        if values.is_empty() {
            let cause = caveats.pop().unwrap_or_else(|| "The write changed no value.".into());
            return Err(Stop::Irreversible(cause));
        }
        left_to_bc.retain(|at| form.fields[*at].kind != Kind::Guid);
        caveats.extend((!left_to_bc.is_empty()).then(|| {
            Worded::naming(|name| {
                let names =
                    Vec::from_iter(left_to_bc.iter().map(|at| name(&form.fields[*at].name)));
                format!("Business Central fills these anew by itself: {}.", names.join(", "))
            })
        }));
        Ok(values)
    }

    /// An API page does not declare which fields are read-only, and one of them would fail the
    /// whole request.
    fn takes_a_value(&self, position: usize) -> bool {
        let object = &self.tool.object;
        self.was_sent(position)
            || !matches!(object.address, Address::Api { .. })
            || object.is_standard() && can_be_typed_over(&object.fields()[position].name)
    }

    /// Whether BC brings the field back by itself, as it does a discount's amount from its percentage.
    fn follows(&self, position: usize) -> bool {
        let object = &self.tool.object;
        let discount = object.find(Role::DiscountPercent).zip(object.find(Role::DiscountAmount));
        let derived =
            discount.map(|(percent, amount)| if self.was_sent(amount) { percent } else { amount });
        let is_derived =
            derived == Some(position) || self.tool.form.fill(position) == Some(Fill::Skip);
        is_derived && !self.was_sent(position)
    }

    /// The values that sending `earlier` could overwrite, and the status. Another customer or item
    /// makes BC fill any field anew.
    fn at_stake(&self, earlier: &Values) -> Values {
        let object = &self.tool.object;
        let mut values = changeable(object, &self.after);
        if !earlier.keys().any(|name| conventions::is_source(name, self.tool.header().is_some())) {
            let changed = self.changed();
            values.retain(|name, _| {
                name == Role::Status.api_name()
                    || changed.iter().any(|at| object.fields()[*at].name == *name)
            });
        }
        values
    }

    /// A posted invoice with nothing applied to it.
    fn unpaid(&self, is_read_back: bool) -> Values {
        let mut values = Values::from([(Role::Status.api_name().to_owned(), OPEN.to_owned())]);
        let remaining = self.after.get_key_value(Role::RemainingAmount.api_name());
        let remaining = remaining.filter(|_| is_read_back);
        values.extend(remaining.map(|(name, amount)| (name.clone(), amount.clone())));
        values
    }

    /// The lines that it was created with: as BC stored them, or as sent if they were not read.
    fn lines(&self) -> Vec<Values> {
        let Some(lines) = &self.tool.lines else { return Vec::new() };
        let object = &lines.object;
        let drafts = &self.intent.plan.draft.children;
        // A record can be created with dimensions too, whose fields are not those of a line.
        let is_line = |values: &&Values| values.keys().all(|it| object.set.position(it).is_some());
        let stored = self.outcome.iter().flat_map(|outcome| outcome.stored.iter().skip(1));
        let mut known: Vec<&Values> = stored.map(|record| &record.values).filter(is_line).collect();
        let is_incomplete = self.outcome.is_some_and(|it| it.remarks.contains(&Remark::Incomplete));
        if known.is_empty() && !is_incomplete {
            known = drafts.iter().map(|draft| &draft.values).filter(is_line).collect();
        }
        known.into_iter().map(|values| changeable(object, values)).collect()
    }
}

fn not_put_back(field: &str) -> Worded {
    let sentence = |name: fn(&str) -> String| {
        format!("{} cannot be put back from here: check it in Business Central.", name(field))
    };
    Worded::naming(sentence).capitalised()
}

fn can_be_set(object: &Object, position: usize) -> bool {
    let field = &object.fields()[position];
    field.editable
        && !standard::is_derived(object, &field.name)
        && !conventions::is_change_stamp(&field.name)
}

/// Those of `values` that a person can change, and the status. BC moves the others by itself.
fn changeable(object: &Object, values: &Values) -> Values {
    let mut values = values.clone();
    values.retain(|name, _| {
        Role::Status.is(name) || object.set.position(name).is_some_and(|at| can_be_set(object, at))
    });
    values
}
