//! An MCP server's tools. To the gate each is an action of an object without records.
//!
//! A parameter that the server declares as a string is held as that text, and any other as JSON.

use std::sync::Arc;

use countersign_odata::{Action, EntitySet, Field};
use countersign_table::{Kind, Value};
use indexmap::IndexMap;
use serde_json::{Map, Value as Json};

use crate::{Address, Company, Object, Stop};

/// As many as survive a trip through a binary float, as which MCP libraries hold a number.
const MOST_DIGITS: usize = 15;

/// What a server says of one of its tools. None of it is trusted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct McpTool {
    pub description: String,
    /// The JSON Schema of its arguments.
    pub schema: Map<String, Json>,
}

/// By name.
pub type McpTools = Arc<IndexMap<String, McpTool>>;

impl Object {
    /// It is in no company, so only permission sets that hold in all companies reach it.
    pub fn mcp_server(name: &str, url: &str, tools: McpTools) -> Self {
        let action = |(name, tool): (&String, &McpTool)| Action {
            name: name.clone(),
            parameters: tool.parameters().collect(),
            returns_value: true,
        };
        let actions = tools.iter().map(action).collect();
        Self {
            connection: url.to_owned(),
            company: Company { id: String::new(), name: String::new() },
            address: Address::Mcp { tools },
            set: Arc::new(EntitySet { name: name.to_owned(), actions, ..EntitySet::default() }),
            metadata: Arc::default(),
        }
    }

    /// The tool behind an action, if this is an MCP server.
    pub fn mcp_tool(&self, action: &str) -> Option<&McpTool> {
        match &self.address {
            Address::Mcp { tools } => tools.get(action),
            _ => None,
        }
    }
}

impl McpTool {
    fn properties(&self) -> Option<&Map<String, Json>> {
        self.schema.get("properties")?.as_object()
    }

    fn parameters(&self) -> impl Iterator<Item = Field> {
        let required = self.schema.get("required").and_then(Json::as_array);
        self.properties().into_iter().flat_map(Map::keys).map(move |name| Field {
            nullable: !required.is_some_and(|names| names.iter().any(|it| it == name)),
            ..Field::new(name, Kind::Text)
        })
    }

    pub fn takes_text(&self, parameter: &str) -> bool {
        self.properties().and_then(|it| it.get(parameter)).is_some_and(|it| it["type"] == "string")
    }

    /// One argument as it is sent.
    pub fn argument(&self, parameter: &str, text: &str) -> Result<Json, Stop> {
        if self.takes_text(parameter) {
            return Ok(text.into());
        }
        check_numbers(text)?;
        serde_json::from_str(text).map_err(|error| {
            let problem = format!("must be JSON: {error}.");
            Stop::invalid_value(
                parameter.to_owned(),
                format!("it {problem}"),
                format!("{parameter} {problem}"),
            )
        })
    }

    /// Spells each value as it will be sent, so that the card and the journal hold just that.
    pub(crate) fn spell(&self, action: &Action, values: &mut [(usize, Value)]) -> Result<(), Stop> {
        let is_given = |position| values.iter().any(|(at, _)| *at == position);
        let mut fields = action.parameters.iter().enumerate();
        if let Some((_, field)) = fields.find(|(at, field)| !field.nullable && !is_given(*at)) {
            return Err(Stop::mandatory(field.name.clone(), &field.name));
        }
        for (at, value) in values {
            let name = &action.parameters[*at].name;
            if !self.takes_text(name) {
                *value = self.argument(name, &value.to_string())?.to_string().as_str().into();
            }
        }
        Ok(())
    }
}

/// Refuses JSON with a number that an MCP library, at either end, could have rounded or may yet.
pub fn check_numbers(json: &str) -> Result<(), Stop> {
    let mut in_string = false;
    let mut is_escaped = false;
    let mut words = json.split(|character: char| {
        let was_escaped = std::mem::replace(&mut is_escaped, false);
        match character {
            '\\' => is_escaped = !was_escaped,
            '"' if !was_escaped => in_string = !in_string,
            _ => {}
        }
        in_string || !matches!(character, '0'..='9' | '.' | '-' | '+' | 'e' | 'E')
    });
    match words.find(|word| !is_safe(word)) {
        None => Ok(()),
        Some(number) => Err(Stop::Invalid(format!(
            "The number {number:.40} has more than {MOST_DIGITS} digits, which MCP cannot carry \
             exactly. Give it as a string."
        ))),
    }
}

fn is_safe(word: &str) -> bool {
    let (mantissa, exponent) = word.split_once(['e', 'E']).unwrap_or((word, ""));
    let significant = mantissa.trim_start_matches(['-', '0', '.']);
    let significant =
        if mantissa.contains('.') { significant.trim_end_matches('0') } else { significant };
    let digits = significant.bytes().filter(u8::is_ascii_digit).count();
    let is_in_range = exponent.is_empty()
        || exponent.parse::<i8>().is_ok_and(|it| usize::from(it.unsigned_abs()) < MOST_DIGITS);
    digits <= MOST_DIGITS && is_in_range
}

#[cfg(test)]
mod tests {
    use super::check_numbers;

    #[test]
    fn only_a_number_that_a_float_could_change_is_refused() {
        let exact = r#"[9999999999999.99, -0.000123456789012345, 1.500000000000000000, 1e-7, true,
            false, {"12345678901234567890": "\" 12345678901234567890 \\"}, 1]"#;
        assert!(check_numbers(exact).is_ok());
        for number in ["99999999999999.99", "9007199254740993", "1.00000000000000000001", "1e-400"]
        {
            let refusal = check_numbers(&format!(r#"{{"a\\": [{number}]}}"#)).unwrap_err();
            assert!(refusal.to_string().starts_with(&format!("The number {number} has more")));
        }
    }
}
