//! What one user has agents do: chats, direct calls, workloads, and the files that go with them.

mod agents;
mod conversations;
mod files;
mod start;
mod undo;
mod workloads;

use std::ops::Deref;
use std::sync::Arc;

pub(crate) use conversations::MOST_TITLE_CHARACTERS;
pub use files::Uploaded;
pub(crate) use files::{MOST_FILE_NAME_BYTES, MOST_FILES};
pub(crate) use start::{MOST_KEY_BYTES, MOST_MESSAGE_BYTES, idempotency};
pub use start::{NewCall, NewRun};
pub use workloads::NewWorkload;

use crate::{Node, Principal, Viewer};

/// Whoever may start work may also see it, so this is a [`Viewer`] too.
#[derive(Clone)]
pub struct Work(Viewer);

impl Work {
    pub(crate) fn new(node: Arc<Node>, principal: Principal) -> Self {
        Self(Viewer::new(node, principal))
    }
}

impl Deref for Work {
    type Target = Viewer;

    fn deref(&self) -> &Viewer {
        &self.0
    }
}
