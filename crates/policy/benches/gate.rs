//! What a decision and a binding cost as the catalogue grows:
//! `cargo bench -p countersign-policy --bench gate`.
//!
//! Every tool is on an object of its own, with 30 fields, a hidden one, a row filter and an
//! approval rule. The user, the agent and the agent above it each hold all 200 permission sets,
//! and the right asked for is in the last. The ERP's answers are in memory already.

#![allow(clippy::unwrap_used, clippy::panic)]

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use countersign_config::{Config, PermissionSet, Rights, ToolSettings};
use countersign_journal::{CallId, Change, Key, Operation, Proposal, SimilarWrites};
use countersign_odata::{EntitySet, Field, Metadata, Record};
use countersign_policy::{
    Address, Catalogue, Company, Facts, Gate, Judgement, Lookup, Object, Policy, PriorWork,
    Question, Stop,
};
use countersign_table::{Kind, Value};

const SETS: usize = 200;
const FIELDS: usize = 30;

const BASE: &str = r#"
connections: {erp: {url: "https://erp.invalid/BC"}}
tool_configurations: {main: {allow_write_operations: true}}
users: {ana: {}}
agents:
  desk: {users: ["*"], tool_configurations: [main]}
  front: {users: ["*"], tool_configurations: [main]}
"#;
const TOOL: &str = "
allow_modify: allowed
row_filter: field1 eq 'A'
field_rules: {field2: {hidden: true}}
approval_rules: [{when: field3 eq 'B'}]
";

fn configuration(objects: &[String]) -> Config {
    let mut config: Config = serde_saphyr::from_str(BASE).unwrap();
    let tool: ToolSettings = serde_saphyr::from_str(TOOL).unwrap();
    let tools = objects.iter().map(|name| (name.clone(), tool.clone()));
    config.tool_configurations["main"].tools = tools.collect();
    for (index, objects) in objects.chunks(objects.len() / SETS).enumerate() {
        let permissions = objects.iter().map(|name| (name.clone(), Rights::ALL)).collect();
        config.permission_sets.insert(
            format!("set{index}"),
            PermissionSet { permissions, ..PermissionSet::default() },
        );
    }
    let held: Vec<_> = config.permission_sets.keys().map(|name| name.as_str().into()).collect();
    config.agents.values_mut().for_each(|agent| agent.permission_sets.clone_from(&held));
    config.users["ana"].permission_sets = held;
    config
}

fn metadata(objects: &[String]) -> Arc<Metadata> {
    let fields: Vec<Field> =
        (0..FIELDS).map(|at| Field::new(format!("field{at}"), Kind::Text)).collect();
    let set = EntitySet { fields, key: vec![0], updatable: true, ..EntitySet::default() };
    let named =
        |name: &String| (name.clone(), Arc::new(EntitySet { name: name.clone(), ..set.clone() }));
    Arc::new(Metadata { sets: objects.iter().map(named).collect(), ..Metadata::default() })
}

/// The median of nine batches.
fn time<T>(batch: u32, work: impl Fn() -> T) -> Duration {
    let mut times = [(); 9].map(|()| {
        let start = Instant::now();
        (0..batch).for_each(|_| drop(black_box(work())));
        start.elapsed() / batch
    });
    times.sort();
    times[4]
}

/// Answers the gate's questions until it gives a permit.
fn facts_for(judge: impl Fn(&Facts) -> Result<Judgement, Stop>) -> Facts {
    let record = Record { values: vec![Value::from("A"); FIELDS], ..Record::default() };
    let mut facts = Facts::default();
    loop {
        let questions = match judge(&facts) {
            Err(Stop::Need(questions)) => questions,
            Ok(Judgement::Send(permits)) if permits[0].is_ok() => return facts,
            other => panic!("{other:?}"),
        };
        for question in questions {
            match question {
                Question::Records { key, .. } => facts.learn_records(key, Ok(vec![record.clone()])),
                Question::Paper(file) => facts.learn_paper(file, countersign_policy::Paper::Other),
                Question::Gap { key, .. } => facts.learn_gap(key, false),
                Question::GrowthInDoubt { document } => {
                    facts.learn_growth_in_doubt(document, Some(0.into()))
                }
                Question::Similar { effect, .. } => {
                    facts.learn_similar(effect, SimilarWrites::default())
                }
            }
        }
    }
}

fn measure(tools: usize) {
    let objects: Vec<String> = (0..tools).map(|index| format!("object{index}")).collect();
    let policy = Policy::new(configuration(&objects));
    let metadata = metadata(&objects);
    let resolve = |name: &str| {
        Ok(Object {
            connection: "erp".into(),
            company: Company { id: "1".into(), name: "Practice".into() },
            address: Address::Api { route: "v2.0".into() },
            set: metadata.sets[name].clone(),
            metadata: metadata.clone(),
        })
    };
    let bind = || Catalogue::bind(&policy.config, "desk", resolve);
    let mut catalogue = bind();
    catalogue.delegated_by.push("front".into());
    let gate = Gate { policy: &policy, catalogue: &catalogue, user: "ana" };
    let tool = &objects[tools - 1];

    let lookup =
        Lookup { tool, filter: Some("field4 eq 'A' and field5 ne 'B'"), ..Lookup::default() };
    let change = Change {
        key: Some(Key::Text("A".into())),
        values: [("field6".into(), "B".into())].into(),
        ..Change::new(tool, Operation::Modify)
    };
    let proposal = Proposal::new(CallId::fresh(), vec![change], None, jiff::Timestamp::now());
    let prior = PriorWork::default();
    let judge = |facts: &Facts| gate.judge(&proposal, 0, None, &prior, facts);
    let facts = facts_for(judge);

    let read = time(2_000, || gate.read(&lookup, &facts).unwrap());
    let write = time(2_000, || judge(&facts).unwrap());
    println!("{tools:>5} tools: read {read:.1?}, write {write:.1?}, binding {:.1?}", time(1, bind));
}

fn main() {
    [200, 1_000, 5_000].into_iter().for_each(measure);
}
