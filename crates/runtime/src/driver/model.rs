//! The step that asks the model.

use std::sync::Arc;

use countersign_journal::{Event, Message, Prefix, RunStatus};
use countersign_models::{Request, Settings};

use super::Driver;
use crate::{Error, Result};

impl Driver {
    pub(super) async fn ask_model(&mut self) -> Result<()> {
        let (caps, usage) = (self.setup.agent.caps.clone(), self.run.usage);
        if self.run.rounds.len() >= caps.rounds {
            return self.end_at_cap("rounds", caps.rounds).await;
        }
        if usage.tokens() >= caps.tokens {
            return self.end_at_cap("tokens", caps.tokens).await;
        }
        if let Some(cost) = caps.cost.filter(|cost| usage.cost >= *cost) {
            return self.end_at_cap("in cost", cost).await;
        }
        let config = self.deployment.config();
        let model = match (
            self.setup.gate(self.acting_user()).check_user(),
            config.provider_of(&self.setup.agent),
        ) {
            (Err(stop), _) => Err(stop.to_string()),
            (_, None) => Err("The agent has no provider. Name one in its `provider`.".to_owned()),
            (_, Some((name, provider))) => {
                self.deployment.model(name, provider, &self.runtime.0.options)
            }
        };
        let model = match model {
            Ok(model) => model,
            Err(error) => return self.end(RunStatus::Failed, &error).await,
        };
        let prefix = self.prefix().await?;
        // Nothing reaches the model that the journal does not hold.
        self.commit().await?;

        let halted = self.halted();
        let (live, turn, listener) =
            (&self.activity.live, self.run.sequence + 1, &mut self.on_text);
        live.send_modify(|live| (live.text, live.turn) = (String::new(), turn));
        let mut on_text = |text: &str| {
            live.send_modify(|live| live.text.push_str(text));
            listener.iter_mut().for_each(|listener| listener(text));
        };
        let history: Vec<Message> =
            self.history.iter().chain([&self.run]).flat_map(|run| run.messages()).collect();
        let request = Request {
            model: &self.setup.agent.model,
            prefix: &prefix,
            history: &history,
            settings: Settings::default(),
        };
        let reply = tokio::select! {
            reply = model.reply(request, &mut on_text) => reply,
            () = halted => return Ok(()),
        };
        match reply {
            Ok(turn) => self.record(Event::Turn(turn)),
            Err(error) => self.end(RunStatus::Failed, &error.to_string()).await,
        }
    }

    async fn prefix(&mut self) -> Result<Arc<Prefix>> {
        if let Some(prefix) = &self.prefix {
            return Ok(prefix.clone());
        }
        let digest = self.run.start.prefix.as_deref().unwrap_or_default();
        let stored = self.runtime.store().prefix(digest).await?;
        let stored = stored
            .ok_or_else(|| Error::Internal("The conversation's prompt is gone.".to_owned()))?;
        Ok(self.prefix.insert(Arc::new(stored)).clone())
    }
}
