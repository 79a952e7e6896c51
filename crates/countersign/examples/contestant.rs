//! Countersign as a contestant in `bench/`, which starts this program and measures it.
//!
//! `library` does the runs in this process, and `http` has a `countersign serve` do them.

use std::sync::{Arc, mpsc};
use std::{env, fs, io};

use anyhow::{Context, Result, bail, ensure};
use countersign::{Ask, Options, Runtime};
use futures::{StreamExt, stream};
use serde::Deserialize;
use serde_json::json;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Deserialize)]
struct Scenario {
    prompt: String,
    answer: String,
}

enum Way {
    Library { runtime: Runtime, user: String },
    Http { client: reqwest::Client, runs: String, token: String },
}

#[derive(Deserialize)]
struct Words {
    text: String,
}

impl Way {
    async fn open() -> Result<Self> {
        let variable = |name| env::var(name).with_context(|| format!("{name} is not set"));
        Ok(match env::args().nth(1).as_deref() {
            Some("library") => Self::Library {
                runtime: countersign::open(variable("COUNTERSIGN_DATA")?, Options::default())
                    .await?,
                user: variable("COUNTERSIGN_USER")?,
            },
            Some("http") => Self::Http {
                client: reqwest::Client::new(),
                runs: format!("{}/api/v1/runs", variable("COUNTERSIGN_URL")?),
                token: variable("COUNTERSIGN_TOKEN")?,
            },
            _ => bail!("usage: contestant library|http"),
        })
    }

    /// Does one run, and returns the text that it streamed.
    async fn run(&self, prompt: &str) -> Result<String> {
        match self {
            Self::Library { runtime, user } => {
                let (sender, pieces) = mpsc::channel();
                let on_text = Box::new(move |text: &str| drop(sender.send(text.to_owned())));
                let ask = Ask { on_text: Some(on_text), ..Ask::new(user, prompt) };
                let run = runtime.ask(ask).await?.rest().await?;
                ensure!(run.error.is_none(), "{:?}", run.error);
                Ok(pieces.try_iter().collect())
            }
            Self::Http { client, runs, token } => {
                let start = client.post(runs).bearer_auth(token).json(&json!({"message": prompt}));
                let events = start.header("accept", "text/event-stream").send().await?;
                shown(&events.error_for_status()?.text().await?)
            }
        }
    }
}

/// What a follower shows in the end: `text` events begin a turn, and its `turn` event repeats it.
fn shown(events: &str) -> Result<String> {
    let (mut begun, mut whole) = (String::new(), String::new());
    for event in events.split("\n\n") {
        let field = |name| event.lines().find_map(|line| line.strip_prefix(name));
        let words = || serde_json::from_str::<Words>(field("data: ").unwrap_or_default());
        match field("event: ") {
            Some("text") => begun.push_str(&words()?.text),
            Some("turn") => {
                whole = words()?.text;
                ensure!(whole.starts_with(&begun), "{begun:?} was streamed for {whole:?}");
                begun.clear();
            }
            Some("ended") => return Ok(whole),
            _ => {}
        }
    }
    bail!("the events stop before the run ends")
}

#[tokio::main]
async fn main() -> Result<()> {
    let scenario: Scenario = serde_json::from_slice(&fs::read("scenario.json")?)?;
    let (way, prompt) = (Arc::new(Way::open().await?), Arc::<str>::from(scenario.prompt));
    for line in io::stdin().lines() {
        let line = line?;
        let (runs, concurrency) = line.split_once(' ').context("expected RUNS CONCURRENCY")?;
        let mut answers = stream::iter(0..runs.parse::<usize>()?)
            .map(|_| {
                let (way, prompt) = (way.clone(), prompt.clone());
                tokio::spawn(async move { way.run(&prompt).await })
            })
            .buffer_unordered(concurrency.parse()?);
        while let Some(answer) = answers.next().await {
            let answer = answer??;
            ensure!(answer == scenario.answer, "wrong answer: {answer:?}");
        }
        println!("ok");
    }
    Ok(())
}
