//! The fault proof: real servers, a sandbox, a model over HTTP, clerks, and something that breaks
//! them. A seed fixes every choice, but not how the processes interleave.

mod books;
mod busy;
mod clerk;
mod client;
mod havoc;
mod job;
mod judge;
mod model;
mod nodes;
mod outage;
mod sabotage;
mod tap;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use countersign::sandbox::{self, Sandbox};
use countersign::store::{self, Store};
use countersign::{Options, Runtime, Scope, config};
use fastrand::Rng;
use futures::future::{try_join, try_join_all};
use secrecy::ExposeSecret;
use sqlx::{Connection, PgConnection};
use tokio::sync::watch;

use self::busy::{Cases, REQUESTERS, SECOND_PERSON};
use self::job::Jobs;
pub use self::judge::{Faults, Load};
use self::nodes::Nodes;
use self::tap::Tap;

const USER: &str = "ana";
const CLERKS: usize = 12;
/// How long a run has to end once nothing more is broken.
const PATIENCE: Duration = Duration::from_secs(90);

/// Kills servers at random moments of a mixed load, then counts what went wrong.
#[derive(clap::Parser)]
pub struct Plan {
    #[arg(long, default_value_t = 100)]
    kills: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..))]
    nodes: u8,
    /// Wait less for work between kills, where they would otherwise take longer than this in all
    #[arg(long)]
    seconds: Option<u64>,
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

impl Plan {
    /// How long after the start that kill is to come at the latest.
    fn due(&self, kill: usize) -> Option<Duration> {
        let milliseconds = self.seconds?.saturating_mul(1_000) / self.kills as u64;
        Some(Duration::from_millis(milliseconds.saturating_mul(kill as u64 + 1)))
    }
}

struct Rig {
    plan: Plan,
    folder: tempfile::TempDir,
    sandbox: Sandbox,
    erp: sandbox::Server,
    /// The servers' way to it.
    tap: Arc<Tap>,
    /// Their way to it for the cases of a busy day, which has outages.
    busy_tap: Arc<Tap>,
    /// Sets up and judges. It drives no run of the load.
    runtime: Runtime,
    store: Store,
    jobs: Arc<Jobs>,
    cases: Arc<Cases>,
    nodes: Nodes,
    http: reqwest::Client,
    /// By user.
    tokens: HashMap<&'static str, String>,
    /// Set once nothing more is broken.
    calm: watch::Sender<bool>,
}

pub async fn prove(plan: Plan) -> Result<(Load, Faults)> {
    let mut random = Rng::with_seed(plan.seed);
    let rig = Rig::new(plan, random.fork()).await?;
    rig.restock(&mut random).await?;
    let ((load, breaks), ()) = tokio::try_join!(rig.wreak(random.fork()), rig.work(random.fork()))?;
    rig.await_rest().await?;
    if rig.plan.sabotage {
        rig.sabotage().await?;
    }
    rig.judge(load, &breaks).await
}

impl Rig {
    async fn new(plan: Plan, random: Rng) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let sandbox = Sandbox::open(sandbox::Options::default())?;
        let erp = sandbox.serve(([127, 0, 0, 1], 0).into()).await?;
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?;
        let tap = Tap::before(erp.url(), Duration::ZERO, http.clone())?;
        let busy_tap = Tap::before(erp.url(), busy::LATENCY, http.clone())?;
        let jobs = Arc::<Jobs>::default();
        let cases = Arc::<Cases>::default();
        let model = model::serve(jobs.clone(), cases.clone(), random).await?;

        let in_folder = store::Options::in_folder(folder.path());
        let store =
            Store::open(store::Options { database: plan.database.clone(), ..in_folder }).await?;
        let runtime = Runtime::new(store.clone(), Options::default());
        let is_empty = store.configuration_version().await? == 0;
        ensure!(is_empty, "that database is in use; give the proof an empty one");
        let yaml = include_str!("configuration.yaml");
        let yaml = yaml.replace("$SANDBOX", &tap.url).replace("$BUSY", &busy_tap.url);
        let yaml = yaml.replace("$MODEL", &model);
        let loaded = config::load_files(&[("countersign.yaml", &*yaml)])?;
        runtime.apply(USER, &loaded.config, None).await?;
        let mut tokens = HashMap::new();
        for user in [USER, SECOND_PERSON].into_iter().chain(REQUESTERS) {
            let scopes = [Scope::Run, Scope::Approve];
            let token = runtime.maintenance(USER).issue_token(user, "", &scopes).await?;
            tokens.insert(user, token.expose_secret().to_owned());
        }

        Ok(Self {
            nodes: Nodes::start(&plan, folder.path()).await?,
            calm: watch::Sender::new(false),
            plan,
            folder,
            sandbox,
            erp,
            tap,
            busy_tap,
            http,
            runtime,
            store,
            jobs,
            cases,
            tokens,
        })
    }

    /// Everyone works until the calm. What does not end after it is left for the judge.
    async fn work(&self, mut random: Rng) -> Result<()> {
        let clerks = try_join_all((0..CLERKS).map(|_| self.clerk(random.fork())));
        let teams = try_join_all(REQUESTERS.map(|requester| self.team(requester, random.fork())));
        let out_of_patience = async {
            let _ = self.calm.subscribe().wait_for(|calm| *calm).await;
            tokio::time::sleep(PATIENCE).await;
        };
        tokio::select! {
            done = try_join(clerks, teams) => done.map(drop),
            () = out_of_patience => Ok(()),
        }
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
