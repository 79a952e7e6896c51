//! One change through every layer that looks at its values.

use std::sync::Arc;

use countersign_config::{Rights, Setting};
use countersign_journal::{Change, Concern, ConcernKind, Movement, Operation, Plan, Use};
use countersign_odata::{Filter, Record};
use countersign_table::{Value, Worded};

use super::fill::Filling;
use super::journal::Booking;
use super::{Case, both, prospect};
use crate::gate::rights;
use crate::rights::Right;
use crate::{Access, BoundTool, Gate, Parent, Request, Scan, Stop};

/// A change that no layer refuses.
pub(super) struct Examined<'a> {
    pub row: usize,
    pub tool: &'a Arc<BoundTool>,
    pub parent: Option<Parent>,
    pub request: Request,
    /// The record as it would be; `Null` where only BC can tell.
    pub proposed: Vec<Value>,
    /// The same for each other record that it makes: a create's children, an action's document.
    pub made: Vec<(&'a BoundTool, Vec<Value>)>,
    /// The lines that the record has now.
    pub lines: &'a [Record],
    pub filling: Filling,
    pub concerns: Vec<Concern>,
    pub uses: Vec<Use>,
    pub plan: Plan,
    pub movement: Option<Movement>,
    /// Another call created the same record within the last day.
    pub is_repeat: bool,
    /// It is a new journal line, for which neither the call nor a rule names a balancing account.
    pub names_no_other_side: bool,
    pub booking: Booking,
}

impl<'a> Examined<'a> {
    /// Its header's tool and record, if it is a line.
    pub fn header(&self) -> Option<(&'a BoundTool, &[Value])> {
        Some((self.tool.header()?, &self.parent.as_ref()?.record.values))
    }

    /// Every record whose approval rules have a say: its own, its header's and those it makes.
    pub fn subjects(&self) -> impl Iterator<Item = (&'a BoundTool, &[Value])> {
        let own = (&**self.tool, &self.proposed[..]);
        let made = self.made.iter().map(|(tool, record)| (*tool, &record[..]));
        [own].into_iter().chain(self.header()).chain(made)
    }
}

/// A change that its field rules and row filter have turned into a request.
pub(super) struct Drafted {
    pub request: Request,
    pub parent: Option<Parent>,
    pub proposed: Vec<Value>,
}

/// What is collected on the way down a header and its children.
#[derive(Default)]
pub(super) struct Findings<'a> {
    pub filling: Filling,
    pub concerns: Vec<Concern>,
    pub made: Vec<(&'a BoundTool, Vec<Value>)>,
    pub names_no_other_side: bool,
}

impl<'a> Gate<'a> {
    /// Every right that `change` takes. A tool that is not there takes none.
    pub(super) fn rights_for(&self, change: &'a Change) -> Vec<Right<'a>> {
        let tool = |name: &str| self.catalogue.entry(name)?.bound.as_ref().ok();
        let Some(own) = tool(&change.tool) else { return Vec::new() };
        let mut needed: Vec<Right<'a>> = rights(own, Access::Write(&change.operation)).collect();
        if !change.attachments.is_empty() {
            needed.push(own.right_on("attachments", Rights::INSERT));
        }
        let mut pending: Vec<_> = change.children.iter().collect();
        while let Some((name, rows)) = pending.pop() {
            if let Some(child) = tool(name).filter(|_| !rows.is_empty()) {
                needed.push(child.right_on(&child.object_name, Rights::INSERT));
            }
            pending.extend(rows.iter().flat_map(|row| &row.children));
        }
        needed
    }
}

impl<'a> Case<'a> {
    pub(super) fn examine(&self, row: usize) -> Result<Examined<'a>, Stop> {
        let change = &self.proposal.changes[row];
        let mut findings = Findings::default();
        let tool = self.admit(&change.tool, &change.operation, &mut findings)?;
        let Drafted { request, parent, proposed } = match &change.operation {
            Operation::Create => self.create(tool, row, &mut findings)?,
            _ => self.alter(tool, row, &mut findings)?,
        };
        let uses = self.check_rights(change)?;
        if let (Some(header), Some(parent)) = (tool.header(), &parent) {
            prospect::check_header_stays(header, &parent.record.values)?;
        }
        let lines = self.lines_of(tool, request.record())?;
        let plan = self.plan(tool, row, &request, parent.as_ref(), lines)?;
        let similar = self.facts.similar(&plan.target, &plan.effect)?;
        let is_repeat = similar.repeated && change.operation == Operation::Create;
        let Findings { filling, mut concerns, made, names_no_other_side } = findings;
        concerns.extend(filling.concerns());
        let mut examined = Examined {
            row,
            tool,
            parent,
            request,
            proposed,
            made,
            lines,
            filling,
            concerns,
            uses,
            plan,
            movement: None,
            is_repeat,
            names_no_other_side,
            booking: Booking::default(),
        };
        examined.concerns.extend(self.check_undoing(&examined)?);
        let in_any_set = match self.is_among_approved_payments(&examined) {
            true => Ok(Default::default()),
            false => both(self.check_references(&examined), self.check_period(&examined)),
        };
        let of_kind = both(self.check_document(&mut examined), self.examine_journal(&mut examined));
        let ((of_references, of_period), (_, concerns)) =
            both(in_any_set, both(of_kind, self.checks(&examined)))?;
        examined.filling.notes.extend(of_references.into_iter().chain(of_period));
        examined.concerns.extend(concerns);
        Ok(examined)
    }

    pub(super) fn admit(
        &self,
        name: &str,
        operation: &Operation,
        findings: &mut Findings<'a>,
    ) -> Result<&'a Arc<BoundTool>, Stop> {
        let (tool, setting) = self.gate.admit(name, Access::Write(operation))?;
        if setting == Setting::OnConfirmation {
            let words = Worded::naming(|said| {
                format!(
                    "{} on {} is set to On Confirmation.",
                    said(&operation.to_string()),
                    said(name)
                )
            });
            let kind = ConcernKind::OnConfirmation {
                tool: name.to_owned(),
                operation: operation.to_string(),
            };
            findings.concerns.push(Concern::new(kind, words.capitalised()));
        }
        Ok(tool)
    }

    /// The agents, the requester and editors need each right, and so does whoever has confirmed. Under
    /// a rule, an approver must be able to read, and the rule says whether their signature needs more.
    fn check_rights(&self, change: &'a Change) -> Result<Vec<Use>, Stop> {
        let rights = self.gate.rights_for(change);
        let is_rule = |it: &ConcernKind| matches!(it, ConcernKind::ApprovalRule { .. });
        let is_under_rule = self.proposal.accepted.iter().any(is_rule);
        let mut uses = Vec::new();
        for right in rights.iter().copied() {
            self.gate.check_right(right)?;
            uses.push(right.used());
        }
        for approver in self.proposal.signers() {
            let has_edited = self.proposal.editors.iter().any(|it| it == approver);
            self.gate.check_rights_to_sign(approver, &rights, is_under_rule && !has_edited)?;
        }
        uses.sort();
        uses.dedup();
        Ok(uses)
    }

    /// All of them, whatever row filter the tool for lines has.
    fn lines_of(&self, tool: &BoundTool, record: Option<&Record>) -> Result<&'a [Record], Stop> {
        let Some((lines, record)) = tool.lines.as_ref().zip(record) else { return Ok(&[]) };
        let header = Parent {
            object: tool.object.clone(),
            record: record.clone(),
            link: lines.link.clone(),
        };
        self.facts.records(Scan::whole(
            self.gate.user,
            &lines.object,
            Filter::ALWAYS,
            Some(&header),
        ))
    }
}
