//! The stored form of a request, by which an approval and a lost reply are later judged.

use countersign_books::Role;
use countersign_journal::{Draft, Plan, Values};
use countersign_odata::{Field, Filter, Record};
use countersign_table::Value;

use super::Case;
use crate::catalogue::Lines;
use crate::locate::equals_code;
use crate::{Address, BoundTool, NewRecord, Object, Parent, Request, Scan, Stop};

impl Case<'_> {
    pub(super) fn plan(
        &self,
        tool: &BoundTool,
        row: usize,
        request: &Request,
        parent: Option<&Parent>,
        lines: &[Record],
    ) -> Result<Plan, Stop> {
        let change = &self.proposal.changes[row];
        let object = &tool.object;
        let flat = |fields, values| draft(tool, fields, values, Vec::new());
        let (draft, unique_values) = match request {
            Request::Create(record) => (tree(record), self.unique_values(record, parent, row)?),
            Request::Modify { values, .. } => (flat(object.fields(), values), Values::new()),
            Request::Delete { .. } => (flat(&[], &[]), Values::new()),
            Request::Action { action, parameters, .. } => {
                (flat(&action.parameters, parameters), Values::new())
            }
        };
        let record = request.record();
        let key = record.map(|record| object.key_values(&record.values)).unwrap_or_default();
        let parent = parent.map(|it| it.object.key_values(&it.record.values)).unwrap_or_default();
        let place: Vec<&str> = parent.values().chain(key.values()).map(String::as_str).collect();
        let target = format!("{} {} {}", change.operation, object.identity(), place.join(" "));
        let mut effect = target.clone();
        // A marker, or today's date as a default, does not make it another change.
        let entered = |name: &str| {
            self.proposal.entered.keys().any(|path| path.rsplit('.').next() == Some(name))
        };
        describe(&draft, &|name| change.values.contains_key(name) || entered(name), &mut effect);
        Ok(Plan {
            connection: object.connection.clone(),
            company: object.company.name.clone(),
            operation: change.operation.clone(),
            is_mcp: matches!(object.address, Address::Mcp { .. }),
            attachments: change.attachments.clone(),
            key,
            parent,
            draft,
            etags: etags(tool, record, lines),
            unique_values,
            target,
            effect,
        })
    }

    /// Values of the new record that no record has now.
    fn unique_values(
        &self,
        record: &NewRecord,
        parent: Option<&Parent>,
        row: usize,
    ) -> Result<Values, Stop> {
        let tool = &record.tool;
        let object = &tool.object;
        let sent = |at: usize| {
            record.values.iter().find(|(position, value)| *position == at && !value.is_blank())
        };
        let vendor = Role::Vendor.positions(&object.set).find_map(sent);
        let invoice = object.find(Role::VendorInvoiceNumber).and_then(sent);
        let whole_key: Option<Vec<_>> = object.set.key.iter().map(|at| sent(*at)).collect();
        let marker = self.marker(row);
        let is_marker = |(_, value): &&(usize, Value)| value.as_text() == Some(&marker);
        let spare = tool.spare_marker().and_then(sent).filter(is_marker);
        let candidates = [
            spare.or(tool.marker.and_then(sent)).map(|marker| vec![marker]),
            whole_key.filter(|key| !key.is_empty()),
            object.number_field().and_then(sent).map(|number| vec![number]),
            invoice.zip(vendor).map(|(invoice, vendor)| vec![invoice, vendor]),
        ];
        for candidate in candidates.into_iter().flatten() {
            let is_ours = is_marker(&candidate[0]);
            let filter =
                Filter::all(candidate.iter().map(|(at, value)| equals_code(*at, value.clone())));
            let scan = Scan::whole(self.gate.user, object, filter, parent);
            if is_ours || self.facts.records(scan)?.is_empty() {
                return Ok(named(object.fields(), candidate));
            }
        }
        Ok(Values::new())
    }
}

/// The versions of a record and its lines, which an approval rests on.
fn etags(tool: &BoundTool, record: Option<&Record>, lines: &[Record]) -> Vec<String> {
    let mut versions = Vec::from_iter(record.map(|record| version(&tool.object, record)));
    if let Some(Lines { object, .. }) = &tool.lines {
        versions.extend(lines.iter().map(|line| version(object, line)));
    }
    versions.sort();
    versions
}

/// Changes whenever the record does. Where BC gives no ETag, the values themselves serve.
fn version(object: &Object, record: &Record) -> String {
    let state = match &record.etag {
        Some(etag) => etag.to_string(),
        None => record.values.iter().map(|value| format!("{value}\t")).collect(),
    };
    format!("{} {state}", object.key_text(&record.values))
}

fn named<'a>(fields: &[Field], values: impl IntoIterator<Item = &'a (usize, Value)>) -> Values {
    values.into_iter().map(|(at, value)| (fields[*at].name.clone(), value.to_string())).collect()
}

fn draft(
    tool: &BoundTool,
    fields: &[Field],
    values: &[(usize, Value)],
    children: Vec<Draft>,
) -> Draft {
    Draft {
        tool: tool.name.clone(),
        object: tool.object_name.clone(),
        values: named(fields, values),
        children,
    }
}

fn tree(record: &NewRecord) -> Draft {
    let children = record.children.iter().flat_map(|(_, records)| records).map(tree);
    draft(&record.tool, record.tool.object.fields(), &record.values, children.collect())
}

/// Spells a draft so that `500` and `500.00`, or another case, are the same effect.
fn describe(draft: &Draft, counts: &dyn Fn(&str) -> bool, out: &mut String) {
    out.push('(');
    for (name, text) in draft.values.iter().filter(|(name, _)| counts(name)) {
        let amount = countersign_table::parse_decimal(text).filter(|_| text.contains('.'));
        let text =
            amount.map_or_else(|| text.to_lowercase(), |amount| amount.normalize().to_string());
        out.extend([name, "=", &text, "\t"]);
    }
    draft.children.iter().for_each(|child| describe(child, &|_| true, out));
    out.push(')');
}
