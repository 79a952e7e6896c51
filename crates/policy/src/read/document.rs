//! Permits for what BC renders or stores whole, and no rule can redact: documents and reports.

use std::sync::Arc;

use countersign_config::{ReportFormat, Rights};
use countersign_journal::{Key, Layer, Use};
use countersign_odata::Filter;
use countersign_table::Worded;

use crate::locate::Located;
use crate::{
    Access, Address, BoundTool, CatalogueEntry, Document, DocumentPermit, Facts, Gate, Part,
    Report, ReportPermit, Stop,
};

impl Gate<'_> {
    pub fn document(
        &self,
        name: &str,
        key: &Key,
        attachment: Option<&str>,
        facts: &Facts,
    ) -> Result<(DocumentPermit, Vec<Use>), Stop> {
        let tool = self.readable(name)?;
        let part = part(tool, attachment)?;
        let mut uses = tool.read_uses();
        if let Part::Attachment(_) = part {
            let right = tool.right_on("attachments", Rights::READ);
            self.check_right(right)?;
            uses.push(right.used());
        }
        if self.conceals(tool) && !tool.settings.allow_documents {
            let reason = Worded::naming(|said| {
                format!("The documents of {} could show what the tool hides.", said(name))
            });
            return Err(Stop::denied(Layer::FieldRule, reason));
        }
        let Located { record, parent } = self.locate(tool, key, None, facts)?;
        let user = self.user.to_owned();
        let object = tool.object.clone();
        Ok((DocumentPermit(Document { user, object, parent, record, part }), uses))
    }

    /// Whether the tool hides any of a record's fields, or a tool for its lines any of them.
    fn conceals(&self, tool: &BoundTool) -> bool {
        let hides = |it: &Arc<BoundTool>| it.form.hides_fields() || it.row_filter != Filter::ALWAYS;
        let lines = tool.lines.as_ref().and_then(|lines| self.catalogue.entry_on(&lines.object));
        tool.form.hides_fields()
            || self.catalogue.children(tool).any(hides)
            || lines.and_then(CatalogueEntry::fault).is_some()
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
}

fn part(tool: &BoundTool, attachment: Option<&str>) -> Result<Part, Stop> {
    let name = &tool.name;
    let set = &tool.object.set;
    match (attachment, set.streams.first()) {
        (Some(file), _) if tool.object.has_attachments() => Ok(Part::Attachment(file.to_owned())),
        (Some(_), _) => Err(Stop::Invalid(format!("{name} records have no attachments."))),
        (None, _) if set.navigation("pdfDocument").is_some() => Ok(Part::Pdf),
        (None, Some(stream)) => Ok(Part::Stream(stream.clone())),
        (None, None) if tool.object.has_attachments() => Err(Stop::Invalid(format!(
            "Business Central has no PDF of {name} records. Give `attachment`: a name that the \
             record lacks is answered with those that it has."
        ))),
        (None, None) => {
            Err(Stop::Invalid(format!("Business Central has no PDF of {name} records.")))
        }
    }
}
