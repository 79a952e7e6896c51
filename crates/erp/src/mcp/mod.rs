//! MCP servers: what they offer, and calls that are sent once, each against a permit.

mod call;
mod session;

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use countersign_config as config;
use countersign_policy::{McpTool, McpTools, Object};

pub use self::call::write;
use self::session::Session;
use crate::connection::lock;
use crate::{Erp, McpError};

const MOST_TOOLS: usize = 500;
const MOST_PAGES: usize = 20;
const LONGEST_NAME: usize = 128;
const LONGEST_DESCRIPTION: usize = 2_000;
const LONGEST_SCHEMA: usize = 16_000;
const LISTING_TIMEOUT: Duration = Duration::from_secs(15);
/// How long a server that gave no answer is left alone, so that it does not hold up every step.
const RESPITE: Duration = Duration::from_secs(60);

/// By address and the name of the token.
#[derive(Default)]
pub struct Listings(Mutex<HashMap<(String, Option<String>), Listing>>);

enum Listing {
    Tools(McpTools),
    Silent { since: Instant },
}

impl Listings {
    pub fn clear(&self) {
        lock(&self.0).clear();
    }
}

impl Erp {
    /// The object behind a tool of `type: mcp`.
    pub async fn resolve_mcp(
        &self,
        service_name: &str,
        tool: &config::ToolSettings,
    ) -> Result<Object, McpError> {
        let url = tool.url.as_deref().unwrap_or_default();
        let object = |tools| Object::mcp_server(tool.object(service_name), url, tools);
        let failure = |problem| McpError { tool: service_name.to_owned(), problem };
        let silence = || failure(format!("no answer in {} seconds", LISTING_TIMEOUT.as_secs()));
        let key = (url.to_owned(), tool.token_env.clone());
        match lock(&self.listings.0).get(&key) {
            Some(Listing::Tools(tools)) => return Ok(object(tools.clone())),
            Some(Listing::Silent { since }) if since.elapsed() < RESPITE => return Err(silence()),
            _ => {}
        }
        let listing = Box::pin(async { list(&Session::open(tool, &*self.vault).await?).await });
        let Ok(listed) = tokio::time::timeout(LISTING_TIMEOUT, listing).await else {
            lock(&self.listings.0).insert(key, Listing::Silent { since: Instant::now() });
            return Err(silence());
        };
        let tools = listed.map_err(failure)?;
        lock(&self.listings.0).insert(key, Listing::Tools(tools.clone()));
        Ok(object(tools))
    }
}

/// A tool whose name or schema breaks the limits is left out, since neither can be cut.
async fn list(session: &Session) -> Result<McpTools, String> {
    let listed = session.client.list_all_tools_with_max_pages(MOST_PAGES).await;
    let listed = listed.map_err(|error| session.cause(&error))?.items;
    if listed.len() > MOST_TOOLS {
        return Err(format!("it has more than {MOST_TOOLS} tools"));
    }
    let is_name = |name: &str| {
        (1..=LONGEST_NAME).contains(&name.len())
            && name.chars().all(|it| it.is_ascii_alphanumeric() || "_-.".contains(it))
    };
    let fit = listed.into_iter().filter(|tool| {
        is_name(&tool.name) && tool.schema_as_json_value().to_string().len() <= LONGEST_SCHEMA
    });
    let tools = fit.map(|tool| {
        let description = cut(&tool.description.unwrap_or_default(), LONGEST_DESCRIPTION);
        (tool.name.into_owned(), McpTool { description, schema: (*tool.input_schema).clone() })
    });
    Ok(McpTools::new(tools.collect()))
}

fn cut(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{} [cut at {characters} characters]", &text[..end]),
        None => text.to_owned(),
    }
}
