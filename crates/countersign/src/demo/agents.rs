//! The demo's configuration: the `init` templates, filled in for the sandbox and put together.

use countersign_config::{Config, Handoff, Problems, Role, TEMPLATES, Template, load_files};

use super::USER;

const APPROVER: &str = "controller";
pub(super) const ASSISTANT: &str = "assistant";
/// Its assistant is a lesser one than that of `books`.
const LEFT_OUT: &str = "lookups";

const BLANKS: [(&str, &str); 4] = [
    ("YOUR-USER-NAME", USER),
    ("YOUR-APPROVER-NAME", APPROVER),
    ("YOUR-JOURNAL-CODE", "AGENT"),
    ("YOUR-PAYMENT-JOURNAL-CODE", "GENERAL"),
];

pub(super) fn assemble() -> Result<Config, Problems> {
    let mut all = Config::default();
    for template in TEMPLATES.iter().filter(|it| it.name != LEFT_OUT) {
        let part = filled(template)?;
        all.providers.extend(part.providers);
        all.models.extend(part.models);
        all.connections.extend(part.connections);
        all.tool_configurations.extend(part.tool_configurations);
        all.permission_sets.extend(part.permission_sets);
        all.workload_types.extend(part.workload_types);
        all.agents.extend(part.agents);
        all.users.extend(part.users);
    }
    for (name, role) in [(USER, Role::Admin), (APPROVER, Role::Auditor)] {
        let user = all.users.entry(name.to_owned()).or_default();
        user.permission_sets = all.permission_sets.keys().map(|it| it.as_str().into()).collect();
        user.roles = vec![role];
    }
    let mut specialists = Vec::new();
    for (id, agent) in all.agents.iter_mut().filter(|(id, it)| it.general && *id != ASSISTANT) {
        agent.general = false;
        let label = agent.name.clone().unwrap_or_default();
        specialists.push(Handoff { label, agent: id.clone(), send: true, ..Handoff::default() });
    }
    all.agents.entry(ASSISTANT.to_owned()).or_default().handoffs = specialists;
    Ok(all)
}

fn filled(template: &Template) -> Result<Config, Problems> {
    let fill = |&(path, text): &(&'static str, &str)| {
        let text = if path == "services.yaml" {
            include_str!("../../demo/countersign.yaml")
        } else {
            text
        };
        (path, BLANKS.iter().fold(text.to_owned(), |text, (blank, it)| text.replace(blank, it)))
    };
    let files: Vec<_> = template.files.iter().map(fill).collect();
    let files: Vec<_> = files.iter().map(|(path, text)| (*path, text.as_str())).collect();
    Ok(load_files(&files)?.config)
}
