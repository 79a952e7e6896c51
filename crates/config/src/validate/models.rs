//! Which models an agent runs on, how they are asked, and what they may cost.

use rust_decimal::Decimal;

use super::people::EVERYONE;
use super::{Place, verbs};
use crate::references::inherits;
use crate::{Agent, Budget, Code, Config, ProviderKind};

pub(super) fn check(config: &Config, root: &mut Place<'_>) {
    root.each("models", &config.models, |_, alias, place| {
        if let Some(provider) = &alias.provider {
            place.at("provider").refers("provider", provider, &config.providers);
        }
        if alias.model.trim().is_empty() {
            place.error(Code::Missing, "An alias needs a `model`: the provider's name for it.");
        }
    });
    for (name, user) in config.users.iter().filter(|(_, user)| user.budget != Budget::default()) {
        let lists = |agent: &&Agent| {
            agent.users.iter().any(|it| it == EVERYONE) || config.lists(&agent.users, name)
        };
        let agents = config.agents.values().filter(lists).collect::<Vec<_>>();
        budget(config, &user.budget, &agents, &mut root.at("users").at(name).at("budget"));
    }
}

pub(super) fn agent(config: &Config, agent: &Agent, place: &mut Place<'_>) {
    provider(config, agent, place);
    label(config, &agent.model, &mut place.at("model"));
    for (position, fallback) in agent.fallback_models.iter().enumerate() {
        label(config, fallback, &mut place.at("fallback_models").at(position));
    }
    if agent.temperature.is_some_and(|it| !(Decimal::ZERO..=Decimal::TWO).contains(&it)) {
        place.at("temperature").error(Code::InvalidValue, "`temperature` must be from 0 to 2.");
    }
    place.above_zero("max_output_tokens", agent.max_output_tokens.unwrap_or(1));
    place.above_zero("context_tokens", agent.context_tokens.unwrap_or(1));
    verbs::tool_choice(agent, place);
    cost(config, agent.caps.cost, &[agent], &mut place.at("caps"));
    budget(config, &agent.budget, &[agent], &mut place.at("budget"));
}

pub(super) fn label(config: &Config, label: &str, place: &mut Place<'_>) {
    if !inherits(label) && config.model(label).is_none() {
        let message = format!(
            "`{label}` is an editor's label for a model, and is skipped. Give it an alias under \
             `models`."
        );
        place.warn(Code::UnknownName, message);
    }
}

fn provider(config: &Config, agent: &Agent, place: &mut Place<'_>) {
    let is_open = config.wanted_models(agent).iter().any(|(provider, _)| provider.is_none());
    match (&agent.provider, config.providers.len()) {
        (Some(name), _) => place.at("provider").refers("provider", name, &config.providers),
        (None, 0) => place.warn(
            Code::Missing,
            "There is no provider, so this agent takes only direct tool calls.",
        ),
        (None, 2..) if is_open => {
            place.error(Code::Missing, "There are several providers. Name one with `provider`.")
        }
        (None, _) => {}
    }
    let models = config.models_of(agent, None);
    if inherits(&agent.model)
        && matches!(models[..], [(_, it, "")] if it.kind != ProviderKind::Scripted)
    {
        place.at("model").warn(
            Code::Missing,
            "This agent names no `model`, which most providers require, and `models` has no \
             alias `default`.",
        );
    }
}

fn budget(config: &Config, budget: &Budget, agents: &[&Agent], place: &mut Place<'_>) {
    place.above_zero("tokens", budget.tokens.unwrap_or(1));
    cost(config, budget.cost, agents, place);
}

/// A model with no price would run for nothing, whether as a fallback or for a prompt.
fn cost(config: &Config, limit: Option<Decimal>, agents: &[&Agent], place: &mut Place<'_>) {
    let Some(limit) = limit else { return };
    let mut place = place.at("cost");
    if limit <= Decimal::ZERO {
        place.error(Code::InvalidValue, "`cost` must be above 0. Leave it out for no limit.");
    }
    let preferences =
        [None].into_iter().chain(config.prompts.values().map(|it| it.model.as_deref()));
    let mut models = preferences
        .flat_map(|preferred| agents.iter().flat_map(move |it| config.models_of(it, preferred)));
    if let Some((name, _, model)) = models.find(|(_, provider, model)| {
        provider.kind != ProviderKind::Scripted && !provider.prices.contains_key(*model)
    }) {
        let message = format!(
            "A limit on cost needs the price of `{model}` in the `prices` of the provider `{name}`."
        );
        place.error(Code::Missing, message);
    }
}
