//! Stopping the world between a commit and its reply, which is where a crash hurts most.

use tokio::sync::watch;

/// While this lives, writes commit and their replies wait.
pub struct Hold {
    _release: watch::Sender<()>,
    reached: watch::Sender<bool>,
}

/// The server's end of a [`Hold`].
#[derive(Clone)]
pub(crate) struct Held {
    release: watch::Receiver<()>,
    reached: watch::Sender<bool>,
}

impl Hold {
    pub(crate) fn new() -> (Self, Held) {
        let ((sender, release), reached) = (watch::channel(()), watch::Sender::new(false));
        (Self { _release: sender, reached: reached.clone() }, Held { release, reached })
    }

    /// Returns once a write has committed and its reply is waiting.
    pub async fn reached(&self) {
        drop(self.reached.subscribe().wait_for(|reached| *reached).await);
    }
}

impl Held {
    pub(crate) async fn wait(mut self) {
        self.reached.send_replace(true);
        // Nothing is ever sent, so this ends when the hold is dropped.
        drop(self.release.changed().await);
    }
}
