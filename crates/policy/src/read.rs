//! Permits to read: lookups, documents, reports, and the search for a lost write.

use std::sync::Arc;

use countersign_config::{ReportFormat, Rights};
use countersign_journal::{Key, Layer, Operation, Plan, Use};
use countersign_odata::filter::Scope;
use countersign_odata::{Filter, Order};
use countersign_table::{Kind, unknown};

use crate::gate::rights;
use crate::locate::fields_filter;
use crate::{
    Access, Address, Document, DocumentPermit, Facts, Gate, Parent, Part, Report, ReportPermit,
    Scan, ScanPermit, Stop, Tool, Under,
};

const DEFAULT_SEARCH_RESULTS: usize = 50;
const DEFAULT_DOWNLOAD: usize = 10_000;

#[derive(Debug, Clone, Copy, Default)]
pub struct Lookup<'a> {
    pub tool: &'a str,
    pub filter: Option<&'a str>,
    pub select: &'a [String],
    pub order_by: Option<&'a str>,
    pub top: Option<usize>,
    pub parent: Option<&'a Key>,
    pub view: Option<&'a str>,
    /// The caller will rank rows by their text, so it needs all rows and all visible text.
    pub searching: bool,
}

#[derive(Debug)]
pub struct Reading {
    pub permit: ScanPermit,
    pub tool: Arc<Tool>,
    /// Those asked for, or else the usual ones.
    pub columns: Vec<usize>,
}

/// The most rows for the model, for the person's preview, and for a download.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RowLimits {
    pub results: usize,
    pub preview: usize,
    pub download: usize,
}

impl Gate<'_> {
    pub fn read(&self, lookup: &Lookup<'_>, facts: &Facts) -> Result<Reading, Stop> {
        let tool = self.readable(lookup.tool)?;
        let scope = tool.form.scope();
        let filter = lookup.filter.map(|text| Filter::parse(text, scope)).transpose()?;
        let view = lookup.view.map(|name| {
            let names = tool.views.keys().map(String::as_str);
            tool.views.get(name).cloned().ok_or_else(|| Stop::Invalid(unknown("view", name, names)))
        });
        let order = lookup.order_by.map(|text| Order::parse(text, scope)).transpose()?;
        let order = order.unwrap_or_default();
        let sorted = || order.0.iter().map(|(at, _)| *at);
        let mut columns = Vec::new();
        for name in lookup.select {
            let position = scope.position(name)?;
            columns.extend((!columns.contains(&position)).then_some(position));
        }
        if columns.is_empty() {
            columns = tool.usual_columns();
            columns.extend(filter.iter().flat_map(Filter::fields).chain(sorted()));
            columns.sort_unstable();
            columns.dedup();
        }
        let mut read = columns.clone();
        if lookup.searching {
            let texts = scope.iter().filter(|(_, it)| it.kind == Kind::Text).map(|(at, _)| at);
            read.extend(texts.chain(sorted()));
        }
        let most = self.row_limits(Some(tool)).results.min(lookup.top.unwrap_or(usize::MAX));
        let filter = Filter::all(filter.into_iter().chain(view.transpose()?));
        let parent = self.named_parent(tool, lookup.parent, facts)?;
        let scan = self.bounded(tool, filter, parent, facts)?;
        let scan =
            Scan { columns: read, order, limit: (!lookup.searching).then_some(most), ..scan };
        Ok(Reading { permit: ScanPermit(scan), tool: tool.clone(), columns })
    }

    /// Every row that `filter` selects, for a total that no row limit may cut.
    pub fn read_all(
        &self,
        name: &str,
        columns: &[usize],
        filter: &Filter,
        facts: &Facts,
    ) -> Result<ScanPermit, Stop> {
        let tool = self.readable(name)?;
        let mut named = columns.iter().copied().chain(filter.fields());
        if named.any(|at| tool.form.visible.get(at) != Some(&true)) {
            return Err(Stop::denied(Layer::FieldRule, format!("{name} has no such field.")));
        }
        let parent = self.named_parent(tool, None, facts)?;
        let scan = self.bounded(tool, filter.clone(), parent, facts)?;
        Ok(ScanPermit(Scan { columns: columns.to_vec(), ..scan }))
    }

    /// Tries whether a tool can be read. It takes no right, since no field leaves the ERP layer.
    pub fn probe(&self, tool: &Tool, facts: &Facts) -> Result<ScanPermit, Stop> {
        let scan =
            self.bounded(tool, Filter::ALWAYS, self.named_parent(tool, None, facts)?, facts)?;
        Ok(ScanPermit(Scan { columns: Vec::new(), limit: Some(1), ..scan }))
    }

    /// The agent's own limits where no tool is concerned.
    pub fn row_limits(&self, tool: Option<&Tool>) -> RowLimits {
        let set = |limit: &usize| *limit > 0;
        let agent = self.policy.config.agents.get(&self.catalogue.agent);
        let tool = tool.map(|tool| &tool.settings);
        let higher = |of_agent: Option<usize>, default, of_tool: Option<usize>| {
            of_agent.filter(set).unwrap_or(default).max(of_tool.unwrap_or(0))
        };
        let previews = [tool.map(|it| it.max_preview), agent.map(|it| it.max_preview)];
        let results = higher(
            agent.map(|it| it.max_search_results),
            DEFAULT_SEARCH_RESULTS,
            tool.map(|it| it.max_search_results),
        );
        RowLimits {
            results,
            preview: previews.into_iter().flatten().find(set).unwrap_or(results),
            download: higher(
                agent.map(|it| it.max_download),
                DEFAULT_DOWNLOAD,
                tool.map(|it| it.max_download),
            ),
        }
    }

    /// A tool that has rows, and that the user may read.
    pub fn readable(&self, name: &str) -> Result<&Arc<Tool>, Stop> {
        let (tool, _) = self.admit(name, Access::Read)?;
        if matches!(tool.object.address, Address::Report { .. }) {
            return Err(Stop::Invalid(format!("{name} is a report: use run_report.")));
        }
        Ok(tool)
    }

    /// A scan within the tool's row filter and its headers'.
    fn bounded(
        &self,
        tool: &Tool,
        filter: Filter,
        parent: Option<Parent>,
        facts: &Facts,
    ) -> Result<Scan, Stop> {
        let filter = Filter::all([tool.row_filter.clone(), filter]);
        let mut scan = Scan::whole(self.user, &tool.object, filter, parent.as_ref());
        let through = tool.parent.as_ref().filter(|it| it.required || it.tool.is_bounded());
        if let (Some(parentage), None) = (through, &parent) {
            let (header, link) = (&parentage.tool, parentage.link.clone());
            // A condition on a link field is one on the header too, and spares reading them all.
            let on_header = scan.filter.conjuncts().iter().filter_map(|condition| {
                condition
                    .renumbered(&|child| link.fields.iter().find(|it| it.1 == child).map(|it| it.0))
            });
            let pinned = self.named_parent(header, None, facts)?;
            let mut parents = self.bounded(header, Filter::all(on_header), pinned, facts)?;
            let linked = link.fields.iter().map(|(from, _)| *from);
            parents.columns = header.object.set.key.iter().copied().chain(linked).collect();
            scan.under = Some(Under::Each { parents: Box::new(parents), link });
        }
        Ok(scan)
    }

    pub fn document(
        &self,
        name: &str,
        key: &Key,
        attachment: Option<&str>,
        facts: &Facts,
    ) -> Result<(DocumentPermit, Vec<Use>), Stop> {
        let tool = self.readable(name)?;
        let mut uses = tool.read_uses();
        let set = &tool.object.set;
        let part = match (attachment, set.streams.first()) {
            (Some(name), _) if set.navigation("attachments").is_some() => {
                let right = tool.right_on("attachments", Rights::READ);
                self.check_right(right)?;
                uses.push(right.used());
                Part::Attachment(name.to_owned())
            }
            (Some(_), _) => {
                return Err(Stop::Invalid(format!("{name} records have no attachments.")));
            }
            (None, _) if set.navigation("pdfDocument").is_some() => Part::Pdf,
            (None, Some(stream)) => Part::Stream(stream.clone()),
            (None, None) => {
                return Err(Stop::Invalid(format!(
                    "Business Central has no PDF of {name} records."
                )));
            }
        };
        let conceals = |it: &Arc<Tool>| it.form.hides_fields() || it.row_filter != Filter::ALWAYS;
        let conceals = tool.form.hides_fields() || self.catalogue.children(tool).any(conceals);
        if conceals && !tool.settings.allow_documents {
            let reason = format!("The documents of {name} could show what the tool hides.");
            return Err(Stop::denied(Layer::FieldRule, reason));
        }
        let found = self.locate(tool, key, None, facts)?;
        let (user, object) = (self.user.to_owned(), tool.object.clone());
        let document = Document { user, object, parent: found.parent, record: found.record, part };
        Ok((DocumentPermit(document), uses))
    }

    /// `parameters` replaces the saved request page, which holds only defaults.
    pub fn report(
        &self,
        name: &str,
        format: Option<ReportFormat>,
        parameters: Option<String>,
    ) -> Result<(ReportPermit, Vec<Use>), Stop> {
        let (tool, _) = self.admit(name, Access::Read)?;
        if !matches!(tool.object.address, Address::Report { .. }) {
            return Err(Stop::Invalid(format!("{name} is no report: use lookup_data.")));
        }
        let report = Report {
            user: self.user.to_owned(),
            object: tool.object.clone(),
            format: format.unwrap_or(tool.settings.report_format),
            parameters: parameters.or_else(|| tool.settings.report_parameters.clone()),
        };
        Ok((ReportPermit(report), tool.read_uses()))
    }

    /// Where to look for the effect of a write whose reply was lost. It takes no right, since the
    /// truth must be found even if rights have been withdrawn meanwhile.
    ///
    /// For a create that has no witness, the rows are only likely matches, for a person to judge.
    pub fn trace(&self, plan: &Plan, facts: &Facts) -> Result<(Arc<Tool>, ScanPermit), Stop> {
        let tool = self.catalogue.entry(&plan.draft.tool).map(|entry| entry.tool()).transpose()?;
        let same = |tool: &&Arc<Tool>| {
            let object = &tool.object;
            (&object.connection, &object.company.name, &tool.object_name)
                == (&plan.connection, &plan.company, &plan.draft.object)
        };
        let tool = tool.filter(same).filter(|tool| !tool.object.fields().is_empty());
        let tool =
            tool.ok_or_else(|| Stop::Unavailable("There are no records to look in.".to_owned()))?;
        let parent = match &tool.parent {
            Some(parentage) if !plan.parent.is_empty() => {
                let object = parentage.tool.object.clone();
                let filter = fields_filter(&plan.parent, Scope::all(object.fields()))?;
                let record = facts.records(Scan::whole(self.user, &object, filter, None))?.first();
                let record =
                    record.ok_or_else(|| Stop::Absent("Its parent is gone.".to_owned()))?;
                Some(Parent { record: record.clone(), link: parentage.link.clone(), object })
            }
            _ => None,
        };
        let values = match &plan.operation {
            Operation::Create if plan.witness.is_empty() => &plan.draft.values,
            Operation::Create => &plan.witness,
            _ => &plan.key,
        };
        let filter = fields_filter(values, Scope::all(tool.object.fields()))?;
        Ok((
            tool.clone(),
            ScanPermit(Scan::whole(self.user, &tool.object, filter, parent.as_ref())),
        ))
    }
}

impl Tool {
    /// The rights that reading it takes, for the audit trail.
    pub fn read_uses(&self) -> Vec<Use> {
        rights(self, Access::Read).map(|right| right.used()).collect()
    }
}
