//! A user's saved conversations.

use countersign_journal::{ConversationId, Run};

use super::Work;
use crate::page::{BATCH, Timed};
use crate::{Conversation, Error, Page, Paging, Result, RunView};

const CONVERSATIONS_PER_PAGE: usize = 200;
pub(crate) const MOST_TITLE_CHARACTERS: usize = 100;

impl Work {
    /// The user's own whose title has all the words of `search`, in any case. The most recently
    /// active come first.
    pub async fn conversations(&self, search: &str, paging: &Paging) -> Result<Page<Conversation>> {
        let (after, limit) = paging.read::<Timed<ConversationId>>(CONVERSATIONS_PER_PAGE)?;
        let search = search.to_lowercase();
        let matches = |it: &Conversation| {
            let title = it.title.to_lowercase();
            search.split_whitespace().all(|word| title.contains(word))
        };
        let mut after = after.map(|it| it.0);
        let mut found = Vec::new();
        while found.len() <= limit {
            let batch = self.node.store.conversations(self.user(), after, BATCH).await?;
            after = batch.get(BATCH - 1).map(|last| (last.updated, last.id));
            found.extend(batch.into_iter().filter(matches));
            if after.is_none() {
                break;
            }
        }
        Ok(Page::cut(found, limit, |it| Timed((it.updated, it.id))))
    }

    /// `None` if it is not on the user's list.
    pub async fn conversation_title(&self, id: ConversationId) -> Result<Option<String>> {
        Ok(self.node.store.conversation_title(self.user(), id).await?)
    }

    pub async fn rename_conversation(&self, id: ConversationId, title: &str) -> Result<()> {
        let title = title.split_whitespace().collect::<Vec<_>>().join(" ");
        if title.is_empty() || title.chars().count() > MOST_TITLE_CHARACTERS {
            return Err(Error::TitleLength);
        }
        let renamed = self.node.store.rename_conversation(self.user(), id, &title).await?;
        if renamed { Ok(()) } else { Err(Error::NoConversation(id)) }
    }

    /// Stops what is under way in it, and takes it off the user's list. The audit trail keeps it.
    pub async fn delete_conversation(&self, id: ConversationId) -> Result<()> {
        if let Some(last) =
            self.own_conversation(id).await?.pop().filter(|run| !run.status().has_ended())
        {
            self.node.engine.halt(last.id).await?;
        }
        Ok(self.node.store.unlist_conversation(self.user(), id).await?)
    }

    pub async fn conversation(&self, id: ConversationId) -> Result<Vec<RunView>> {
        let user = self.user();
        let runs = self.own_conversation(id).await?;
        let deployment = self.node.engine.deployments.last_seen().await;
        let mut views = Vec::new();
        for (at, run) in runs.iter().enumerate() {
            views.push(RunView {
                handoffs: self.open_handoffs(run, Some(&runs[..at])).await?,
                ..RunView::new(
                    self.presenter(&deployment),
                    run,
                    &self.node.engine.runs.descendants(run).await?,
                    user,
                )
            });
        }
        for view in &mut views {
            self.mark_undone(&mut view.changes).await?;
        }
        Ok(views)
    }

    pub(super) async fn own_conversation(&self, id: ConversationId) -> Result<Vec<Run>> {
        let runs: Vec<Run> =
            self.node.store.conversation(id).await?.into_iter().map(|it| it.run).collect();
        let is_own_chat = |first: &Run| {
            let is_chat = first.start.message.is_some()
                && first.context.parent.is_none()
                && first.start.assignment.workload.is_none();
            is_chat && first.context.user == self.user()
        };
        match runs.first() {
            Some(first) if is_own_chat(first) => Ok(runs),
            _ => Err(Error::NoConversation(id)),
        }
    }
}
