//! The agent and the user through whose eyes a page looks at the configuration.

use countersign_config::Config;
use maud::{Markup, html};
use serde::Deserialize;

use super::place::Place;
use crate::pages::kit::{self, Field, Look};

/// An empty name is none.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Whose {
    pub agent: String,
    pub user: String,
}

impl Whose {
    pub fn or(self, agent: Option<&String>, user: &str) -> Self {
        let or = |own: String, other: &str| if own.is_empty() { other.to_owned() } else { own };
        Self { agent: or(self.agent, agent.map_or("", String::as_str)), user: or(self.user, user) }
    }

    pub fn picker(&self, agents: &[&String], config: &Config, place: Option<&Place>) -> Markup {
        let agents = agents.iter().map(|it| (it, it));
        let users = config.users.keys().map(|it| (it, it));
        html! {
            form.toolbar {
                @if let Some(place) = place {
                    input type="hidden" name="name" value=(place.name);
                    @if let Some(tool) = &place.tool { input type="hidden" name="tool" value=(tool); }
                }
                (Field::select("agent", "Agent", agents).value(&self.agent))
                (Field::select("user", "User", users).value(&self.user))
                (kit::submit("Show", Look::Plain))
            }
        }
    }
}
