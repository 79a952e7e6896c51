//! Short messages from one node to all, over PostgreSQL's `LISTEN` and `NOTIFY`.
//!
//! They are not stored, and a node that is not listening just then misses them. So a signal may
//! make something quicker, but nothing may depend on one.

use std::sync::Arc;

use async_stream::try_stream;
use futures::Stream;
use sqlx::ConnectOptions as _;
use sqlx::postgres::{PgConnectOptions, PgListener, PgPoolOptions};
use url::Url;

use crate::database::Database;
use crate::readers::Readers;
use crate::sql::sql;
use crate::{Fault, Result, Store};

const CHANNEL: &str = "countersign";

/// The way to the other nodes.
#[derive(Clone)]
pub struct Signals {
    url: Url,
    readers: Arc<Readers>,
}

impl Store {
    /// This node's name, which is new at each start.
    pub fn node(&self) -> &str {
        &self.node
    }

    /// `None` on SQLite.
    pub fn signals(&self) -> Option<Signals> {
        let Database::Postgres(url) = &self.readers.database else { return None };
        Some(Signals { url: url.clone(), readers: self.readers.clone() })
    }
}

impl Signals {
    /// PostgreSQL takes less than 8,000 bytes.
    pub async fn send(&self, signal: &str) -> Result<()> {
        self.readers.rows(sql!("SELECT 1 FROM pg_notify($1, $2)", CHANNEL, signal)).await.map(drop)
    }

    /// Every signal from now on, this node's own too, until the connection is lost.
    pub async fn listen(&self) -> Result<impl Stream<Item = Result<String>> + use<>> {
        let options = PgConnectOptions::from_url(&self.url).map_err(Fault::from)?;
        let pool = PgPoolOptions::new().max_connections(1).max_lifetime(None).idle_timeout(None);
        let pool = pool.connect_lazy_with(options.disable_statement_logging());
        let mut listener = PgListener::connect_with(&pool).await.map_err(Fault::from)?;
        listener.eager_reconnect(false);
        listener.listen(CHANNEL).await.map_err(Fault::from)?;
        Ok(try_stream! {
            while let Some(signal) = listener.try_recv().await.map_err(Fault::from)? {
                yield signal.payload().to_owned();
            }
        })
    }
}
