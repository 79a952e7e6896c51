//! Remembers answers, and lets callers who ask at the same time share one request.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::OnceCell;

use crate::Cause;
use crate::connection::lock;

/// A failure is held with the identity that met it.
type Cell<T> = OnceCell<Result<Arc<T>, (String, Cause)>>;

pub struct Cache<T>(Mutex<HashMap<String, Arc<Cell<T>>>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Cache<T> {
    /// A failure reaches those of the same identity who waited for it, and is then forgotten.
    pub async fn get<F: Future<Output = Result<T, Cause>>>(
        &self,
        key: &str,
        identity: &str,
        load: impl Fn() -> F,
    ) -> Result<Arc<T>, Cause> {
        loop {
            let cell = lock(&self.0).entry(key.to_owned()).or_default().clone();
            let loaded = cell.get_or_init(|| async {
                Box::pin(load()).await.map(Arc::new).map_err(|error| (identity.to_owned(), error))
            });
            let (met_by, error) = match loaded.await {
                Ok(value) => return Ok(value.clone()),
                Err(failure) => failure,
            };
            lock(&self.0).retain(|_, held| !Arc::ptr_eq(held, &cell));
            if met_by == identity {
                return Err(error.clone());
            }
        }
    }

    pub fn clear(&self) {
        lock(&self.0).clear();
    }
}
