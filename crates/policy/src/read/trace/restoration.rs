//! Lets the approved prices follow a write whose reply was lost, once its record has been found.

use countersign_journal::{Draft, Intent, Operation};
use countersign_odata::Record;
use jiff::SignedDuration;

use crate::{Access, Gate, NewRecord, Parent, Request, Restoration, RestorationPermit, Write};

/// After this long, a price that differs is as likely to be a colleague's as a price list's.
const LATEST: SignedDuration = SignedDuration::from_mins(15);

impl Gate<'_> {
    /// `None` if the write, which left `age` ago, is on no document's lines. Prices are sent only
    /// while the write itself would still be allowed.
    pub fn restoration(
        &self,
        intent: &Intent,
        age: SignedDuration,
        record: Record,
        parent: Option<Parent>,
    ) -> Option<RestorationPermit> {
        let plan = &intent.plan;
        let sent = self.as_sent(&plan.draft)?;
        let mut has_lines = false;
        sent.each(&mut |it| has_lines |= it.tool.object.is_document_line());
        let tool = sent.tool.clone();
        let request = match plan.operation {
            Operation::Create if has_lines => Request::Create(sent),
            Operation::Modify if has_lines => Request::Modify {
                record: tool.object.record_of(&intent.before)?,
                values: sent.values,
            },
            _ => return None,
        };
        let is_allowed =
            |draft: &Draft| self.admit(&draft.tool, Access::Write(&plan.operation)).is_ok();
        let may_send =
            age <= LATEST && is_allowed(&plan.draft) && plan.draft.children.iter().all(is_allowed);
        let write = Write {
            user: self.user.to_owned(),
            tool,
            parent,
            request,
            intent: intent.clone(),
            notes: Vec::new(),
            cautions: Vec::new(),
            turns: Vec::new(),
            made: None,
        };
        Some(RestorationPermit(Restoration { write, record, may_send }))
    }

    fn as_sent(&self, draft: &Draft) -> Option<NewRecord> {
        let tool = self.bound(draft)?;
        let mut children = Vec::new();
        for drafts in draft.children.chunk_by(|one, next| one.tool == next.tool) {
            let records: Vec<_> =
                drafts.iter().map(|it| self.as_sent(it)).collect::<Option<_>>()?;
            children.push((records[0].tool.parent.as_ref()?.link.clone(), records));
        }
        Some(NewRecord { tool: tool.clone(), values: tool.object.typed(&draft.values)?, children })
    }
}
