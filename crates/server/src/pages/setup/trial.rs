//! Save and Test: trying a connection, a provider or the notices for real.

use countersign_runtime::{Error, Health, Setup};
use maud::{Markup, html};

use super::place::Place;
use crate::pages::kit::{self, Tone};

pub(super) async fn findings(
    setup: &Setup,
    place: &Place,
    model: Option<&str>,
) -> Result<Markup, Error> {
    let model = model.map(str::trim).filter(|it| !it.is_empty());
    let is_provider = place.is_in("providers");
    let findings = match place.section.key.as_str() {
        "providers" => setup.test_provider(&place.name, model).await?,
        "notifications" => setup.test_notifications().await?,
        _ => setup.test_connection(&place.name).await?,
    };
    let is_untried =
        is_provider && model.is_none() && findings.iter().all(|it| it.health == Health::Skipped);
    let hint = html! { @if is_untried { p.muted { "To try a model, enter its name beside Save and Test." } } };
    let rows = findings.iter().map(|it| {
        let result = match it.health {
            Health::Ok => kit::badge(Tone::Good, "Passed"),
            Health::Skipped => kit::badge(Tone::Neutral, "Skipped"),
            Health::Failed => kit::badge(Tone::Bad, "Failed"),
        };
        [html! { (kit::words(&it.check)) }, result, kit::prose(&it.detail)]
    });
    Ok(kit::section(
        "Test",
        html! { (hint) (kit::list(["Check", "Result", "Details"], rows, html! {})) },
    ))
}
