//! Ending a node without losing or repeating anything.

use crate::Runtime;

impl Runtime {
    /// Takes no more work, and returns once this node drives no run.
    ///
    /// A write in flight finishes and is recorded. Reads and the model's replies are dropped, and
    /// each run is released for any node to take up at once.
    pub async fn shut_down(&self) {
        self.0.closing.cancel();
        self.drain().await;
    }

    pub fn is_closing(&self) -> bool {
        self.0.closing.is_cancelled()
    }

    /// Resolves once [`Self::shut_down`] has been called.
    pub fn closing(&self) -> impl Future<Output = ()> + use<> {
        self.0.closing.clone().cancelled_owned()
    }
}
