//! One change through every layer that looks at its values.

use std::sync::Arc;

use countersign_config::{Rights, Setting};
use countersign_journal::{
    Change, Child, Concern, Key, Layer, Movement, Operation, Plan, Use, Values,
};
use countersign_odata::Record;
use countersign_table::{Kind, Value, unknown};
use indexmap::IndexMap;

use super::Case;
use super::fill::{Filling, Purpose, Sheet};
use crate::gate::rights;
use crate::locate::Located;
use crate::rights::Right;
use crate::{Access, Address, Form, Gate, Link, NewRecord, Parent, Request, Scan, Stop, Tool};

/// A change that no layer refuses.
pub(super) struct Examined<'a> {
    pub row: usize,
    pub tool: &'a Arc<Tool>,
    pub parent: Option<Parent>,
    pub request: Request,
    /// The record as it would be; `Null` where only BC can tell.
    pub proposed: Vec<Value>,
    /// The same for each child of a create.
    pub children: Vec<(&'a Tool, Vec<Value>)>,
    /// The lines that the record has now.
    pub lines: &'a [Record],
    pub filling: Filling,
    pub concerns: Vec<Concern>,
    pub uses: Vec<Use>,
    pub plan: Plan,
    pub movement: Option<Movement>,
}

impl<'a> Examined<'a> {
    /// Every record whose approval rules have a say: its own, its header's and its children's.
    pub fn subjects(&self) -> impl Iterator<Item = (&'a Tool, &[Value])> {
        let tool: &'a Tool = self.tool;
        let header = tool.header().zip(self.parent.as_ref().map(|it| &it.record.values[..]));
        let children = self.children.iter().map(|(tool, record)| (*tool, &record[..]));
        [(tool, &self.proposed[..])].into_iter().chain(header).chain(children)
    }
}

/// What is collected on the way down a header and its children.
#[derive(Default)]
struct Findings<'a> {
    filling: Filling,
    concerns: Vec<Concern>,
    children: Vec<(&'a Tool, Vec<Value>)>,
}

type Children = IndexMap<String, Vec<Child>>;

/// A record and all beneath it.
pub(super) fn count(children: &Children) -> usize {
    1 + children.values().flatten().map(|child| count(&child.children)).sum::<usize>()
}

impl<'a> Gate<'a> {
    /// Every right that `change` takes. A tool that is not there takes none, and is refused elsewhere.
    pub(super) fn rights_for(&self, change: &'a Change) -> Vec<Right<'a>> {
        let tool =
            |name: &str| self.catalogue.entry(name).and_then(|entry| entry.bound.as_ref().ok());
        let Some(own) = tool(&change.tool) else { return Vec::new() };
        let mut needed: Vec<Right<'a>> = rights(own, Access::Write(&change.operation)).collect();
        needed.extend(
            change.attachments.first().map(|_| own.right_on("attachments", Rights::INSERT)),
        );
        let mut pending = vec![&change.children];
        while let Some(children) = pending.pop() {
            let tools = children.keys().filter_map(|name| tool(name));
            needed.extend(tools.map(|tool| tool.right_on(&tool.object_name, Rights::INSERT)));
            pending.extend(children.values().flatten().map(|child| &child.children));
        }
        needed
    }
}

impl<'a> Case<'a> {
    pub(super) fn examine(&self, row: usize) -> Result<Examined<'a>, Stop> {
        let change = &self.proposal.changes[row];
        let mut findings = Findings::default();
        let tool = self.admit(&change.tool, &change.operation, &mut findings)?;
        let prefix = if self.is_bulk() { format!("rows.{}.", row + 1) } else { String::new() };
        let (request, parent, proposed) = match &change.operation {
            Operation::Create => self.create(tool, change, row, &prefix, &mut findings)?,
            _ => self.alter(tool, change, &prefix, &mut findings.filling)?,
        };
        let needed = self.gate.rights_for(change);
        for right in &needed {
            self.gate.check_right(*right)?;
            self.proposal
                .signatures
                .iter()
                .try_for_each(|by| self.gate.check_user_right(by, *right))?;
        }
        let mut uses: Vec<Use> = needed.into_iter().map(Right::used).collect();
        uses.sort();
        uses.dedup();
        if let (Some(header), Some(parent)) = (tool.header(), &parent) {
            check_header_stays(header, parent)?;
        }
        let lines = match (&tool.lines, request.record()) {
            (Some(lines), Some(record)) => {
                let header = Parent {
                    object: tool.object.clone(),
                    record: record.clone(),
                    link: lines.link.clone(),
                };
                self.facts.records(Scan::whole(
                    self.gate.user,
                    &lines.object,
                    countersign_odata::Filter::ALWAYS,
                    Some(&header),
                ))?
            }
            _ => &[],
        };
        let Findings { filling, mut concerns, children } = findings;
        concerns.extend(filling.asks.iter().map(|ask| {
            // One concern for a field, however many rows or lines have it.
            let field = ask.path.rsplit('.').next().unwrap_or_default();
            Concern {
                key: format!("ask:{field}"),
                text: format!("A person must enter or confirm {field}."),
            }
        }));
        let plan = self.plan(tool, row, &request, parent.as_ref(), lines)?;
        let mut examined = Examined {
            row,
            tool,
            parent,
            request,
            proposed,
            children,
            lines,
            filling,
            concerns,
            uses,
            plan,
            movement: None,
        };
        examined.concerns.extend(self.checks(&examined)?);
        Ok(examined)
    }

    fn admit(
        &self,
        name: &str,
        operation: &Operation,
        findings: &mut Findings<'a>,
    ) -> Result<&'a Arc<Tool>, Stop> {
        let (tool, setting) = self.gate.admit(name, Access::Write(operation))?;
        if setting == Setting::OnConfirmation {
            let text = format!("{operation} on {name} is set to On Confirmation.");
            findings.concerns.push(Concern { key: format!("setting:{name}:{operation}"), text });
        }
        Ok(tool)
    }

    fn sheet<'b>(
        &self,
        tool: &'b Tool,
        form: &'b Form,
        purpose: Purpose,
        prefix: &'b str,
    ) -> Sheet<'b>
    where
        'a: 'b,
    {
        Sheet { case: *self, tool, form, purpose, prefix }
    }

    fn create(
        &self,
        tool: &'a Arc<Tool>,
        change: &Change,
        row: usize,
        prefix: &str,
        findings: &mut Findings<'a>,
    ) -> Result<(Request, Option<Parent>, Vec<Value>), Stop> {
        if !change.attachments.is_empty() && tool.object.set.navigation("attachments").is_none() {
            return Err(Stop::Invalid(format!("{} records take no attachments.", tool.name)));
        }
        let mut given = change.values.clone();
        let by_link = take_link(tool, &mut given);
        if by_link.is_some() && change.parent.is_some() {
            return Err(Stop::Invalid(
                "Name the parent once: in `parent`, not in `values` too.".to_owned(),
            ));
        }
        let parent = self.gate.named_parent(
            tool,
            change.parent.as_ref().or(by_link.as_ref()),
            self.facts,
        )?;
        if let (Some(header), None) = (tool.header(), &parent) {
            let header = &header.name;
            return Err(Stop::Invalid(format!(
                "Give `parent`: the key of the {header} record that this belongs to."
            )));
        }
        let above = parent.as_ref().map(|parent| (&parent.link, &parent.record.values[..]));
        let (mut record, proposed) =
            self.new_record(tool, &given, &change.children, above, prefix, findings)?;
        if let Some(position) = tool.marker.filter(|at| proposed[*at] == Value::Null) {
            record.values.push((position, self.marker(row).into()));
            record.values.sort_by_key(|(position, _)| *position);
        }
        Ok((Request::Create(record), parent, proposed))
    }

    /// Unique to this row of this call, and the same each time that it is judged.
    pub(super) fn marker(&self, row: usize) -> String {
        format!("CS{:012X}-{row}", self.proposal.call.0.as_u128() & 0xFFFF_FFFF_FFFF)
    }

    fn new_record(
        &self,
        tool: &'a Arc<Tool>,
        given: &Values,
        children: &Children,
        above: Option<(&Link, &[Value])>,
        prefix: &str,
        findings: &mut Findings<'a>,
    ) -> Result<(NewRecord, Vec<Value>), Stop> {
        if let Some(child) = self.gate.catalogue.entry(
            given
                .keys()
                .find(|name| tool.object.set.navigation(name).is_some())
                .map_or("", |name| name),
        ) {
            return Err(Stop::Invalid(format!(
                "{} is no field: put its records in `children`.",
                child.name
            )));
        }
        let mut values = self
            .sheet(tool, &tool.form, Purpose::New, prefix)
            .fill(given, &mut findings.filling)?;
        let mut proposed = vec![Value::Null; tool.form.fields.len()];
        if let Some((link, parent)) = above {
            for &(from, to) in &link.fields {
                proposed[to] = parent[from].clone();
                match (&link.navigation, &parent[from], &tool.object.address) {
                    (Some(_), ..) | (_, Value::Null, Address::Table { .. }) => {}
                    (None, Value::Null, _) => {
                        return Err(Stop::Invalid(format!(
                            "Business Central cannot number this header and add its lines in one step. \
                             Give the header what its lines' {} must be, or create it first.",
                            tool.form.fields[to].name
                        )));
                    }
                    (None, known, _) => drop(values.insert(to, known.clone())),
                }
            }
        }
        values.iter().for_each(|(at, value)| proposed[*at] = value.clone());
        if let Some(status) =
            tool.object.set.position("status").filter(|at| !tool.form.fields[*at].editable)
        {
            proposed[status] = tool.form.fields[status].parse("Draft").unwrap_or_default();
        }
        check_stays(tool, &proposed, &findings.filling)?;

        let mut record = NewRecord {
            tool: tool.clone(),
            values: values.into_iter().collect(),
            children: Vec::new(),
        };
        for (name, rows) in children.iter().filter(|(_, rows)| !rows.is_empty()) {
            let (child, link) = self.child_tool(tool, name, findings)?;
            let mut records = Vec::new();
            for (index, row) in rows.iter().enumerate() {
                let (prefix, place) =
                    (format!("{prefix}{name}.{}.", index + 1), format!("{name} {}", index + 1));
                let made = self.new_record(
                    child,
                    &row.values,
                    &row.children,
                    Some((link, &proposed)),
                    &prefix,
                    findings,
                );
                let (made, values) = made.map_err(|stop| stop.at(&place))?;
                findings.children.push((child, values));
                records.push(made);
            }
            record.children.push((link.clone(), records));
        }
        Ok((record, proposed))
    }

    fn child_tool(
        &self,
        parent: &Tool,
        name: &str,
        findings: &mut Findings<'a>,
    ) -> Result<(&'a Arc<Tool>, &'a Link), Stop> {
        let child = self.admit(name, &Operation::Create, findings)?;
        let Some(parentage) = child.parent.as_ref().filter(|_| child.is_child_of(parent)) else {
            let names = self.gate.catalogue.children(parent).map(|tool| tool.name.as_str());
            return Err(Stop::Invalid(unknown(&format!("child of {}", parent.name), name, names)));
        };
        if child.settings.default_parent.is_some() {
            return Err(Stop::denied(
                Layer::RowFilter,
                format!("{name} works only under its default parent."),
            ));
        }
        Ok((child, &parentage.link))
    }

    fn alter(
        &self,
        tool: &Tool,
        change: &Change,
        prefix: &str,
        filling: &mut Filling,
    ) -> Result<(Request, Option<Parent>, Vec<Value>), Stop> {
        // Values are checked before the key is looked up, so that a wrong one costs BC nothing.
        let (form, purpose) = match &change.operation {
            Operation::Action(name) => (tool.action(name)?.1, Purpose::New),
            _ => (&tool.form, Purpose::Modify),
        };
        let values: Vec<(usize, Value)> = match change.operation {
            Operation::Delete => Vec::new(),
            _ => self
                .sheet(tool, form, purpose, prefix)
                .fill(&change.values, filling)?
                .into_iter()
                .collect(),
        };
        if change.operation == Operation::Modify && values.is_empty() {
            let notes = filling.notes.iter().flat_map(|note| [" ", note]).collect::<String>();
            return Err(Stop::Invalid(format!(
                "There is nothing to change: give `values`.{notes}"
            )));
        }
        let found = match (&change.key, tool.object.fields().is_empty()) {
            (Some(key), false) => {
                Some(self.gate.locate(tool, key, change.parent.as_ref(), self.facts)?)
            }
            (None, true) => None,
            (None, false) => {
                return Err(Stop::Invalid(format!("Give `key`: the {} record meant.", tool.name)));
            }
            (Some(_), true) => {
                return Err(Stop::Invalid(format!(
                    "{} has no records: leave `key` out.",
                    tool.name
                )));
            }
        };
        let (record, parent) = found.map(|Located { record, parent }| (record, parent)).unzip();
        let mut proposed = record.as_ref().map(|record| record.values.clone()).unwrap_or_default();
        let request = match (&change.operation, record) {
            (Operation::Action(name), record) => {
                Request::Action { record, action: tool.action(name)?.0.clone(), parameters: values }
            }
            (Operation::Modify, Some(record)) => {
                modify(tool, &mut proposed, &values);
                check_stays(tool, &proposed, filling)?;
                Request::Modify { record, values }
            }
            (_, Some(record)) => Request::Delete { record },
            (_, None) => return Err(Stop::Invalid(format!("{} has no records.", tool.name))),
        };
        Ok((request, parent.flatten(), proposed))
    }
}

/// Takes a parent named through its link fields, such as `documentId`, out of `values`.
fn take_link(tool: &Tool, values: &mut Values) -> Option<Key> {
    let parentage = tool.parent.as_ref()?;
    let names = parentage.link.fields.iter().map(|&(from, to)| {
        let (from, field) = (&parentage.tool.form.fields[from].name, &tool.form.fields[to].name);
        Some((from.clone(), values.get(field).filter(|_| tool.form.visible[to])?.clone()))
    });
    let key = Key::Fields(names.collect::<Option<_>>()?);
    values.retain(|name, _| !tool.object.set.position(name).is_some_and(|at| tool.is_link(at)));
    Some(key)
}

/// Whether BC works the field out from other amounts.
fn is_computed(tool: &Tool, position: usize) -> bool {
    let field = &tool.form.fields[position];
    field.kind == Kind::Decimal && !field.editable && field.name.to_lowercase().contains("amount")
}

/// Applies `values`, and forgets what BC will derive anew from them.
fn modify(tool: &Tool, record: &mut [Value], values: &[(usize, Value)]) {
    let changed = || values.iter().filter(|(at, value)| record[*at] != *value).map(|(at, _)| *at);
    let name = |at: usize| crate::object::plain(&tool.form.fields[at].name).collect::<String>();
    // Another customer, vendor or item brings its own address, currency, salesperson and price.
    let sources = ["customer", "vendor", "item", "lineobject"];
    let is_source = |at| {
        let name = name(at);
        sources.iter().any(|it| {
            ["no", "number", "id"].iter().any(|end| name.ends_with(&format!("{it}{end}")))
        }) || name == "no" && tool.header().is_some()
    };
    let rederived = changed().any(is_source);
    let recomputed = changed().any(|at| tool.form.fields[at].kind == Kind::Decimal);
    let twins: Vec<usize> = changed().flat_map(|at| tool.form.twins[at].clone()).collect();
    for (at, value) in record.iter_mut().enumerate() {
        let is_kept = tool.object.set.key.contains(&at)
            || tool.is_link(at)
            || ["number", "status", "quantity", "linetype"].contains(&&*name(at));
        if twins.contains(&at) || rederived && !is_kept || recomputed && is_computed(tool, at) {
            *value = Value::Null;
        }
    }
    values.iter().for_each(|(at, value)| record[*at] = value.clone());
}

/// No record may be created or moved outside the row filter, nor where that cannot be known.
fn check_stays(tool: &Tool, proposed: &[Value], filling: &Filling) -> Result<(), Stop> {
    let name = &tool.name;
    match tool.row_filter.evaluate(proposed) {
        Some(true) => Ok(()),
        // It is judged again once the person has entered what is missing.
        None if filling.asks.iter().any(|ask| ask.missing) => Ok(()),
        Some(false) => Err(Stop::denied(
            Layer::RowFilter,
            format!("The record would be outside the rows that {name} may reach."),
        )),
        None => {
            let open = |at: &usize| {
                proposed[*at] == Value::Null
                    && tool.form.visible[*at]
                    && tool.form.fields[*at].editable
            };
            let needed: Vec<&str> = tool
                .row_filter
                .fields()
                .into_iter()
                .filter(open)
                .map(|at| &*tool.form.fields[at].name)
                .collect();
            let repair = if needed.is_empty() {
                String::new()
            } else {
                format!(" Give {}.", needed.join(", "))
            };
            Err(Stop::denied(
                Layer::RowFilter,
                format!("The record might end up outside the rows that {name} may reach.{repair}"),
            ))
        }
    }
}

/// A line changes its header's totals, which the header's row filter may rest on.
fn check_header_stays(header: &Tool, parent: &Parent) -> Result<(), Stop> {
    let after =
        parent.record.values.iter().enumerate().map(|(at, value)| match is_computed(header, at) {
            true => Value::Null,
            false => value.clone(),
        });
    check_stays(header, &after.collect::<Vec<_>>(), &Filling::default())
}
