//! Which changes have been undone, which only later runs know.

use super::Viewer;
use crate::{ChangeView, Result, UndoStatus};

impl Viewer {
    pub(crate) async fn mark_undone(&self, changes: &mut [ChangeView]) -> Result<()> {
        for of_call in changes.chunk_by_mut(|one, next| one.call == next.call) {
            let Some(first) = of_call.iter().find(|it| it.undo == UndoStatus::Possible) else {
                continue;
            };
            let undone = self.node.store.undone(first.call).await?;
            for change in of_call.iter_mut().filter(|change| undone.contains(&change.id)) {
                change.undo = UndoStatus::Done;
            }
        }
        Ok(())
    }
}
