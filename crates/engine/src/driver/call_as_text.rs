//! Tells a call that a model wrote out as text from an answer that only speaks of one. Nothing is
//! read out of such text: it is never run.

/// What chat templates put before a call, without spaces.
const TAGS: [&str; 8] = [
    "<tool_call>",
    "<|tool_call",
    "<toolcall>",
    "[TOOL_CALLS]",
    "<|python_tag|>",
    "<function_call",
    "<function=",
    "<invokename=",
];

const LABELS: [&str; 6] = ["tool", "tool_call", "call", "calling", "function", "action"];
const FENCE: &str = "```";
/// What may stand between an argument's name and its value.
const SIGNS: [char; 2] = [':', '='];

pub(super) struct Conversation<'a> {
    /// The verbs that the model was offered.
    pub verbs: Vec<&'a str>,
    /// Those that it has called.
    pub called: Vec<&'a str>,
    /// The person's last message.
    pub request: &'a str,
}

impl Conversation<'_> {
    pub fn is_call(&self, answer: &str) -> bool {
        if self.lists_arguments(answer) && !self.asks_to_see_a_call() {
            return true;
        }
        if self.leaves_the_work_to_the_reader(answer) {
            return true;
        }
        if self.verbs.is_empty() || !self.holds_call(answer) {
            return false;
        }
        let is_presented =
            answer.contains(FENCE) || answer.lines().any(|it| self.begins_as_prose(it));
        if is_presented && self.asks_to_see_a_call() {
            return false;
        }
        self.holds_call(&Vec::from_iter(answer.lines().map(|line| self.unquoted(line))).join("\n"))
    }

    fn holds_call(&self, text: &str) -> bool {
        self.holds_call_in_lines(text)
            || self.holds_call_in_brackets(text)
            || text.lines().any(|line| self.is_command(line))
    }

    /// A plan that names a verb which was not called, and leads in to a list of arguments.
    fn lists_arguments(&self, text: &str) -> bool {
        // A verb of one word, such as `undo`, is plain English too.
        let is_planned =
            |verb: &&str| verb.contains('_') && text.contains(verb) && !self.called.contains(verb);
        let lines = lines_without(text, &['`', '*']);
        self.verbs.iter().any(is_planned)
            && lines.array_windows().any(|[line, next]| {
                ["parameters:", "arguments:", "filters:"].iter().any(|it| line.trim().ends_with(it))
                    && after_key(next.trim_start_matches([' ', '-']), &SIGNS).is_some()
            })
    }

    /// With no call made at all, it gives SQL or a tool's filter that nobody asked to see.
    fn leaves_the_work_to_the_reader(&self, text: &str) -> bool {
        let request = self.request.to_lowercase();
        let is_asked = ["sql", "query", "filter", "tool"].iter().any(|it| request.contains(it));
        let is_shown = text.contains("```sql") || text.contains("` tool with the following");
        is_shown && !is_asked && self.called.is_empty() && self.verbs.contains(&"query_data")
    }

    /// A stage direction such as `[tool: anything]`, or a verb with its arguments as a shell has them.
    fn is_command(&self, line: &str) -> bool {
        let bare = line.trim_start_matches(|it: char| !it.is_alphanumeric());
        let mut words = bare.split([' ', ':', ',', ']']).filter(|it| !it.is_empty());
        let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        let is_label = first == "tool" && bare.starts_with("tool:")
            || LABELS.iter().any(|it| it.eq_ignore_ascii_case(first))
                && self.verbs.contains(&second);
        let is_direction = line.trim_start().starts_with('[') && !line.contains("](");
        let is_argument = second.starts_with("--") && second.len() > 2
            || second.starts_with(['"', '\''])
            || after_key(second, &['=']).is_some();
        is_direction && (is_label || self.verbs.contains(&first))
            || self.verbs.contains(&first) && is_argument
    }

    /// A verb on a line of its own, perhaps after a label, or the argument `tool`; and an argument on the next.
    fn holds_call_in_lines(&self, text: &str) -> bool {
        let lines = lines_without(text, &['`', '*', '"', '\'']);
        lines.array_windows().any(|[line, next]| {
            let line = line.trim().trim_end_matches(':');
            let name = after_key(line.trim_start_matches("- "), &SIGNS).unwrap_or(line);
            let next = next.trim();
            // A capital begins a sentence about the verb.
            let is_argument =
                next.starts_with(char::is_lowercase) && after_key(next, &SIGNS).is_some();
            let is_named = self.verbs.contains(&name.trim()) || line.starts_with("tool:");
            is_named && (is_argument || next.starts_with("Action Input:"))
        })
    }

    /// A reply may be cut short, so this does not parse.
    fn holds_call_in_brackets(&self, text: &str) -> bool {
        let text = text.replace("```json", "").replace('\'', "\"");
        let text: String =
            text.chars().filter(|it| !it.is_whitespace() && !"`*".contains(*it)).collect();
        let has_arguments =
            ["\"arguments\":{", "\"arguments\":\"{"].iter().any(|it| text.contains(it));
        let is_called = |verb: &&str| {
            let keys = ["name", "function", "tool", "action"];
            keys.iter().any(|key| {
                text.contains(&format!("\"{key}\":\"{verb}\",\"")) && text.contains("\":{")
            }) || text.split(verb).skip(1).any(begins_arguments)
        };
        TAGS.iter().any(|tag| text.contains(tag))
            || text.contains("tool=\"")
            || has_arguments && text.contains("\"name\":\"")
            || self.verbs.iter().any(is_called)
    }

    /// A sentence quotes what it has in backticks, and may report a call that was really made.
    fn unquoted(&self, line: &str) -> String {
        let outside: String = line.split('`').step_by(2).collect();
        if line.contains(FENCE) || !self.begins_as_prose(&outside) {
            return line.to_owned();
        }
        let goes_on =
            !outside.trim_end().trim_end_matches('.').ends_with([')', '}', ']', '>', '{', '(']);
        let reports =
            goes_on && self.called.iter().any(|verb| outside.contains(&format!("{verb}(")));
        if reports { String::new() } else { outside }
    }

    fn begins_as_prose(&self, line: &str) -> bool {
        let start = line.split(['{', '[', '<', '(', '"']).next().unwrap_or_default();
        let mut words = start.split(|it: char| !it.is_alphanumeric() && it != '_');
        words.any(|word| word.chars().any(char::is_alphabetic) && !self.verbs.contains(&word))
    }

    fn asks_to_see_a_call(&self) -> bool {
        let request = self.request.to_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| request.contains(word));
        let calls =
            ["tool call", "tool_call", "function call", "the call", "which call", "what call"];
        let explaining =
            ["explain", "example", "look like", "syntax", "how do", "how would", "would you use"];
        has(&calls)
            && (has(&explaining) || has(&["show", "quote", "write", "print", "what", "which"]))
            || has(&self.verbs) && has(&explaining)
    }
}

/// The lines that hold something besides `marks`, with those taken out.
fn lines_without(text: &str, marks: &[char]) -> Vec<String> {
    let lines = text.lines().map(|line| line.replace(marks, ""));
    lines.filter(|line| !line.trim().is_empty()).collect()
}

/// Whether `text`, which follows a verb's name, is `({`, `(tool=`, `{"` or `{tool:`.
fn begins_arguments(text: &str) -> bool {
    match text.strip_prefix('(') {
        Some(inside) => inside.starts_with('{') || after_key(inside, &['=']).is_some(),
        None => (text.trim_start_matches(['"', ':']).strip_prefix('{'))
            .is_some_and(|inside| inside.starts_with('"') || after_key(inside, &SIGNS).is_some()),
    }
}

/// What follows a name and one of `signs`.
fn after_key<'a>(text: &'a str, signs: &[char]) -> Option<&'a str> {
    let rest = text.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
    rest.trim_start().strip_prefix(signs).filter(|_| rest.len() < text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    const ARGUMENTS: &str = r#"{"tool": "customers", "top": 3}"#;

    fn is_call(request: &str, answer: &str) -> bool {
        let verbs = vec!["lookup_data", "query_data", "undo"];
        let conversation = Conversation { verbs, called: vec!["query_data"], request };
        conversation.is_call(&answer.replace("ARGS", ARGUMENTS))
    }

    #[test]
    fn each_way_of_writing_a_call_out_is_found() {
        for answer in [
            r#"{"name": "lookup_data", "arguments": ARGS}"#,
            r#"[{"arguments": ARGS, "name": "customers"}]"#,
            r#"{"type": "function", "name": "lookup_data", "parameters": ARGS}"#,
            r#"{"function": {"name": "lookup_data", "arguments": "{\"tool\": \"cust"#,
            "<tool_call>\n{\"name\": \"lookup_data\", \"arguments\": ARGS}\n</tool_call>",
            r#"<|tool_call|>[{"name": "lookup_data", "argu"#,
            "[TOOL_CALLS]lookup_data",
            "I will look that up.\n```json\n{\n  \"name\": \"lookup_data\",\n  \"arguments\": ARGS\n}\n```",
            "**lookup_data**\n```json\nARGS\n```",
            "lookup_data(ARGS)",
            "`lookup_data(ARGS)`",
            "Let me run lookup_data(tool='customers') for you.",
            "Next I run query_data(ARGS)",
            "Here it is:\n\n```\nquery_data\nsql: SELECT SUM(amount) FROM ledger\ntop: 1\n```",
            "The plan:\n```\ntool: lookup_data\nparameters:\n  tool: customers\n```\nShall I?",
            "- name: \"lookup_data\"\n  arguments:\n    tool: customers",
            "lookup_data:\n  tool = customers",
            "Action: lookup_data\nAction Input: customers",
            "Here it is:\n```\n`lookup_data {tool: \"customers\", top: 3}`\n\nThen I go on.\n```",
            "Here is the call:\n```\ntool = 'ledger'; filter = \"accountNumber = '6500'\";\n```",
            "I will run it:\n```\nlookup_data --tool customers --top 3\n```",
            "lookup_data tool=customers top=3",
            "I'll run the query:\n```\ntool: \"ledger\"\nfilter: \"fiscalYear = 2027\"\n```",
            "Now I will ask.\n\n[tool: journalLines]\nThe line has been created.",
            "[Calling lookup_data with the filter]",
            "1. Use the `lookup_data` tool with the following parameters:\n   - `tool`: customers",
            "[query_data, with these parameters:\n- sql: SELECT 1]",
        ] {
            assert!(is_call("Who owes most?", answer), "{answer}");
            assert!(is_call("Use lookup_data to show who owes most", answer), "{answer}");
        }
        assert!(is_call("Show the tool call", "lookup_data(ARGS)"));
    }

    #[test]
    fn a_query_in_place_of_any_call_is_one_unless_it_was_asked_for() {
        let is_call = |called, request, answer| {
            Conversation { verbs: vec!["query_data"], called, request }.is_call(answer)
        };
        for answer in [
            "Please run this:\n```sql\nSELECT SUM(amount) FROM sales\n```",
            "I would use the `ledger` tool with the following filter:\n```\nfiscalYear = 2026\n```",
        ] {
            assert!(is_call(vec![], "What did we sell?", answer));
            assert!(!is_call(vec![], "Write the SQL for our sales", answer));
            assert!(!is_call(vec!["query_data"], "What did we sell?", answer));
        }
    }

    #[test]
    fn an_answer_that_speaks_of_a_call_is_an_answer() {
        for (request, answer) in [
            ("Who owes most?", "I used lookup_data (on customers), and you can undo (or keep) it."),
            ("Who owes most?", "I ran query_data(ARGS) and found three."),
            ("What can you do?", "**lookup_data**\nPurpose: it reads rows."),
            (
                "What can you do?",
                "- lookup_data -- reads rows\n[undo](docs/undo.md)\n[Action required]",
            ),
            ("Draft an agent", "```yaml\ntools:\n  - lookup_data\nmodel: main\n```"),
            ("Who owes most?", "Alder does, by query_data\nsource: the ledger"),
            ("Who owes most?", "Alder does, by query_data (source: the ledger)"),
            ("Who owes most?", "Alder does. I ran `query_data` with these filters:\n- open: true"),
            ("Explain lookup_data", "`lookup_data` has these parameters:\n- `tool`: what to read"),
            ("Who owes most?", "Nothing to undo. I used these filters:\n- Period: March"),
            ("Wie geht das?", "Mit `lookup_data(ARGS)` liest man Kunden."),
            ("As JSON, please", "```json\n{\"name\": \"Alder\", \"parameters\": {\"a\": 1}}\n```"),
            ("Explain lookup_data", "It reads rows:\n```\nlookup_data(ARGS)\n```"),
            (
                "Show me the tool call",
                "```json\n{\"name\": \"lookup_data\", \"arguments\": ARGS}\n```",
            ),
        ] {
            assert!(!is_call(request, answer), "{answer}");
        }
    }
}
