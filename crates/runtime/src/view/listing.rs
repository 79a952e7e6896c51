//! Lines of lists: agents, slash commands and Agent Work.

use countersign_journal::{ConversationId, Run, RunId, RunStatus, Usage, WorkloadId};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::ChangeView;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct AgentView {
    pub id: String,
    pub name: String,
    pub description: String,
    pub general: bool,
    pub use_tools: bool,
    /// The names of those that it is connected to.
    pub tool_configurations: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct PromptView {
    pub name: String,
    pub description: String,
    pub argument_hint: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WorkloadTypeView {
    pub name: String,
    /// The agent that processes it.
    pub agent: String,
}

/// One line of Agent Work.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct WorkView {
    pub run: RunId,
    pub conversation: ConversationId,
    pub agent: String,
    pub user: String,
    pub title: String,
    pub workload: Option<WorkloadId>,
    /// The run that delegated it.
    pub parent: Option<RunId>,
    pub status: RunStatus,
    pub calls: usize,
    pub changes: usize,
    pub usage: Usage,
    #[schemars(with = "String")]
    pub started: Timestamp,
}

impl WorkView {
    pub(crate) fn new(run: &Run) -> Self {
        let workload = run.attempt();
        let first_line = run.start.message.as_deref().and_then(|message| message.lines().next());
        let direct = || run.calls().next().map(|(call, _)| call.verb.as_str());
        // A workload's message may hold what someone with other rights has read.
        let title = workload.map(|it| it.kind.as_str()).or(first_line).or_else(direct);
        Self {
            run: run.id,
            conversation: run.start.conversation,
            agent: run.context.agent.clone(),
            user: run.context.user.clone(),
            title: title.unwrap_or_default().chars().take(100).collect(),
            workload: workload.map(|it| it.workload),
            parent: run.context.parent,
            status: run.status(),
            calls: run.calls().count(),
            changes: run.writes().filter_map(ChangeView::new).count(),
            usage: run.usage,
            started: run.started,
        }
    }
}
