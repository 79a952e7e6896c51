//! Rig contestant. No tracing subscriber is installed.

use std::collections::BTreeMap;
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use rig::agent::MultiTurnStreamItem;
use rig::message::ToolName;
use rig::providers::openai::OpenAIConfig;
use rig::streaming::{Item, StreamEvent};
use rig::tool::{DynamicTool, ToolExecutionError, ToolOutput};
use rig::{Agent, AgentBuilder};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Deserialize)]
struct Scenario {
    instructions: String,
    prompt: String,
    answer: String,
}

#[derive(Deserialize)]
struct Catalog {
    parameters: Value,
    tools: BTreeMap<String, String>,
}

#[derive(Deserialize, Serialize)]
struct Query {
    #[serde(rename(serialize = "$filter"))]
    filter: Option<String>,
    #[serde(rename(serialize = "$select"))]
    select: Option<String>,
    #[serde(rename(serialize = "$orderby"))]
    orderby: Option<String>,
    #[serde(rename(serialize = "$expand"))]
    expand: Option<String>,
    #[serde(rename(serialize = "$top"))]
    top: Option<u32>,
    #[serde(rename(serialize = "$skip"))]
    skip: Option<u32>,
}

async fn list(request: reqwest::RequestBuilder, arguments: Value) -> Result<String> {
    let query: Query = serde_json::from_value(arguments)?;
    let response = request.query(&query).send().await?;
    Ok(response.error_for_status()?.text().await?)
}

fn tools(company: &str) -> Result<Vec<DynamicTool>> {
    let catalog: Catalog = serde_json::from_slice(&fs::read("tools.json")?)?;
    let http = reqwest::Client::new();
    let tool = |(name, description): (String, String)| {
        let http = http.clone();
        let url = format!("{company}/{}", name.trim_start_matches("list_"));
        let schema = catalog.parameters.clone();
        Ok(DynamicTool::new(ToolName::new(name)?, description, schema, move |arguments| {
            let rows = list(http.get(&url), arguments);
            Box::pin(async move {
                rows.await
                    .map(ToolOutput::text)
                    .map_err(|e| ToolExecutionError::other(e.to_string()))
            })
        }))
    };
    catalog.tools.into_iter().map(tool).collect()
}

async fn run(agent: &Agent, scenario: &Scenario) -> Result<()> {
    let mut items =
        agent.prompt(scenario.prompt.as_str()).max_turns(10).tool_concurrency(8).stream();
    let mut answer = String::new();
    while let Some(item) = items.try_next().await? {
        if let MultiTurnStreamItem::StreamAssistantItem(Item::Event(StreamEvent::Text {
            text,
            ..
        })) = item
        {
            answer.push_str(&text);
        }
    }
    ensure!(answer == scenario.answer, "wrong answer: {answer:?}");
    Ok(())
}

#[tokio::main]
async fn main() -> Result<()> {
    let url = env::var("PEERS_URL")?;
    let scenario: Scenario = serde_json::from_slice(&fs::read("scenario.json")?)?;
    let client = OpenAIConfig::new("stub").with_base_url(format!("{url}/v1")).client();
    let agent = AgentBuilder::new(client.chat("gpt-4o"))
        .preamble(&scenario.instructions)
        .dynamic_tools(tools(&env::var("PEERS_COMPANY")?)?)
        .build();
    let shared = std::sync::Arc::new((agent, scenario));
    for line in io::stdin().lines() {
        let line = line?;
        let (runs, concurrency) = line.split_once(' ').context("expected RUNS CONCURRENCY")?;
        let mut results = stream::iter(0..runs.parse::<usize>()?)
            .map(|_| {
                let shared = shared.clone();
                tokio::spawn(async move { run(&shared.0, &shared.1).await })
            })
            .buffer_unordered(concurrency.parse()?);
        while let Some(result) = results.next().await {
            result??;
        }
        println!("ok");
    }
    Ok(())
}
