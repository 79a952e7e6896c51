//! One node: the parts that its runs share, and its end.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use countersign_erp::{Erp, Vault};
use countersign_models::{Model, Scenario};
use countersign_store::Store;
use tokio_util::sync::CancellationToken;

use crate::deployment::Providers;
use crate::node::{Activities, Memory, Metrics};
use crate::{Admission, Deployments, Files, Limits, Result, Runs, Tool, Verbs};

#[derive(Default)]
pub struct Options {
    /// What a `scripted` provider plays unless it names a folder of its own.
    pub scenarios: Vec<Scenario>,
    /// Models that answer in place of the configured providers of these names.
    pub models: HashMap<String, Arc<dyn Model>>,
    /// A `countersign` binary in which to read PDF and Excel uploads, apart from this process.
    pub upload_reader: Option<PathBuf>,
    pub limits: Limits,
    verbs: Verbs,
}

impl Options {
    #[must_use]
    pub fn with_scenarios(self, scenarios: Vec<Scenario>) -> Self {
        Self { scenarios, ..self }
    }

    /// Has `model` answer in place of the configured provider of that name.
    #[must_use]
    pub fn with_model(mut self, provider: &str, model: Arc<dyn Model>) -> Self {
        self.models.insert(provider.to_owned(), model);
        self
    }

    /// Offers a tool of your own to agents, beside the ERP's.
    #[must_use]
    pub fn with_tool(mut self, tool: impl Tool) -> Self {
        self.verbs.register(tool);
        self
    }
}

pub struct Engine {
    pub deployments: Deployments,
    pub runs: Runs,
    pub files: Arc<Files>,
    pub verbs: Verbs,
    pub admission: Arc<Admission>,
    pub(crate) store: Store,
    pub(crate) activities: Arc<Activities>,
    pub(crate) metrics: Arc<Metrics>,
    closing: CancellationToken,
}

impl Engine {
    /// Must be called within a Tokio runtime. `vault` holds the keys of BC and of the providers.
    pub fn new(store: Store, vault: Arc<dyn Vault>, options: Options) -> Arc<Self> {
        let Options { scenarios, models, upload_reader, limits, verbs } = options;
        let erp = Erp::new(vault.clone()).keeping_copies_in(store.folder().join("ledger-copy"));
        let metrics = Arc::new(Metrics::new());
        let closing = CancellationToken::new();
        let memory = Memory::new(limits.memory_mib, &metrics);
        let files = Arc::new(Files::new(store.clone(), upload_reader, memory));
        Arc::new(Self {
            activities: Activities::new(store.clone(), erp.share()),
            deployments: Deployments::new(
                &store,
                &files,
                erp,
                Providers { scenarios, models, vault },
            ),
            runs: Runs::new(store.clone()),
            files,
            admission: Admission::new(limits, closing.clone(), metrics.clone()),
            verbs,
            store,
            metrics,
            closing,
        })
    }

    /// In the OpenMetrics text format. Counters and histograms are of this node, since it started.
    pub async fn metrics(&self) -> Result<String> {
        Ok(self.metrics.encode(&self.store.census().await?, self.activities.runs().len()))
    }

    /// Takes no more work, and returns once this node drives no run.
    ///
    /// A write in flight finishes and is recorded. Reads and the model's replies are dropped, and
    /// each run is released for any node to take up at once.
    pub async fn shut_down(&self) {
        self.closing.cancel();
        self.drain().await;
    }

    pub fn is_closing(&self) -> bool {
        self.closing.is_cancelled()
    }

    /// Resolves once [`Self::shut_down`] has been called.
    pub fn closing(&self) -> impl Future<Output = ()> + use<> {
        self.closing.clone().cancelled_owned()
    }

    /// Returns when this node drives no run.
    pub async fn drain(&self) {
        let activities = &self.activities;
        while let Some(mut live) = activities.runs().pop().and_then(|id| activities.watch(id)) {
            while live.changed().await.is_ok() {}
        }
    }
}
