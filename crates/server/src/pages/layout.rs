//! The frame around every page.

use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use countersign_runtime::Authority;
use maud::{DOCTYPE, Markup, html};

use super::assets;
use super::kit::Icon;
use crate::session::Visitor;

/// The entry of the navigation under which a page belongs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Area {
    Home,
    Approvals,
    Workloads,
    Work,
    Setup,
    Audit,
    Account,
}

/// Each entry, with the authority that a visitor needs to be shown it.
const NAVIGATION: [(Area, &str, &str, Icon, Authority); 6] = [
    (Area::Home, "Home", "/", Icon::Home, Authority::View),
    (Area::Approvals, "Approvals", "/approvals", Icon::Approval, Authority::View),
    (Area::Workloads, "Workloads", "/workloads", Icon::Tray, Authority::View),
    (Area::Work, "Agent Work", "/work", Icon::Pulse, Authority::View),
    (Area::Setup, "Setup", "/setup", Icon::Sliders, Authority::Administer),
    (Area::Audit, "Audit", "/audit", Icon::Shield, Authority::Audit),
];

#[derive(Default)]
pub(crate) struct Page {
    /// The navigation, and the token that scripts send.
    signed_in: Option<(Markup, String)>,
    title: String,
    status: StatusCode,
    crumbs: Vec<(String, String)>,
    assets: Vec<&'static str>,
    lead: Option<String>,
    badge: Markup,
    actions: Markup,
    tabs: Markup,
    body: Markup,
}

impl Page {
    pub fn new(visitor: &Visitor, area: Area, title: impl Into<String>) -> Self {
        let signed_in = Some((navigation(visitor, area), visitor.csrf.clone()));
        Self { signed_in, ..Self::bare(title) }
    }

    /// One narrow panel, with no navigation.
    pub fn bare(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    pub fn status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    /// Adds a step of the way back, the outermost first.
    pub fn crumb(mut self, label: impl Into<String>, href: impl Into<String>) -> Self {
        self.crumbs.push((label.into(), href.into()));
        self
    }

    /// Adds a stylesheet or a module.
    pub fn asset(mut self, name: &'static str) -> Self {
        self.assets.push(name);
        self
    }

    /// Adds what a page needs to show runs and requests, keep up with them, and take files.
    pub fn workplace(self) -> Self {
        self.asset("workplace.css")
            .asset("approvals.css")
            .asset("live.js")
            .asset("edit.js")
            .asset("files.js")
    }

    /// A sentence under the title.
    pub fn lead(self, lead: impl Into<String>) -> Self {
        Self { lead: Some(lead.into()), ..self }
    }

    /// Stands beside the title.
    pub fn badge(self, badge: Markup) -> Self {
        Self { badge, ..self }
    }

    pub fn actions(self, actions: Markup) -> Self {
        Self { actions, ..self }
    }

    /// Links to sibling pages, as label and address, of which `current` is this one's address.
    pub fn tabs(self, tabs: &[(&str, &str)], current: &str) -> Self {
        let tabs = html! {
            nav.tabs aria-label="Sections" {
                @for (label, href) in tabs {
                    a href=(href) aria-current=[(*href == current).then_some("page")] { (label) }
                }
            }
        };
        Self { tabs, ..self }
    }

    pub fn body(self, body: Markup) -> Self {
        Self { body, ..self }
    }

    fn head(&self) -> Markup {
        html! {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            @if let Some((_, csrf)) = &self.signed_in { meta name="csrf" content=(csrf); }
            title { (self.title) " · Countersign" }
            link rel="icon" href=(assets::url("icon.svg"));
            @for name in ["app.css", "app.js"].iter().chain(&self.assets) {
                @if name.ends_with(".css") {
                    link rel="stylesheet" href=(assets::url(name));
                } @else {
                    script type="module" src=(assets::url(name)) {}
                }
            }
        }
    }

    fn heading(&self) -> Markup {
        html! {
            header.heading #heading {
                div {
                    @if !self.crumbs.is_empty() {
                        nav.crumbs aria-label="Breadcrumb" {
                            @for (label, href) in &self.crumbs { a href=(href) { (label) } }
                        }
                    }
                    div.row { h1 { (self.title) } (self.badge) }
                    @if let Some(lead) = &self.lead { p.muted { (lead) } }
                }
                div.buttons { (self.actions) }
            }
        }
    }
}

fn brand() -> Markup {
    html! { a.brand href="/" { img src=(assets::url("icon.svg")) alt=""; span { "Countersign" } } }
}

fn navigation(visitor: &Visitor, current: Area) -> Markup {
    let here = |area| (area == current).then_some("page");
    html! {
        a.skip href="#main" { "Skip to the content" }
        header.rail {
            (brand())
            nav aria-label="Main" {
                @for (area, label, href, icon, authority) in NAVIGATION {
                    @if visitor.principal.has(authority) {
                        a href=(href) aria-current=[here(area)] data-counted[area == Area::Approvals] { (icon) span { (label) } }
                    }
                }
            }
            a.account href="/account" aria-current=[here(Area::Account)] {
                (Icon::Person) span.unseen { "Account: " } span { (visitor.user) }
            }
        }
    }
}

impl IntoResponse for Page {
    fn into_response(self) -> Response {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head { (self.head()) }
                body.bare[self.signed_in.is_none()] {
                    @match &self.signed_in {
                        Some((navigation, _)) => (navigation),
                        None => header { (brand()) },
                    }
                    main #main { (self.heading()) (self.tabs) (self.body) }
                }
            }
        };
        (self.status, Html(page.into_string())).into_response()
    }
}
