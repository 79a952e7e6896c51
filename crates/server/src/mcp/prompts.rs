//! Slash commands as MCP prompts, which a client offers as commands of its own.

use countersign_config::Prompt;
use rmcp::ErrorData;
use rmcp::model::{self, GetPromptResult, JsonObject, PromptArgument, PromptMessage, Role};

pub(super) fn listed(name: &str, prompt: &Prompt) -> model::Prompt {
    let arguments = prompt.defaults().into_iter().map(|(name, default)| match default {
        Some(default) => PromptArgument::new(name).with_description(format!("Default: {default}")),
        None => PromptArgument::new(name).with_required(true),
    });
    let description = Some(&prompt.description).filter(|it| !it.is_empty());
    model::Prompt::new(name, description, Some(arguments.collect()))
}

pub(super) fn filled(prompt: &Prompt, given: &JsonObject) -> Result<GetPromptResult, ErrorData> {
    let invalid = |message: String| ErrorData::invalid_params(message, None);
    let inputs = prompt.defaults();
    if let Some(name) = given.keys().find(|name| !inputs.contains_key(name.as_str())) {
        return Err(invalid(countersign_table::unknown("argument", name, inputs.into_keys())));
    }
    if let Some((name, _)) = given.iter().find(|(_, value)| !value.is_string()) {
        return Err(invalid(format!("Give `{name}` as a string.")));
    }
    // A client's form sends a field that was left alone as empty text.
    let text = prompt.fill(|name| given.get(name)?.as_str().filter(|it| !it.is_empty()));
    Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text.map_err(invalid)?)]))
}
