use crate::{config, with_tools};

#[test]
fn a_difference_has_one_line_for_each_changed_path() {
    let older = config(
        &(with_tools("a: {allow_modify: on-confirmation, usage: Old}, b: ")
            + "system_instructions: \"One\\nTwo\\nThree\"\npermission_sets: {s: {permissions: {a.post: X}}}"),
    );
    let newer = config(
        &(with_tools(
            "a: {allow_modify: allowed, allow_read: false}, d: {confirmation_layout: [x, y]}",
        ) + "system_instructions: \"One\\n2\\nThree\"\npermission_sets: {s: }"),
    );
    assert_eq!(older.difference(&older).to_string(), "");
    assert_eq!(
        newer.difference(&older).to_string(),
        r#"~ system_instructions: lines ["Two"] -> ["2"]
- tool_configurations.c.tools.a.usage: "Old"
~ tool_configurations.c.tools.a.allow_modify: "on-confirmation" -> "allowed"
+ tool_configurations.c.tools.a.allow_read: false
- tool_configurations.c.tools.b: {}
+ tool_configurations.c.tools.d.confirmation_layout: ["x","y"]
- permission_sets.s.permissions."a.post": "X"
"#
    );
}

#[test]
fn switching_writes_off_resets_each_tool() {
    let writes = "t: {usage: U, allow_create: allowed, allow_modify: allowed, allow_delete: allowed, \
                  allow_bound_actions: allowed, actions: {post: allowed}}";
    let switched_off = |tools| config(&with_tools(tools).replace("true", "false"));
    let (on, off) = (config(&with_tools(writes)), switched_off(writes));
    for (newer, older, expected) in
        [(&off, &on, &switched_off("t: {usage: U}")), (&off, &off, &off), (&on, &on, &on)]
    {
        let mut newer = newer.clone();
        newer.reset_switched_off(older);
        assert_eq!(&newer, expected);
    }
}

#[test]
fn a_merge_adds_everything_or_nothing() {
    let mut merged = config("users: {ana: {roles: [admin]}}");
    merged.merge(config("users: {ana: {roles: [admin]}, bo: }")).unwrap();
    assert_eq!(
        merged.merge(config("users: {cy: , ana: }")).unwrap_err().to_string(),
        "`users.ana` is already defined differently. Rename or remove one of the two."
    );
    assert_eq!(merged, config("users: {ana: {roles: [admin]}, bo: }"));
}
