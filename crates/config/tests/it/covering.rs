use countersign_config::Assignment;

use crate::config;

#[test]
fn sets_cover_rights_between_them_in_whichever_company() {
    let config = config(
        "permission_sets:
          needed: {permissions: {salesQuotes: RI, salesQuotes.send: X}}
          read: {permissions: {'*': R}}
          write: {permissions: {salesQuotes: IX}}
          mail: {permissions: {salesQuotes.send: X}}
          silent: {include: [write], exclude: [mail]}",
    );
    let covers = |names: &[&str]| {
        let limited =
            |name: &&str| Assignment { company: Some("Larkspur".into()), ..(*name).into() };
        config.covers(&Vec::from_iter(names.iter().map(limited)), &config.permission_sets["needed"])
    };
    assert!(covers(&["read", "write"]));
    assert!(covers(&["needed"]));
    assert!(!covers(&[]));
    assert!(!covers(&["write"]));
    assert!(!covers(&["read", "mail"]));
}

#[test]
fn covering_adds_to_its_own_set_and_never_to_one_of_the_same_name() {
    let others = "sales: {permissions: {items: R}}, more: {permissions: {items: M, customers: R}}";
    let mut covered =
        config(&format!("permission_sets: {{{others}}}\nusers: {{ana: , bo: }}\nagents: {{a: }}"));
    for needed in ["sales", "more"] {
        let needed = covered.permission_sets[needed].clone();
        assert_eq!(covered.cover("sales", &needed, &["a".into()], &["ana".into()]), "sales 2");
    }
    let set = "{description: Covers the tools of sales, permissions: {items: RM, customers: R}}";
    let expected = format!(
        "permission_sets: {{{others}, sales 2: {set}}}
users: {{ana: {{permission_sets: [sales 2]}}, bo: }}
agents: {{a: {{permission_sets: [sales 2]}}}}"
    );
    assert_eq!(covered, config(&expected));
}
