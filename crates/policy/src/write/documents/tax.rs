//! A tax code that BC would refuse, as it does a VAT identifier that was copied from another line.

use countersign_books::Role;
use countersign_books::documents::{TAX_GROUPS, VAT};
use countersign_table::{Value, unknown};

use super::{Finding, sent};
use crate::locate::as_code;
use crate::write::Case;
use crate::write::examine::Examined;
use crate::{BoundTool, Request, Stop};

const NOT_CHECKED: &str = "The tax codes were not checked, since the tax groups could not be read.";
const UNDER_VAT: &str =
    " A line shows a VAT identifier, but takes the code of a VAT product posting group.";

impl Case<'_> {
    pub(super) fn check_tax_codes(&self, row: &Examined<'_>) -> Result<Vec<Finding>, Stop> {
        let codes = codes_sent(row);
        if codes.is_empty() {
            return Ok(Vec::new());
        }
        let Some((object, groups)) = self.setup(&row.tool.object, TAX_GROUPS)? else {
            return Ok(vec![Finding::Note(NOT_CHECKED.to_owned())]);
        };
        let Some(by) = object.find(Role::Number) else { return Ok(Vec::new()) };
        let is_known = |code: &Value| groups.iter().any(|group| group.values[by] == as_code(code));
        let Some((tool, code)) = codes.into_iter().find(|(_, code)| !is_known(code)) else {
            return Ok(Vec::new());
        };
        if tool.object.api_field(Role::TaxCode).is_some_and(|at| !tool.form.visible[at]) {
            let cause = format!(
                "A default of {} is no tax group. An administrator must correct it.",
                tool.name
            );
            return Err(Stop::Unavailable(cause));
        }
        let shown =
            groups.iter().filter(|it| self.gate.catalogue.shows(&object, &it.values, Some(by)));
        let known = shown.filter_map(|group| group.values[by].as_text());
        let mut told = unknown(Role::TaxCode.api_name(), &code.to_string(), known);
        if object.api_value(&groups[0].values, Role::TaxType).as_text() == Some(VAT) {
            told.push_str(UNDER_VAT);
        }
        Err(Stop::invalid_value(Role::TaxCode.api_name().to_owned(), told.clone(), told))
    }
}

fn codes_sent<'a>(row: &'a Examined<'_>) -> Vec<(&'a BoundTool, &'a Value)> {
    let object = &row.tool.object;
    let mut codes = match &row.request {
        Request::Modify { values, .. } if object.is_document_line() => {
            Vec::from_iter(sent(object, values, Role::TaxCode).map(|code| (&**row.tool, code)))
        }
        _ => row
            .new_lines()
            .map(|(tool, line)| (tool, tool.object.api_value(line, Role::TaxCode)))
            .collect(),
    };
    codes.retain(|(_, code)| !as_code(code).is_blank());
    codes
}
