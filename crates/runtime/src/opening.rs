//! Opens a run, whoever asks for it: a person, an agent that delegates or hands off, a workload.

use std::sync::Arc;

use countersign_journal::{
    Call, Commission, Context, ConversationId, Event, File, Invocation, Run, RunId, Start, Turn,
};
use countersign_store::Idempotency;
use futures::future::BoxFuture;

use crate::deployment::Deployment;
use crate::driver::{Driver, Outbox};
use crate::family::unless_conflict;
use crate::{Result, Runtime, prompt};

pub(crate) enum Task {
    Message(String),
    /// With no model.
    Call(Call),
}

pub(crate) struct Opening {
    pub id: RunId,
    pub context: Context,
    pub task: Task,
    /// For a new conversation whose id is fixed beforehand.
    pub conversation: Option<ConversationId>,
    /// The conversation's earlier runs; none for a new one.
    pub history: Vec<Run>,
    pub files: Vec<File>,
    pub untrusted: bool,
    /// The runs of the sub-agents whose reports its message may carry.
    pub informants: Vec<RunId>,
    pub invocation: Invocation,
    pub commission: Commission,
    pub idempotency: Option<Idempotency>,
}

impl Opening {
    pub fn new(agent: &str, user: &str, task: Task) -> Self {
        let (agent, user) = (agent.to_owned(), user.to_owned());
        Self {
            id: RunId::fresh(),
            context: Context { agent, acting_user: user.clone(), user, ..Context::default() },
            invocation: if matches!(task, Task::Call(_)) {
                Invocation::ToolsOnly
            } else {
                Invocation::Automatic
            },
            task,
            conversation: None,
            history: Vec::new(),
            files: Vec::new(),
            untrusted: false,
            informants: Vec::new(),
            commission: Commission::default(),
            idempotency: None,
        }
    }

    /// For the agent to which `from` passes work: a fresh context, but the same people, the
    /// files so far, and whatever is untrusted about them.
    pub fn after(from: &Run, history: &[Run], agent: &str, message: String) -> Self {
        let mut opening = Self::new(agent, &from.context.user, Task::Message(message));
        opening.context.acting_user = from.acting_user().to_owned();
        opening.files =
            crate::uploads::by_name(history.iter().chain([from])).into_values().cloned().collect();
        opening.untrusted = from.is_untrusted();
        opening.informants = from.delegations().collect();
        opening.commission.workload = from.start.commission.workload.clone();
        opening
    }
}

impl Runtime {
    /// Stores the run's start, which conflicts if its id, its place in the conversation or its
    /// idempotency key is taken.
    pub(crate) fn open(
        &self,
        deployment: Arc<Deployment>,
        opening: Opening,
    ) -> BoxFuture<'_, Result<Driver>> {
        Box::pin(async move {
            let Opening {
                id,
                mut context,
                task,
                conversation,
                history,
                files,
                untrusted,
                mut informants,
                invocation,
                commission,
                idempotency,
            } = opening;
            context.configuration = deployment.version;
            let user = &context.acting_user;
            let setup = deployment.setup_under(&context.agent, &commission.above, user).await;
            let last = history.last().map(|run| &run.start);
            let mut start = Start {
                conversation: last
                    .map(|last| last.conversation)
                    .or(conversation)
                    .unwrap_or_else(ConversationId::fresh),
                ordinal: last.map_or(0, |last| last.ordinal + 1),
                untrusted: untrusted || history.last().is_some_and(Run::is_untrusted),
                prefix: last.and_then(|last| last.prefix.clone()),
                message: None,
                context: String::new(),
                invocation,
                commission,
                files,
            };
            let (mut prefix, mut turn) = (None, None);
            match task {
                Task::Call(call) => turn = Some(Turn { calls: vec![call], ..Turn::default() }),
                Task::Message(message) => {
                    setup.gate(user).check_user()?;
                    let (fixed, digest) = match start.prefix.take() {
                        Some(digest) => (prompt::stored(self.store(), &digest).await?, digest),
                        None => prompt::prefix(self, &setup, user, &start.commission).await?,
                    };
                    (start.message, start.prefix) = (Some(message), Some(digest));
                    prompt::add_context(self, &setup, user, &fixed, &history, &mut start).await?;
                    prefix = Some(fixed);
                }
            }
            // After the context is made, which may hold the report of a sub-agent that went on alone.
            informants.extend(history.iter().flat_map(Run::delegations));
            start.untrusted = start.untrusted || self.any_untrusted(informants).await?;
            let (mut run, mut outbox) =
                Outbox::begin(self.store(), id, context, start, idempotency)?;
            turn.into_iter().try_for_each(|turn| outbox.record(&mut run, Event::Turn(turn)))?;
            outbox.commit(&run).await?;
            let mut driver = Driver::new(self, run, outbox, history, deployment, setup);
            driver.prefix = prefix;
            Ok(driver)
        })
    }

    /// Sets going the run of a delegation or a handoff, unless an earlier try already has.
    pub(crate) async fn open_once(&self, opening: Opening) -> Result<()> {
        let driver = unless_conflict(self.open(self.deployment().await?, opening).await)?;
        drop(driver.map(Driver::spawn));
        Ok(())
    }
}
