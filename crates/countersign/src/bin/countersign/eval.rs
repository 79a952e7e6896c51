//! `eval`.

use std::fs;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use countersign::config::Price;
use countersign::demo::{self, ModelChoice};
use countersign::eval::{self, Models, Score, Suite};
use countersign::journal::{ConversationId, Usage};
use countersign::table::parse_decimal;
use futures::{StreamExt, TryStreamExt, stream};

use crate::cli::{As, Global};
use crate::model::Endpoint;
use crate::screen::{self, say};

#[derive(Args)]
pub struct Eval {
    /// A configuration with a subfolder `scenarios`, or a folder of scenarios for the demo's agents
    /// [default: the scenarios that ship]
    dir: Option<PathBuf>,
    /// Only the scenarios whose names hold this text
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// A model for every agent, such as ollama:qwen3 [default: each scenario's script]
    #[arg(long, value_name = "KIND:NAME")]
    model: Option<ModelChoice>,
    #[command(flatten)]
    endpoint: Endpoint,
    /// What a million tokens of --model cost [default: as the configuration says]
    #[arg(long, value_name = "INPUT,OUTPUT", value_parser = price, requires = "model")]
    price: Option<Price>,
    /// Use the models that the configuration in DIR names
    #[arg(long, conflicts_with = "model", requires = "dir")]
    own_models: bool,
    /// How often to play each scenario
    #[arg(long, value_name = "N", default_value = "1")]
    repeat: NonZeroUsize,
    /// How many to play at once
    #[arg(long, value_name = "N", default_value = "2")]
    jobs: NonZeroUsize,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Play nothing, but write a saved conversation as a scenario in DIR/scenarios
    #[arg(long, value_name = "CONVERSATION", conflicts_with_all = PLAYING)]
    from: Option<ConversationId>,
    /// Play nothing, but write the demo's sample files into DIR
    #[arg(long, conflicts_with_all = PLAYING, conflicts_with = "from")]
    samples: bool,
    #[command(flatten)]
    user: As,
}

const PLAYING: [&str; 6] = ["only", "model", "own_models", "repeat", "jobs", "junit"];

fn price(text: &str) -> Result<Price, &'static str> {
    let parse = || {
        let (input, output) = text.split_once(',')?;
        Some(Price {
            input: parse_decimal(input)?,
            cached_input: None,
            output: parse_decimal(output)?,
        })
    };
    parse().ok_or("write it as INPUT,OUTPUT, such as 1.25,10")
}

pub async fn run(global: &Global, eval: Eval) -> Result<()> {
    let folder = eval.dir.as_deref().unwrap_or(Path::new("."));
    if let Some(conversation) = eval.from {
        let runtime = global.open().await?;
        let user = eval.user.resolve(&runtime).await?;
        let path = eval::record(&runtime, &user, conversation, folder).await?;
        screen::warn("It holds the conversation's own data, and is played on the sandbox's.");
        return Ok(say!("{}", path.display())?);
    }
    if eval.samples { write_samples(folder) } else { play(global, &eval).await }
}

fn write_samples(folder: &Path) -> Result<()> {
    for sample in demo::samples()? {
        let path = folder.join(&sample.name);
        let written = fs::create_dir_all(folder)
            .and_then(|()| fs::File::create_new(&path)?.write_all(&sample.bytes));
        written.with_context(|| format!("cannot write {}", path.display()))?;
        say!("{}", path.display())?;
    }
    Ok(())
}

impl Eval {
    fn models(&self) -> Models {
        match self.model.clone().filter(|model| !model.is_scripted()) {
            Some(model) => {
                let mut model = self.endpoint.serving(model);
                model.provider.prices.extend(self.price.clone().map(|it| (model.name.clone(), it)));
                Models::One(Box::new(model))
            }
            None if self.own_models => Models::Configured,
            None => Models::Scripted,
        }
    }
}

async fn play(global: &Global, eval: &Eval) -> Result<()> {
    let mut suite = eval.dir.as_deref().map_or_else(Suite::shipped, Suite::load)?;
    suite.upload_reader = std::env::current_exe().ok();
    let only = eval.only.as_deref().unwrap_or_default();
    suite.cases.retain(|case| case.name.contains(only));
    ensure!(!suite.cases.is_empty(), "no scenario's name holds `{only}`");
    // A path that cannot be written must not come to light after the model has been paid for.
    let create = |path: &PathBuf| {
        fs::File::create(path).with_context(|| format!("cannot write {}", path.display()))
    };
    let junit = eval.junit.as_ref().map(create).transpose()?;

    let models = eval.models();
    let repeat = eval.repeat.get();
    let plays = suite.cases.iter().flat_map(|case| std::iter::repeat_n(case, repeat));
    let mut outcomes =
        stream::iter(plays).map(|case| suite.run(case, &models)).buffered(eval.jobs.get());
    let mut scores = Vec::new();
    let mut usage = Usage::default();
    for case in &suite.cases {
        let score = Score::new(&case.name, outcomes.by_ref().take(repeat).try_collect().await?);
        if !global.json {
            show(&score)?;
        }
        usage += score.usage;
        scores.push(score);
    }
    if let Some(mut file) = junit {
        file.write_all(eval::junit(&scores).as_bytes())?;
    }
    let passes = scores.iter().map(|it| it.passes).sum::<usize>();
    let all = scores.len() * repeat;
    if global.json {
        screen::json(&scores)?;
    } else {
        say!("\n{passes} of {all} passed ({}%){}.", passes * 100 / all, spent(usage))?;
        if matches!(models, Models::Scripted) {
            say!("The model was scripted: this tests the tools and the rules, not an AI.")?;
        }
    }
    ensure!(passes == all, "{} of {all} failed", all - passes);
    Ok(())
}

fn show(score: &Score) -> Result<()> {
    let Score { name, passes, usage, outcomes } = score;
    let failed = outcomes.iter().find(|outcome| !outcome.passed());
    let rate = if outcomes.len() > 1 {
        format!(": {passes} of {}", outcomes.len())
    } else {
        String::new()
    };
    say!("{} {name}{rate}{}", if failed.is_some() { "FAIL" } else { "ok  " }, spent(*usage))?;
    let explanation = failed.map(eval::Outcome::explanation).unwrap_or_default();
    Ok(explanation.lines().try_for_each(|line| say!("     {line}"))?)
}

fn spent(usage: Usage) -> String {
    let tokens = (usage.tokens() > 0).then(|| format!(", {} tokens", usage.tokens()));
    let cost =
        (!usage.cost.is_zero()).then(|| format!(", cost {}", usage.cost.round_dp(6).normalize()));
    tokens.into_iter().chain(cost).collect()
}
