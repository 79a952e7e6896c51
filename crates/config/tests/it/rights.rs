use countersign_config::{Config, PermissionSet, Rights};

use crate::{CONNECTION, config};

#[test]
fn excluding_one_action_leaves_the_others() {
    let config = config(
        "permission_sets:
           all: {permissions: {'*': RX, Cust. Ledger Entry: M}, exclude: [mail]}
           mail: {permissions: {salesInvoices.send: X, employees: R}}",
    );
    let all = config.rights("all");
    let actions = ["send", "post"].map(|it| all.grants("salesInvoices", Some(it), Rights::EXECUTE));
    assert_eq!(actions, [false, true]);
    let reads = ["employees", "Employees"].map(|it| all.grants(it, None, Rights::READ));
    assert_eq!(reads, [false, true]);
    assert!(all.grants("Cust. Ledger Entry", None, Rights::READ | Rights::MODIFY));
    assert!(!config.rights("mail").grants("salesInvoices", None, Rights::EXECUTE));
}

#[test]
fn a_broken_set_grants_nothing() {
    for broken in ["missing", "a"] {
        let mut config = config("permission_sets: {a: {permissions: {'*': R}}}");
        config.permission_sets["a"].exclude.push(broken.into());
        assert!(!config.rights("a").grants("customers", None, Rights::READ));
    }
}

fn naively(config: &Config, set: &str, object: &str, action: Option<&str>, right: Rights) -> bool {
    let set = &config.permission_sets[set];
    let keys = ["*".into(), object.into(), format!("{object}.{}", action.unwrap_or("none"))];
    let own = keys.iter().any(|key| set.permissions.get(key).is_some_and(|it| it.contains(right)));
    let any = |sets: &[String]| sets.iter().any(|it| naively(config, it, object, action, right));
    (own || any(&set.include)) && !any(&set.exclude)
}

#[test]
fn flattened_sets_agree_with_a_naive_model() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let mut config = Config::default();
        for number in 0..6 {
            let mut set = PermissionSet::default();
            for _ in 0..random.usize(..4) {
                let key = random.choice(["*", "a", "b", "a.x", "a.y", "b.x"]).unwrap();
                let letters = random.choice(["R", "X", "RX"]).unwrap().to_owned();
                set.permissions.insert(key.into(), letters.try_into().unwrap());
            }
            for earlier in 0..number {
                match random.u8(..5) {
                    0 | 1 => set.include.push(earlier.to_string()),
                    2 => set.exclude.push(earlier.to_string()),
                    _ => {}
                }
            }
            config.permission_sets.insert(number.to_string(), set);
        }
        let resolved = config.rights("5");
        for object in ["a", "b", "c"] {
            for action in [None, Some("x"), Some("y"), Some("z")] {
                for right in [Rights::READ, Rights::EXECUTE] {
                    let expected = naively(&config, "5", object, action, right);
                    assert_eq!(resolved.grants(object, action, right), expected, "{config:?}");
                }
            }
        }
    }
}

#[test]
fn an_agent_reaches_only_enabled_and_active_tools() {
    let config = config(&format!(
        "{CONNECTION}providers: {{p: {{kind: scripted}}}}
tool_configurations: {{on: {{tools: {{a: }}}}, off: {{active: false, tools: {{b: }}}}, spare: {{tools: {{c: }}}}}}
agents:
  x: {{tool_configurations: [on, off, {{name: spare, enabled: false}}]}}
  y: {{tool_configurations: [on], use_tools: false}}"
    ));
    let tools = |id| Vec::from_iter(config.tools_of(&config.agents[id]).map(|it| (it.0, it.2)));
    assert_eq!([tools("x"), tools("y")], [vec![("on", "a")], vec![]]);
    assert_eq!(config.connection_of(&config.tool_configurations["on"]).unwrap().0, "erp");
    assert_eq!(config.provider_of(&config.agents["x"]).unwrap().0, "p");
}
