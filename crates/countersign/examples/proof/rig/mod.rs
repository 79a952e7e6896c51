//! The fault proof: real servers, a sandbox, a model over HTTP, clerks, and something that breaks
//! them. A seed fixes every choice, but not how the processes interleave.

mod books;
mod clerk;
mod havoc;
mod job;
mod judge;
mod model;
mod nodes;
mod sabotage;
mod tap;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use countersign::sandbox::{self, Sandbox};
use countersign::store::{self, Store};
use countersign::{Options, Runtime, Scope, config};
use fastrand::Rng;
use futures::future::try_join_all;
use secrecy::ExposeSecret;
use sqlx::{Connection, PgConnection};
use tokio::sync::watch;

use self::job::Jobs;
pub use self::judge::{Faults, Load};
use self::nodes::Nodes;
use self::tap::Tap;

const USER: &str = "ana";
const CLERKS: usize = 12;

/// Kills servers at random moments of a mixed load, then counts what went wrong.
#[derive(clap::Parser)]
pub struct Plan {
    #[arg(long, default_value_t = 100)]
    kills: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..))]
    nodes: u8,
    /// An empty PostgreSQL database, in place of SQLite
    #[arg(long, value_name = "URL")]
    database: Option<String>,
    /// A shell command that restarts PostgreSQL [default: only cut the connections to it]
    #[arg(long, value_name = "COMMAND", requires = "database")]
    restart: Option<String>,
    /// The program under test [default: the one that was built with this]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Plant one fault of each kind before judging, to show that the judge finds them
    #[arg(long)]
    sabotage: bool,
}

struct Rig {
    plan: Plan,
    folder: tempfile::TempDir,
    sandbox: Sandbox,
    erp: sandbox::Server,
    /// The servers' way to it.
    tap: Arc<Tap>,
    /// Sets up and judges. It drives no run of the load.
    runtime: Runtime,
    store: Store,
    jobs: Arc<Jobs>,
    nodes: Nodes,
    http: reqwest::Client,
    token: String,
    /// Set once nothing more is broken.
    calm: watch::Sender<bool>,
}

pub async fn prove(plan: Plan) -> Result<(Load, Faults)> {
    let mut random = Rng::with_seed(plan.seed);
    let rig = Rig::new(plan, random.fork()).await?;
    rig.restock(&mut random).await?;
    let clerks: Vec<_> = (0..CLERKS).map(|_| rig.clerk(random.fork())).collect();
    let (load, _) = tokio::try_join!(rig.wreak(random.fork()), try_join_all(clerks))?;
    rig.await_rest().await?;
    if rig.plan.sabotage {
        rig.sabotage().await?;
    }
    rig.judge(load).await
}

impl Rig {
    async fn new(plan: Plan, random: Rng) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let sandbox = Sandbox::open(sandbox::Options::default())?;
        let erp = sandbox.serve(([127, 0, 0, 1], 0).into()).await?;
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?;
        let tap = Tap::before(erp.url(), http.clone()).await?;
        let jobs = Arc::<Jobs>::default();
        let model = model::serve(jobs.clone(), random).await?;

        let in_folder = store::Options::in_folder(folder.path());
        let store =
            Store::open(store::Options { database: plan.database.clone(), ..in_folder }).await?;
        let runtime = Runtime::new(store.clone(), Options::default());
        let is_empty = store.configuration_version().await? == 0;
        ensure!(is_empty, "that database is in use; give the proof an empty one");
        let yaml = include_str!("configuration.yaml");
        let yaml = yaml.replace("$SANDBOX", &tap.url).replace("$MODEL", &model);
        let loaded = config::load_files(&[("countersign.yaml", &*yaml)])?;
        runtime.apply(USER, &loaded.config, None).await?;
        let token =
            runtime.maintenance(USER).issue_token(USER, "", &[Scope::Run, Scope::Approve]).await?;

        Ok(Self {
            nodes: Nodes::start(&plan, folder.path()).await?,
            token: token.expose_secret().to_owned(),
            calm: watch::Sender::new(false),
            plan,
            folder,
            sandbox,
            erp,
            tap,
            http,
            runtime,
            store,
            jobs,
        })
    }

    /// Runs SQL on the store, behind the servers' backs.
    async fn execute(&self, sql: &'static str) -> Result<()> {
        if let Some(url) = &self.plan.database {
            sqlx::raw_sql(sql).execute(&mut PgConnection::connect(url).await?).await?;
            return Ok(());
        }
        let path = self.folder.path().join("countersign.db");
        Ok(rusqlite::Connection::open(path)?.execute_batch(sql)?)
    }
}
