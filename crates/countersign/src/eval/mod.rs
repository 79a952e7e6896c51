//! Evaluations: scenarios played on a fresh sandbox, and graded on the books, the rows and the
//! files, never on wording.
//!
//! ```no_run
//! use countersign::eval::{Models, Suite};
//!
//! # async fn example() -> Result<(), countersign::eval::EvalError> {
//! let suite = Suite::load("my-config".as_ref())?;
//! for case in &suite.cases {
//!     let outcome = suite.run(case, &Models::Scripted).await?;
//!     assert!(outcome.passed(), "{}: {:?}", case.name, outcome.failures);
//! }
//! # Ok(())
//! # }
//! ```

mod case;
mod compare;
mod grade;
mod play;
mod record;
mod report;
mod stage;

use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fs, io};

use countersign_config::{Config, Loaded, Problems};
use countersign_journal::Usage;
use countersign_models::ScenarioError;
use countersign_sandbox::SandboxError;

pub use self::case::Case;
pub use self::record::record;
pub use self::report::{Outcome, Score, junit};
use self::stage::Stage;
use crate::demo::{self, ModelChoice};

/// The subfolder for scenarios, since a configuration takes the YAML files of its own folder.
const SCENARIOS: &str = "scenarios";

/// Why an evaluation could not be run. A scenario that fails is no error: its [`Outcome`] says so.
#[derive(Debug, thiserror::Error)]
pub enum EvalError {
    #[error("{file}: {problem}")]
    Invalid { file: String, problem: String },
    #[error("{}: {cause}", .path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("{} holds no scenario. Put each in a .yaml file there.", .0.display())]
    Empty(PathBuf),
    #[error(transparent)]
    Script(#[from] ScenarioError),
    #[error(transparent)]
    Configuration(#[from] Problems),
    #[error(transparent)]
    Runtime(#[from] crate::Error),
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error("a fresh sandbox and store cannot be set up: {0}")]
    Stage(#[from] io::Error),
}

impl EvalError {
    fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::File { path: path.to_owned(), cause }
    }
}

/// What answers for the agents.
#[derive(Debug, Clone)]
pub enum Models {
    /// The scenario's own script.
    Scripted,
    /// This model, for every agent.
    One(Box<ModelChoice>),
    /// Those that the configuration names.
    Configured,
}

/// Scenarios, and the configuration that they are played under.
pub struct Suite {
    pub config: Config,
    pub cases: Vec<Case>,
    /// As in [`Options`](crate::Options).
    pub upload_reader: Option<PathBuf>,
}

impl Suite {
    /// The scenarios that ship, under the demo's configuration.
    pub fn shipped() -> Result<Self, EvalError> {
        let cases = demo::shipped().map(|(name, yaml)| Case::parse(name, yaml, Path::new("")));
        let mut cases = cases.collect::<Result<Vec<_>, _>>()?;
        cases.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Self { config: demo_configuration()?, cases, upload_reader: None })
    }

    /// A configuration folder with scenarios in its subfolder `scenarios`, or a folder of
    /// scenarios alone, which are played under the demo's configuration.
    pub fn load(folder: &Path) -> Result<Self, EvalError> {
        let nested = folder.join(SCENARIOS);
        let home = if nested.is_dir() { &nested } else { folder };
        let has_agents = |loaded: Loaded| !loaded.config.agents.is_empty();
        if home == folder && countersign_config::load(folder).is_ok_and(has_agents) {
            return Err(EvalError::Empty(nested));
        }
        let config = match home == folder || yaml_files(folder)?.is_empty() {
            true => demo_configuration()?,
            false => countersign_config::load(folder)?.config,
        };
        let cases: Vec<_> =
            yaml_files(home)?.iter().map(|path| Case::load(path)).collect::<Result<_, _>>()?;
        if cases.is_empty() {
            return Err(EvalError::Empty(home.to_owned()));
        }
        Ok(Self { config, cases, upload_reader: None })
    }

    /// Plays and grades the scenario once, on a sandbox and a store of its own.
    pub async fn run(&self, case: &Case, models: &Models) -> Result<Outcome, EvalError> {
        let began = Instant::now();
        let stage = Stage::set(self, case, models).await?;
        let mut runs = Vec::new();
        let mut usage = Usage::default();
        let graded = async {
            let rubric = grade::Rubric::prepare(&stage, &case.expect).await?;
            stage.sandbox.set_quirks(&case.quirks);
            let played = play::play(&stage, case).await;
            stage.sandbox.set_quirks(&[]);
            runs = stage.runs().await.map_err(|error| error.to_string())?;
            played?;
            rubric.grade(&stage, &runs).await
        };
        let failures = graded.await.unwrap_or_else(|obstacle| vec![obstacle]);
        runs.iter().for_each(|run| usage += run.usage);
        Ok(Outcome { failures, usage, runs, time: began.elapsed() })
    }
}

fn demo_configuration() -> Result<Config, EvalError> {
    Ok(demo::configuration("", &ModelChoice::scripted())?)
}

fn yaml_files(folder: &Path) -> Result<Vec<PathBuf>, EvalError> {
    let list =
        || fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>();
    let mut paths = list().map_err(EvalError::at(folder))?;
    paths.retain(|path| path.extension().is_some_and(|end| end == "yaml" || end == "yml"));
    paths.sort();
    Ok(paths)
}
