//! The step that asks the model.

use std::sync::Arc;

use countersign_config::Budget;
use countersign_journal::{
    CallId, CallResult, CallStatus, EndCause, Event, Message, Prefix, Refusal, Run, Turn, Usage,
};
use countersign_models::{ModelError, Request, Settings, ToolChoice};
use countersign_table::Worded;
use jiff::tz::Offset;

use super::{Driver, pictures};
use crate::{Result, prompt};

/// Why the model gave no turn.
pub(super) enum NoTurn {
    Halted,
    NoModel,
    /// The request does not fit its context.
    Overflow(String),
    Picture(String),
    Failed {
        cause: String,
        usage: Usage,
    },
}

/// The runs whose messages the model is sent: those from the latest summary on.
pub(super) fn current<'a>(history: &'a [Run], run: &'a Run) -> Vec<&'a Run> {
    let mut runs: Vec<&Run> = history.iter().chain([run]).collect();
    runs.drain(..runs.iter().rposition(|run| run.summary.is_some()).unwrap_or(0));
    runs
}

impl Driver {
    pub(super) async fn ask_model(&mut self) -> Result<()> {
        // Nothing reaches the model that the journal does not hold.
        self.commit().await?;
        if let Some((cause, reason)) = self.limit_reached().await? {
            return self.end(cause, &reason).await;
        }
        if self.has_outgrown_its_context() && self.summarise().await? {
            return Ok(());
        }
        let prefix = self.prefix().await?;
        let runs = current(&self.history, &self.run);
        let showings = pictures::showings(&runs);
        let pictures = self.pictures(&showings).await?;
        let history = pictures::history(&runs, &showings, &pictures);
        let live = &self.activity.live;
        live.send_modify(|live| (live.text, live.turn) = (String::new(), self.run.sequence + 1));
        let mut listener = self.on_text.take();
        let mut on_text = |text: &str| {
            live.send_modify(|live| live.text.push_str(text));
            listener.iter_mut().for_each(|listener| listener(text));
        };
        let reply = self.reply(&prefix, &history, self.settings(), &mut on_text).await;
        self.on_text = listener;
        match reply {
            Ok(turn) => self.take_turn(turn),
            Err(NoTurn::Overflow(_)) if self.summarise().await? => Ok(()),
            Err(failure) => match self.refusal(&failure) {
                Some(refusal) => self.record(Event::Refused(refusal)),
                None => self.give_up(failure).await,
            },
        }
    }

    /// A picture that a provider will not take would otherwise fail every later message too.
    fn refusal(&self, failure: &NoTurn) -> Option<Refusal> {
        let (NoTurn::Picture(cause) | NoTurn::Overflow(cause)) = failure else { return None };
        pictures::refusal(&pictures::showings(&current(&self.history, &self.run)), cause)
    }

    /// The calls past the agent's cap are answered in the turn's own commit, so that not even a
    /// driver that takes the run over can perform them.
    fn take_turn(&mut self, turn: Turn) -> Result<()> {
        let most = self.agent.settings.caps.calls;
        let excess: Vec<CallId> = turn.calls.iter().skip(most).map(|call| call.id).collect();
        self.record(Event::Turn(turn))?;
        let why = Worded::from(format!("Not run: one reply may make at most {most} calls."))
            .advising("Make it again if it is still needed, or do many at once.");
        excess.into_iter().try_for_each(|call| {
            let result = CallResult::explained(call, CallStatus::Cancelled, why.clone());
            self.record(Event::Result(result))
        })
    }

    pub(super) async fn give_up(&mut self, failure: NoTurn) -> Result<()> {
        match failure {
            NoTurn::Halted => Ok(()),
            NoTurn::NoModel => {
                let advice = "The agent has no model. Give it a `provider` and a `model`.";
                self.end(EndCause::NoModel, advice).await
            }
            NoTurn::Overflow(cause) => self.end(EndCause::ContextOverflow, &cause).await,
            NoTurn::Picture(cause) => self.end(EndCause::ProviderFailed, &cause).await,
            NoTurn::Failed { cause, usage } => {
                if usage != Usage::default() {
                    self.record(Event::Spent(usage))?;
                }
                self.end(EndCause::ProviderFailed, &cause).await
            }
        }
    }

    /// Tries the agent's models in turn, but never once some of a reply has been shown.
    pub(super) async fn reply(
        &self,
        prefix: &Prefix,
        history: &[Message<'_>],
        settings: Settings,
        on_text: &mut (dyn FnMut(&str) + Send),
    ) -> Result<Turn, NoTurn> {
        let preferred = self.run.start.assignment.model.as_deref();
        let mut causes = Vec::new();
        let (mut usage, mut is_picture_refused) = (Usage::default(), false);
        for (name, provider, model) in
            self.deployment.config().models_of(&self.agent.settings, preferred)
        {
            let client = match self.deployment.model(name, provider).await {
                Ok(client) => client,
                Err(cause) => {
                    causes.push(cause);
                    continue;
                }
            };
            let mut has_spoken = false;
            let mut on_text = |text: &str| {
                has_spoken = true;
                on_text(text);
            };
            let request = Request { model, prefix, history, settings: settings.clone() };
            let error = tokio::select! {
                reply = self.engine.metrics.model.time(client.reply(request, &mut on_text)) => match reply {
                    Ok(turn) => return Ok(turn),
                    Err(error) => error,
                },
                () = self.halted() => return Err(NoTurn::Halted),
            };
            causes.push(error.to_string());
            is_picture_refused |= matches!(error, ModelError::Picture { .. });
            match error {
                ModelError::ContextOverflow { .. } => {
                    return Err(NoTurn::Overflow(causes.join(" ")));
                }
                ModelError::Truncated { usage: spent, .. } => usage = spent,
                // Another provider is no way round a content filter.
                ModelError::Filtered { .. } => is_picture_refused = false,
                _ if !has_spoken => continue,
                _ => {}
            }
            break;
        }
        if causes.is_empty() {
            return Err(NoTurn::NoModel);
        }
        let cause = causes.join(" ");
        let is_for_pictures = is_picture_refused && usage == Usage::default();
        Err(if is_for_pictures { NoTurn::Picture(cause) } else { NoTurn::Failed { cause, usage } })
    }

    fn settings(&self) -> Settings {
        let agent = &self.agent.settings;
        // A choice that was forced on every turn would never let the model answer.
        let tool_choice = match agent.tool_choice.as_deref() {
            Some("none") => ToolChoice::None,
            _ if !self.run.rounds.is_empty() => ToolChoice::Auto,
            None | Some("auto") => ToolChoice::Auto,
            Some("required") => ToolChoice::Required,
            Some(verb) => ToolChoice::Named(verb.to_owned()),
        };
        Settings {
            temperature: agent.temperature,
            tool_choice,
            max_output_tokens: agent.max_output_tokens,
        }
    }

    /// Why the model must not be asked again, if it must not.
    async fn limit_reached(&self) -> Result<Option<(EndCause, String)>> {
        let agent = &self.agent.settings;
        let usage = self.run.usage;
        if let Err(stop) = self.agent.gate(self.acting_user()).check_user() {
            return Ok(Some((EndCause::NotAllowed, stop.to_string())));
        }
        let cap = match &agent.caps {
            caps if self.run.rounds_unattended() >= caps.rounds => {
                Some(format!("{} rounds", caps.rounds))
            }
            caps if usage.tokens() >= caps.tokens => Some(format!("{} tokens", caps.tokens)),
            caps => {
                caps.cost.filter(|cost| usage.cost >= *cost).map(|cost| format!("{cost} in cost"))
            }
        };
        match cap {
            Some(cap) => Ok(Some((EndCause::CapReached, self.at_cap(&cap)))),
            None => Ok(self.budget_spent().await?.map(|reason| (EndCause::BudgetSpent, reason))),
        }
    }

    async fn budget_spent(&self) -> Result<Option<String>> {
        let user = &self.run.context.user;
        let agent = &self.run.context.agent;
        let of_user = self
            .deployment
            .config()
            .users
            .get(user)
            .map(|user| user.budget.clone())
            .unwrap_or_default();
        if of_user == Budget::default() && self.agent.settings.budget == Budget::default() {
            return Ok(None);
        }
        let month = Offset::UTC.to_datetime(self.engine.store.now()).date().first_of_month();
        let mut by_user = Usage::default();
        let mut by_agent = Usage::default();
        for spending in self.engine.store.spending(month).await? {
            by_user += if spending.user == *user { spending.usage } else { Usage::default() };
            by_agent += if spending.agent == *agent { spending.usage } else { Usage::default() };
        }
        let is_spent = |(_, budget, usage): &(_, &Budget, Usage)| {
            budget.tokens.is_some_and(|most| usage.tokens() >= most)
                || budget.cost.is_some_and(|most| usage.cost >= most)
        };
        let spent = [(user, &of_user, by_user), (agent, &self.agent.settings.budget, by_agent)]
            .into_iter()
            .find(is_spent);
        Ok(spent.map(|(name, ..)| {
            format!(
                "This month's budget of {name} is spent. An administrator can raise its `budget`."
            )
        }))
    }

    pub(super) async fn prefix(&mut self) -> Result<Arc<Prefix>> {
        if let Some(prefix) = &self.prefix {
            return Ok(prefix.clone());
        }
        let digest = self.run.start.prefix.as_deref().unwrap_or_default();
        let stored = prompt::stored(&self.engine.store, digest).await?;
        Ok(self.prefix.insert(stored).clone())
    }
}
