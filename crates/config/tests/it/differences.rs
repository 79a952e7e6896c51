//! The difference between two configurations, as data.

use countersign_config::{Change, Config};
use serde_json::{Value, json};

use crate::{config, every_key};

#[test]
fn a_change_holds_a_whole_entry_list_or_text() {
    let older = config(
        "system_instructions: \"One\\nTwo\"\nusers: {ana: {roles: [admin]}, bo: {roles: [auditor]}}",
    );
    let newer = config(
        "system_instructions: \"One\\n2\"\nprofiles: {a.b: }
users: {ana: {roles: [auditor, admin], defaults: {city: Bern}}}",
    );
    assert_eq!(
        json!(newer.difference(&older)),
        json!([
            {"path": ["system_instructions"], "kind": "changed", "old": "One\nTwo", "new": "One\n2"},
            {"path": ["users", "ana", "roles"], "kind": "changed", "old": ["admin"], "new": ["auditor", "admin"]},
            {"path": ["users", "ana", "defaults", "city"], "kind": "added", "new": "Bern"},
            {"path": ["users", "bo"], "kind": "removed", "old": {"roles": ["auditor"]}},
            {"path": ["profiles", "a.b"], "kind": "added", "new": {}},
        ])
    );
}

/// Shuffles the keys of every map, and removes or alters about one value in `rarity`.
fn disturb(value: &mut Value, rarity: u32, random: &mut fastrand::Rng) {
    match value {
        Value::Object(map) => {
            let mut entries: Vec<_> = std::mem::take(map).into_iter().collect();
            random.shuffle(&mut entries);
            entries.retain(|_| random.u32(..rarity) > 0);
            entries.iter_mut().for_each(|(_, value)| disturb(value, rarity, random));
            map.extend(entries);
        }
        _ if random.u32(..rarity) > 0 => {}
        Value::Array(items) => items.reverse(),
        Value::Bool(flag) => *flag = !*flag,
        Value::String(text) => text.push_str("\nmore"),
        Value::Number(_) | Value::Null => *value = json!(7),
    }
}

fn variant(of: &Value, random: &mut fastrand::Rng) -> Config {
    loop {
        let mut value = of.clone();
        disturb(&mut value, *random.choice(&[40, 400, u32::MAX]).unwrap(), random);
        if let Ok(config) = serde_json::from_value(value) {
            return config;
        }
    }
}

/// `config` with the value that `side` picks of each change.
fn with(config: &Config, changes: &[Change], side: fn(&Change) -> Option<&Value>) -> Config {
    let mut whole = json!(config);
    for change in changes {
        let (key, parents) = change.path.split_last().unwrap();
        let parent = parents.iter().fold(&mut whole, |value, key| &mut value[key]);
        match side(change) {
            Some(value) => parent[key] = value.clone(),
            None => drop(parent.as_object_mut().unwrap().shift_remove(key).unwrap()),
        }
    }
    serde_json::from_value(whole).unwrap()
}

/// How many lines add, change and remove something.
fn count_lines(text: &str) -> (usize, usize, usize) {
    let count = |sign| text.lines().filter(|line| line.starts_with(sign)).count();
    (count('+'), count('~'), count('-'))
}

#[test]
fn a_difference_is_empty_but_for_order_or_leads_from_either_side_to_the_other() {
    let whole = json!(every_key());
    let mut random = fastrand::Rng::with_seed(1);
    let mut empty = 0;
    for _ in 0..200 {
        let [older, newer] = [(); 2].map(|()| variant(&whole, &mut random));
        let difference = newer.difference(&older);
        // Maps of JSON are equal whatever the order of their keys.
        assert_eq!(difference.is_empty(), json!(older) == json!(newer));
        assert_eq!(difference.is_empty(), difference.to_string().is_empty());
        assert_eq!(with(&older, &difference.changes, |it| it.edit.after()), newer);
        assert_eq!(with(&newer, &difference.changes, |it| it.edit.before()), older);
        let (added, changed, removed) = count_lines(&difference.to_string());
        assert_eq!(count_lines(&older.difference(&newer).to_string()), (removed, changed, added));
        empty += usize::from(difference.is_empty());
    }
    assert!((10..150).contains(&empty), "{empty} of the pairs were equal");
}
