//! Show Schema: a tool's fields and actions as Business Central declares them.

use countersign_config::ToolType;
use countersign_runtime::Code;
use maud::html;

use super::Inspector;
use super::place::{Place, absent};
use super::shape::title;
use crate::pages::Shown;
use crate::pages::kit::{self, Tone};
use crate::problem::Problem;

pub(super) async fn show(Inspector(visitor, setup): Inspector, place: Place) -> Shown {
    let (_, config) = setup.configuration(None).await?;
    let tool =
        config.tool_configurations.get(&place.name).and_then(|it| it.tools.get(place.entry()));
    let tool = tool.ok_or_else(|| absent(&format!("tool `{}`", place.entry())))?;
    let page = place.page_under(&visitor, "Schema");
    if tool.kind == ToolType::Report {
        let report = tool
            .report()
            .map_err(|error| Problem::coded(Code::InvalidConfiguration, error.to_string()))?;
        let rows = report.fields.iter().map(|(name, it)| {
            let default = report.default_of(name).unwrap_or_default();
            [name, &format!("{:?}", it.kind), default, &it.description].map(|it| html! { (it) })
        });
        let none =
            kit::empty("No fields", "This report has no options or filters saved.", html! {});
        return Ok(page.body(html! {
            (kit::section("Fields", kit::list(["Name", "Type", "Default", "Description"], rows, none)))
            @if let Some(xml) = &tool.report_parameters { (kit::section("Saved Request Page", html! { pre { (xml) } })) }
        }));
    }
    let schema = setup.schema(Some(&place.name), place.entry()).await?;
    let rows = schema.fields.iter().map(|it| {
        let rule = tool.field_rules.get(&it.name).cloned().unwrap_or_default();
        let marks = [(it.key, "Key"), (rule.hidden, "Hidden"), (rule.mandatory, "Mandatory")];
        [
            html! { (it.name) @for (_, mark) in marks.iter().filter(|it| it.0) { " " (kit::badge(Tone::Info, mark)) } },
            html! { (it.caption.clone().filter(|caption| *caption != it.name).unwrap_or(kit::words(&it.name))) },
            html! { (title(it.kind.name())) },
            html! { @if let Some(length) = it.max_length { (length) } },
            html! { span.muted { (it.choices.join(", ")) } },
        ]
    });
    let none = kit::empty("No fields", "This object has only actions.", html! {});
    let fields = kit::list(["Field", "Caption", "Type", "#Length", "Values"], rows, none);
    let lead =
        format!("{} in {}, as Business Central declares it now.", schema.object, schema.company);
    Ok(page.lead(lead).body(html! {
        @if !schema.actions.is_empty() { (kit::section("Actions", html! { p { (schema.actions.join(", ")) } })) }
        (kit::section("Fields", fields))
    }))
}
