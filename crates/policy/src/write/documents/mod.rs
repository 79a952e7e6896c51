//! Sales and purchase documents of API v2.0: what BC would refuse, and what it would get wrong.

mod duplicates;
mod notes;
mod orders;
mod paper;
mod tax;

use countersign_books::Role;
use countersign_journal::Concern;
use countersign_odata::{Filter, Record};
use countersign_table::Value;

pub(super) use self::duplicates::among_rows;
use super::examine::Examined;
use super::{Case, gather_all};
use crate::locate::as_code;
use crate::{BoundTool, Object, Request, Scan, Stop};

/// What a check has to say of a change that it does not refuse.
enum Finding {
    Concern(Concern),
    /// It passed; or it could not run, and BC makes the same check itself. Nobody is called for it.
    Note(String),
}

impl Case<'_> {
    pub(super) fn check_document(&self, row: &mut Examined<'_>) -> Result<(), Stop> {
        self.check_object_stays(row)?;
        let checks = [
            self.check_against_file(row),
            self.check_duplicates(row),
            self.check_tax_codes(row),
            self.check_orders(row),
        ];
        for finding in gather_all(checks.into_iter())?.into_iter().flatten() {
            match finding {
                Finding::Concern(concern) => row.concerns.push(concern),
                Finding::Note(note) => row.filling.notes.push(note.into()),
            }
        }
        Ok(())
    }

    fn check_object_stays(&self, row: &Examined<'_>) -> Result<(), Stop> {
        let object = &row.tool.object;
        let Request::Modify { record, values } = &row.request else { return Ok(()) };
        let Some(new) = sent(object, values, Role::LineObjectNumber) else { return Ok(()) };
        let old = object.api_value(&record.values, Role::LineObjectNumber);
        if !object.is_document_line() || old.is_blank() || as_code(new) == *old {
            return Ok(());
        }
        let name = Role::LineObjectNumber.api_name();
        let problem = "cannot be changed once it is set. Delete the line and add another.";
        let path = self.path_of(row.row) + name;
        Err(Stop::invalid_value(path, format!("it {problem}"), format!("{name} {problem}")))
    }

    /// All of a small set of set-up. `None` if the tenant lacks it, withholds it or has left it empty.
    pub(super) fn setup(
        &self,
        beside: &Object,
        set: &str,
    ) -> Result<Option<(Object, &[Record])>, Stop> {
        let Some(object) = beside.sibling(set) else { return Ok(None) };
        let scan = Scan::whole(self.gate.user, &object, Filter::ALWAYS, None);
        let records = self.facts.records_if_readable(scan)?;
        Ok((!records.is_empty()).then_some((object, records)))
    }
}

impl Examined<'_> {
    /// The lines that it creates, as they are foreseen.
    fn new_lines(&self) -> impl Iterator<Item = (&BoundTool, &[Value])> {
        let own = (&**self.tool, &self.proposed[..]);
        let made = self.made.iter().map(|(tool, line)| (*tool, &line[..]));
        let is_create = matches!(self.request, Request::Create(_));
        [own]
            .into_iter()
            .chain(made)
            .filter(move |(tool, _)| is_create && tool.object.is_document_line())
    }
}

pub(super) fn sent<'a>(
    object: &Object,
    values: &'a [(usize, Value)],
    role: Role,
) -> Option<&'a Value> {
    let position = object.api_field(role)?;
    values.iter().find(|(at, _)| *at == position).map(|(_, value)| value)
}
