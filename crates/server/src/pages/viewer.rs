//! A visitor to the workplace, with the agents that they may use.

use std::collections::HashMap;
use std::ops::Deref;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use countersign_runtime::{AgentView, Authority, Portal};
use maud::{Markup, html};

use super::kit;
use crate::problem::Problem;
use crate::session::Visitor;

pub(super) struct WorkVisitor {
    visitor: Visitor,
    pub agents: Vec<AgentView>,
    names: HashMap<String, String>,
}

impl FromRequestParts<Portal> for WorkVisitor {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, portal: &Portal) -> Result<Self, Response> {
        let visitor = Visitor::from_request_parts(parts, portal).await?;
        let agents = visitor.work.agents().await.map_err(|it| Problem::from(it).into_response())?;
        Ok(Self { agents, names: visitor.work.full_names().await, visitor })
    }
}

impl Deref for WorkVisitor {
    type Target = Visitor;

    fn deref(&self) -> &Visitor {
        &self.visitor
    }
}

impl WorkVisitor {
    pub fn agent(&self, id: &str) -> Option<&AgentView> {
        self.agents.iter().find(|agent| agent.id == id)
    }

    pub fn general(&self) -> Option<&AgentView> {
        self.agents.iter().find(|agent| agent.general)
    }

    pub fn agent_name(&self, id: &str) -> String {
        self.agent(id).map_or_else(|| kit::words(id), |agent| agent.name.clone())
    }

    /// Their full name, or else their user name.
    pub fn name_of<'a>(&'a self, user: &'a str) -> &'a str {
        self.names.get(user).map_or(user, String::as_str)
    }

    /// A link to where something is put right, or whom to ask. `remedy` starts with its verb.
    pub fn fix(&self, remedy: &str, href: &str) -> Markup {
        html! {
            @if self.principal.has(Authority::Administer) {
                a href=(href) { (kit::capitalise(remedy)) } "."
            } @else {
                "Ask an administrator to " (remedy) "."
            }
        }
    }
}
