use std::collections::BTreeSet;

use countersign_config::{Code, Config, PermissionSet, Renamable};
use serde_json::json;

use crate::{config, every_key};

/// The path of every entry that can be renamed.
fn entries(config: &Config) -> Vec<Vec<String>> {
    let mut paths = Vec::new();
    for (section, entries) in json!(config).as_object().unwrap() {
        for (name, entry) in entries.as_object().into_iter().flatten() {
            paths.push(vec![section.clone(), name.clone()]);
            for tool in entry["tools"].as_object().into_iter().flat_map(|it| it.keys()) {
                paths.push(vec![section.clone(), name.clone(), "tools".into(), tool.clone()]);
            }
        }
    }
    paths.retain(|path| Renamable::at(&keys(path)).is_some());
    paths
}

fn keys(path: &[String]) -> Vec<&str> {
    path.iter().map(String::as_str).collect()
}

/// The settings in which the validator misses the entry at `path` once it is gone.
fn references(config: &Config, path: &[String]) -> Vec<Vec<String>> {
    let mut rest = json!(config);
    let (name, parents) = path.split_last().unwrap();
    let map = parents.iter().fold(&mut rest, |value, key| &mut value[key]);
    map.as_object_mut().unwrap().shift_remove(name);
    let errors = serde_json::from_value::<Config>(rest).unwrap().validate().err();
    let errors = errors.into_iter().flat_map(|it| it.0);
    errors.filter(|it| it.code == Code::UnknownName).map(|it| it.path).collect()
}

#[test]
fn a_rename_follows_every_reference_that_the_validator_knows() {
    let before = every_key();
    let mut kinds = BTreeSet::new();
    for path in entries(&before) {
        let mut after = before.clone();
        after.rename(Renamable::at(&keys(&path)).unwrap(), "renamed").unwrap();
        let warnings = after.validate().unwrap_or_else(|problems| panic!("{path:?}: {problems}"));
        assert_eq!(warnings.len(), before.validate().unwrap().len(), "{path:?}");

        let (old, parents) = path.split_last().unwrap();
        let new_path = [parents, &["renamed".to_owned()]].concat();
        let referring = references(&before, &path);
        assert_eq!(references(&after, &new_path), referring);
        for at in referring {
            let key = at.iter().rfind(|key| key.parse::<usize>().is_err()).unwrap();
            kinds.insert(format!("{}.{key}", at[0]));
        }

        after.rename(Renamable::at(&keys(&new_path)).unwrap(), old).unwrap();
        if let [_, configuration, _, service] = keys(&path)[..] {
            let was = &before.tool_configurations[configuration].tools[service];
            let tool = &mut after.tool_configurations[configuration].tools[service];
            assert_eq!(tool.object.as_deref(), Some(was.object(service)));
            tool.object.clone_from(&was.object);
        }
        assert_eq!(after.to_stored(), before.to_stored(), "{path:?}");
    }
    assert_eq!(
        Vec::from_iter(kinds),
        [
            "agents.permission_sets",
            "agents.profile",
            "agents.provider",
            "agents.tool_configurations",
            "groups.permission_sets",
            "models.provider",
            "permission_sets.exclude",
            "permission_sets.include",
            "tool_configurations.parent",
            "users.permission_sets",
        ]
    );
}

#[test]
fn a_rename_leaves_alone_what_only_shares_the_name() {
    let yaml = "connections: {erp: {url: 'https://bc.test'}}
tool_configurations:
  a: {tools: {NAME: {object: items}, lines: {parent: NAME}}}
  b: {tools: {same: , lines: {parent: same}}}
permission_sets: {same: {description: same}}";
    let mut renamed = config(&yaml.replace("NAME", "same"));
    renamed
        .rename(Renamable::ToolSettings { configuration: "a", service: "same" }, "other")
        .unwrap();
    assert_eq!(renamed, config(&yaml.replace("NAME", "other")));
}

#[test]
fn a_renamed_configuration_keeps_its_covering_set() {
    let mut config = every_key();
    let set = config.cover("sales", &PermissionSet::default(), &[], &[]);
    config.rename(Renamable::ToolConfiguration("sales"), "selling").unwrap();
    assert_eq!(config.covering_set("selling"), set);
}

#[test]
fn a_rename_from_a_missing_name_or_to_a_taken_one_changes_nothing() {
    let mut config = every_key();
    for (entry, code, path) in [
        (Renamable::PermissionSet("desk"), Code::DefinedTwice, "permission_sets.staff"),
        (Renamable::Profile("none"), Code::UnknownName, "profiles"),
        (
            Renamable::ToolSettings { configuration: "none", service: "a" },
            Code::UnknownName,
            "tool_configurations",
        ),
    ] {
        let problem = config.rename(entry, "staff").unwrap_err();
        assert_eq!((problem.code, problem.path.join(".")), (code, path.to_owned()));
    }
    assert_eq!(config, every_key());
}
