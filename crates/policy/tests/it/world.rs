//! An agent `desk` on the company, and the loop that answers its gate's questions.

use std::collections::HashMap;
use std::sync::Arc;

use countersign_config::Config;
use countersign_journal::{
    Approval, ApprovalId, CallId, Change, Child, Draft, Key, Operation, Plan, Proposal, Signature,
    SimilarWrites, Values,
};
use countersign_odata::{Metadata, Record};
use countersign_policy::{
    Asking, BindError, Catalogue, Confirmation, Facts, Gate, Judgement, Lookup, Paper, Policy,
    PriorWork, Question, Scan, Stop, Under, WritePermit,
};

use crate::company;

pub fn yaml<T: serde::de::DeserializeOwned>(text: &str) -> T {
    serde_saphyr::from_str(text).unwrap()
}

pub struct World {
    pub config: Config,
    pub above: Vec<String>,
    pub prior: PriorWork,
    pub similar: SimilarWrites,
    /// The service name of a tool whose connection gave no answer.
    pub unreachable: &'static str,
    metadata: Arc<Metadata>,
    rows: HashMap<String, Vec<Record>>,
}

impl World {
    /// `tools` are the entries of a YAML flow mapping. Everyone holds every right.
    pub fn new(tools: &str) -> Self {
        let config = format!(
            r#"
connections: {{erp: {{url: "https://erp.invalid/BC", time_zone: Asia/Tokyo}}}}
tool_configurations: {{main: {{allow_write_operations: true, tools: {{{}}}}}}}
permission_sets: {{all: {{permissions: {{"*": RIMDX}}}}}}
users:
  ana: {{permission_sets: [all], defaults: {{salesperson: AN}}}}
  maria: {{permission_sets: [all]}}
  omar: {{permission_sets: [all]}}
agents: {{desk: {{users: ["*"], tool_configurations: [main], permission_sets: [all]}}}}"#,
            tools.replace('\n', " ")
        );
        let mut world = Self {
            config: yaml(&config),
            above: Vec::new(),
            prior: PriorWork::default(),
            similar: SimilarWrites::default(),
            unreachable: "",
            metadata: company::metadata(),
            rows: HashMap::new(),
        };
        company::ROWS.iter().for_each(|(set, pairs)| world.add(set, pairs));
        world
    }

    pub fn add(&mut self, set: &str, pairs: &str) {
        self.rows
            .entry(set.into())
            .or_default()
            .push(company::record(&self.metadata.sets[set], pairs));
    }

    /// Replaces the record that has the same key, as someone else working in BC might.
    pub fn replace(&mut self, set: &str, pairs: &str) {
        let new = company::record(&self.metadata.sets[set], pairs);
        let rows = self.rows.get_mut(set).unwrap();
        let at = rows.iter().position(|old| old.values[0] == new.values[0]).unwrap();
        rows[at] = new;
    }

    /// Gives a user, or else an agent, a set of its own with just these permissions.
    pub fn grant(&mut self, who: &str, permissions: &str) {
        let set = yaml(&format!("permissions: {{{permissions}}}"));
        self.config.permission_sets.insert(who.into(), set);
        match self.config.users.get_mut(who) {
            Some(user) => user.permission_sets = vec![who.into()],
            None => self.config.agents[who].permission_sets = vec![who.into()],
        }
    }

    pub fn profile(&mut self, profile: &str) {
        self.config.profiles.insert("lean".into(), yaml(profile));
        self.config.agents["desk"].profile = Some("lean".into());
    }

    /// Puts an agent `front` with these tools above `desk`.
    pub fn delegated_by(&mut self, tools: &str) {
        let configuration = yaml(&format!("{{allow_write_operations: true, tools: {{{tools}}}}}"));
        self.config.tool_configurations.insert("front".into(), configuration);
        let agent = yaml("{users: ['*'], tool_configurations: [front], permission_sets: [all]}");
        self.config.agents.insert("front".into(), agent);
        self.above.push("front".into());
    }

    pub fn catalogue(&self) -> Catalogue {
        let mut catalogue = Catalogue::bind(&self.config, "desk", |name| {
            let tool = &self.config.tool_configurations["main"].tools[name];
            if name == self.unreachable {
                return Err(BindError::Unreachable("The connection is down.".into()));
            }
            Ok(company::object(&self.metadata, tool.object(name), tool.route()))
        });
        catalogue.delegated_by.clone_from(&self.above);
        catalogue
    }

    pub fn consult_as<T>(
        &self,
        user: &str,
        ask: impl Fn(Gate<'_>, &Facts) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let policy = Policy::new(self.config.clone());
        let catalogue = self.catalogue();
        let mut facts = Facts::default();
        loop {
            let questions = match ask(Gate { policy: &policy, catalogue: &catalogue, user }, &facts)
            {
                Err(Stop::Need(questions)) => questions,
                verdict => return verdict,
            };
            for question in questions {
                match question {
                    Question::Records { key, permit } => {
                        facts.learn_records(key, Ok(self.scan(&permit)))
                    }
                    Question::Similar { effect, .. } => facts.learn_similar(effect, self.similar),
                    Question::Paper(file) => facts.learn_paper(file, Paper::Other),
                    Question::Gap { key, .. } => facts.learn_gap(key, false),
                    Question::GrowthInDoubt { document } => {
                        facts.learn_growth_in_doubt(document, Some(0.into()))
                    }
                }
            }
        }
    }

    pub fn consult<T>(&self, ask: impl Fn(Gate<'_>, &Facts) -> Result<T, Stop>) -> Result<T, Stop> {
        self.consult_as("ana", ask)
    }

    pub fn scan(&self, scan: &Scan) -> Vec<Record> {
        let has_parent = |row: &Record| match &scan.under {
            Some(Under::Each { parents, link }) => self
                .scan(parents)
                .iter()
                .any(|it| link.children_of(&it.values).matches(&row.values)),
            _ => true,
        };
        let rows = self.rows.get(&scan.object.set.name).into_iter().flatten();
        rows.filter(|row| scan.filter.matches(&row.values) && has_parent(row)).cloned().collect()
    }

    /// The numbers, or else the ids, of the rows found; or the refusal.
    pub fn look_up(&self, lookup: Lookup<'_>) -> String {
        match self.consult(|gate, facts| gate.read(&lookup, facts)) {
            Ok(reading) => {
                let rows = self.scan(&reading.permit);
                let labels = rows.iter().map(|row| reading.tool.label(&row.values));
                shorten(&labels.collect::<Vec<_>>().join(" "))
            }
            Err(stop) => stop.to_string(),
        }
    }

    pub fn list(&self, tool: &str) -> String {
        self.look_up(Lookup { tool, ..Lookup::default() })
    }

    pub fn judge(&self, proposal: &Proposal, approved: Option<&[Plan]>) -> Result<Judgement, Stop> {
        self.consult(|gate, facts| gate.judge(proposal, 0, approved, &self.prior, facts))
    }

    pub fn verdict(&self, change: Change) -> String {
        self.verdict_on(vec![change])
    }

    pub fn verdict_on(&self, changes: Vec<Change>) -> String {
        summary(self.judge(&proposal(changes), None))
    }

    pub fn permit(&self, change: Change) -> WritePermit {
        match self.judge(&proposal(vec![change]), None) {
            Ok(Judgement::Send(mut permits)) => permits.remove(0).unwrap(),
            other => panic!("{}", summary(other)),
        }
    }

    pub fn approval(&self, changes: Vec<Change>) -> Approval {
        let proposal = proposal(changes);
        opened(self.judge(&proposal, None), proposal)
    }

    fn signature(&self, approval: &Approval, by: &str) -> Result<Signature, Stop> {
        let asking = Asking {
            approval,
            requester: "ana",
            initiators: self.prior.initiators.clone(),
            agents: ["desk"].into_iter().chain(self.above.iter().map(String::as_str)).collect(),
            responders: None,
            forwardings: &[],
            requested: approval.proposal.made,
        };
        let policy = Policy::new(self.config.clone());
        let panel = policy.panel(&asking, asking.requested);
        panel.deciders().signature_of(by).cloned().ok_or_else(|| panel.refusal(by))
    }

    /// What becomes of the proposal once `by` approves it with `edits`.
    pub fn approve(&self, approval: &Approval, by: &str, edits: &str) -> Result<Judgement, Stop> {
        let (by, edits) = (self.signature(approval, by)?, values(edits));
        let edited = self
            .consult(|gate, facts| gate.countersign(approval, &by, &edits, &self.prior, facts))?;
        let plans = if edited.is_empty() { &approval.plans } else { &edited };
        self.judge(&approval.signed(by, &edits).proposal, Some(plans))
    }
}

/// Made late on 1 March in UTC, which is 2 March for the connection.
pub fn proposal(changes: Vec<Change>) -> Proposal {
    let made = "2027-03-01T20:00:00Z".parse().unwrap();
    Proposal::new(CallId::fresh(), changes, Some("Asked for".into()), made)
}

pub fn opened(judgement: Result<Judgement, Stop>, proposal: Proposal) -> Approval {
    let Ok(Judgement::Confirm(asked)) = judgement else { panic!("{}", summary(judgement)) };
    let Confirmation { plans, card, approvers, stake, is_for_responders, .. } = *asked;
    let id = ApprovalId::fresh();
    let expires = proposal.made;
    Approval {
        id,
        expires,
        proposal,
        plans,
        card,
        approvers,
        stake,
        state: None,
        is_for_responders,
    }
}

/// `send` and the values, `confirm` and the concerns' keys, or the refusal.
pub fn summary(judgement: Result<Judgement, Stop>) -> String {
    let row = |row: Result<WritePermit, Stop>| match row {
        Ok(permit) => format!("send{}", spelt(&permit.intent.plan.draft)),
        Err(stop) => stop.to_string(),
    };
    shorten(&match judgement {
        Ok(Judgement::Send(rows)) => rows.into_iter().map(row).collect::<Vec<_>>().join(" | "),
        Ok(Judgement::Confirm(asked)) => {
            let keys: Vec<String> = asked.card.concerns.iter().map(|it| it.key()).collect();
            format!("confirm {}", keys.join(", "))
        }
        Ok(Judgement::Repeats(rows)) => format!("repeats {rows:?}"),
        Err(stop) => stop.to_string(),
    })
}

fn spelt(draft: &Draft) -> String {
    let values = draft.values.iter().map(|(name, value)| format!(" {name}={value}"));
    values.chain(draft.children.iter().map(|child| format!(" [{}]", spelt(child).trim()))).collect()
}

pub fn shorten(text: &str) -> String {
    text.replace("00000000-0000-0000-0000-0000000000", "#")
}

/// From `name=value` pairs, in which `#11` is a GUID and `~` a space.
pub fn values(pairs: &str) -> Values {
    let pairs = pairs.split_whitespace().filter_map(|pair| pair.split_once('='));
    pairs.map(|(name, text)| (name.into(), expand(text))).collect()
}

fn expand(text: &str) -> String {
    text.strip_prefix('#').map_or_else(|| text.replace('~', " "), company::guid)
}

pub fn key(text: &str) -> Key {
    if text.contains('=') { Key::Fields(values(text)) } else { Key::Text(expand(text)) }
}

pub fn create(tool: &str, pairs: &str) -> Change {
    Change { values: values(pairs), ..Change::new(tool, Operation::Create) }
}

pub fn create_under(parent: &str, tool: &str, pairs: &str) -> Change {
    Change { parent: Some(key(parent)), ..create(tool, pairs) }
}

pub fn with(mut header: Change, tool: &str, lines: &[&str]) -> Change {
    let lines = lines.iter().map(|pairs| Child { values: values(pairs), ..Child::default() });
    header.children.insert(tool.into(), lines.collect());
    header
}

pub fn quote(header: &str, lines: &[&str]) -> Change {
    with(create("salesQuotes", header), "salesQuoteLines", lines)
}

pub fn modify(tool: &str, record: &str, pairs: &str) -> Change {
    Change { operation: Operation::Modify, key: Some(key(record)), ..create(tool, pairs) }
}

pub fn delete(tool: &str, record: &str) -> Change {
    Change { operation: Operation::Delete, ..modify(tool, record, "") }
}

pub fn action(tool: &str, record: &str, name: &str, pairs: &str) -> Change {
    Change { operation: Operation::Action(name.into()), ..modify(tool, record, pairs) }
}

/// The settings of a tool that may do anything unasked.
const FREE: &str = "allow_create: allowed, allow_modify: allowed, allow_delete: allowed, \
    allow_bound_actions: allowed";

/// Tools that may do anything unasked, each with further settings.
pub fn free(tools: &[(&str, &str)]) -> World {
    let tools: Vec<String> =
        tools.iter().map(|(name, more)| format!("{name}: {{{FREE}, {more}}}")).collect();
    World::new(&tools.join(", "))
}
