//! Opens a run, whoever asks for it: a person, an agent that delegates or hands off, a workload.

use std::sync::Arc;

use countersign_journal::{
    Assignment, Call, Context, ConversationId, Event, File, Invocation, Run, RunId, Start, Turn,
};
use countersign_store::Idempotency;
use futures::future::BoxFuture;

use crate::deployment::Deployment;
use crate::recorder::Recorder;
use crate::{Driver, Engine, Result, files, prompt, unless_conflict};

#[derive(Debug)]
pub enum Task {
    Message(String),
    /// With no model.
    Call(Call),
}

#[derive(Debug)]
pub struct Opening {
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
    pub assignment: Assignment,
    pub idempotency: Option<Idempotency>,
}

impl Opening {
    pub fn new(id: RunId, agent: &str, user: &str, task: Task) -> Self {
        let agent = agent.to_owned();
        let user = user.to_owned();
        Self {
            id,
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
            assignment: Assignment::default(),
            idempotency: None,
        }
    }

    /// Anyone may have written an upload, so the run's changes will need a person.
    pub fn hand_in(&mut self, uploads: Vec<File>) {
        self.untrusted |= !uploads.is_empty();
        self.files = uploads;
    }

    /// For the agent to which `from` passes work: a fresh context, but the same people, the
    /// files so far, and whatever is untrusted about them.
    pub(crate) fn after(
        id: RunId,
        from: &Run,
        history: &[Run],
        agent: &str,
        message: String,
    ) -> Self {
        let mut opening = Self::new(id, agent, &from.context.user, Task::Message(message));
        opening.context.acting_user = from.acting_user().to_owned();
        opening.files =
            files::by_name(history.iter().chain([from])).into_values().cloned().collect();
        opening.untrusted = from.is_untrusted();
        opening.informants = from.delegations().collect();
        opening.assignment.workload = from.start.assignment.workload.clone();
        opening
    }
}

impl Engine {
    /// Stores the run's start, which conflicts if its id, its place in the conversation or its
    /// idempotency key is taken.
    pub fn open(
        self: &Arc<Self>,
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
                assignment,
                idempotency,
            } = opening;
            context.configuration = deployment.version;
            let user = &context.acting_user;
            let agent = deployment.bind_under(&context.agent, &assignment.delegated_by, user).await;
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
                briefed: Vec::new(),
                invocation,
                assignment,
                files,
            };
            let mut prefix = None;
            let mut turn = None;
            match task {
                Task::Call(call) => turn = Some(Turn { calls: vec![call], ..Turn::default() }),
                Task::Message(message) => {
                    agent.gate(user).check_user()?;
                    let (fixed, digest) = match start.prefix.take() {
                        Some(digest) => (prompt::stored(&self.store, &digest).await?, digest),
                        None => {
                            prompt::prefix(&self.verbs, &agent, user, &start.assignment).await?
                        }
                    };
                    start.message = Some(message);
                    start.prefix = Some(digest);
                    prompt::add_context(self, &agent, user, &history, &mut start).await?;
                    prefix = Some(fixed);
                }
            }
            // After the context is made, which may hold the report of a sub-agent that went on alone.
            informants.extend(history.iter().flat_map(Run::delegations));
            start.untrusted = start.untrusted || self.runs.any_untrusted(informants).await?;
            let (mut run, mut recorder) = Recorder::begin(self, id, context, start, idempotency)?;
            turn.into_iter().try_for_each(|turn| recorder.record(&mut run, Event::Turn(turn)))?;
            recorder.commit(&run).await?;
            let mut driver = Driver::new(self, run, recorder, history, deployment, agent);
            driver.prefix = prefix;
            Ok(driver)
        })
    }

    /// Sets going the run of a delegation or a handoff, unless an earlier try already has.
    pub(crate) async fn open_once(self: &Arc<Self>, opening: Opening) -> Result<()> {
        let driver = unless_conflict(self.open(self.deployments.current().await?, opening).await)?;
        drop(driver.map(Driver::spawn));
        Ok(())
    }
}
