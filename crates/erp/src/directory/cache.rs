//! Remembers answers, and lets callers who ask at the same time share one request.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::Cause;
use crate::connection::{Connection, Inquiry, lock};

/// A run cannot start, nor many a page be drawn, until these answers are there. So nobody waits
/// longer than this for a reply to begin or go on, even if the server answers other requests.
const PATIENCE: Duration = Duration::from_secs(12);

/// A failure is held with the identity that met it.
type Entry<T> = Inquiry<Result<Arc<T>, (String, Cause)>>;

pub struct Cache<T>(Mutex<HashMap<String, Arc<Entry<T>>>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Send + Sync + 'static> Cache<T> {
    /// A failure reaches those of the same identity who waited for it, and nobody later. `load`
    /// may outlive the caller, so it is given a connection and a user of its own.
    pub async fn get<F: Future<Output = Result<T, Cause>> + Send + 'static>(
        &self,
        key: &str,
        connection: &Arc<Connection>,
        user: &str,
        load: impl Fn(Arc<Connection>, String) -> F,
    ) -> Result<Arc<T>, Cause> {
        let identity = connection.identity(user);
        let attempt = || {
            let loading = Box::pin(load(connection.clone(), user.to_owned()));
            let identity = identity.to_owned();
            async { loading.await.map(Arc::new).map_err(|error| (identity, error)) }
        };
        loop {
            match self.entry(key).ask(&attempt).await {
                Some(Ok(value)) => return Ok(value),
                Some(Err((met_by, error))) if met_by == identity => return Err(error),
                Some(Err(_)) => {}
                None => return Err(connection.silent()),
            }
        }
    }

    pub fn clear(&self) {
        lock(&self.0).clear();
    }

    fn entry(&self, key: &str) -> Arc<Entry<T>> {
        let mut entries = lock(&self.0);
        if let Some(entry) = entries.get(key).filter(|it| !matches!(it.answer(), Some(Err(_)))) {
            return entry.clone();
        }
        let entry = Arc::new(Inquiry::new(PATIENCE));
        entries.insert(key.to_owned(), entry.clone());
        entry
    }
}
