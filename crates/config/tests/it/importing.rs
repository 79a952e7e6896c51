use countersign_config::import::{self, Imported};

use crate::{CONNECTION, config};

/// A tenant's permission line. Capitals are direct rights, and small letters indirect ones.
fn line(object_type: &str, id: u32, letters: &str, rest: &str) -> String {
    let names = ["Read", "Insert", "Modify", "Delete", "Execute"];
    let rights = letters.chars().map(|letter| {
        let name = names["RIMDX".find(letter.to_ascii_uppercase()).unwrap()];
        let level = if letter.is_uppercase() { "Yes" } else { "Indirect" };
        format!("<{name}Permission>{level}</{name}Permission>")
    });
    format!(
        "<TenantPermission><ObjectType>{object_type}</ObjectType><ObjectID>{id}</ObjectID>{}{rest}</TenantPermission>",
        String::from_iter(rights)
    )
}

pub fn table(id: u32, letters: &str) -> String {
    line("Table Data", id, letters, "")
}

const EXCLUDE: &str = "<PermissionType>Exclude</PermissionType>";
const FILTER: &str = "<SecurityFilter>Customer: Country/Region Code=US</SecurityFilter>";

fn related(how: &str, role: &str) -> String {
    format!(
        "<TenantPermissionSetRel><ObjectType>{how}</ObjectType>\
         <ObjectRelatedRoleId>{role}</ObjectRelatedRoleId></TenantPermissionSetRel>"
    )
}

pub fn xml(sets: &[(&str, &[String])]) -> String {
    let sets = sets.iter().map(|(role, lines)| {
        format!("\n<TenantPermissionSet RoleID=\"{role}\">{}</TenantPermissionSet>", lines.concat())
    });
    format!("<PermissionSets Version=\"2.0\">{}</PermissionSets>", String::from_iter(sets))
}

pub fn import(text: &str) -> Imported {
    import::file("f", text.as_bytes()).unwrap()
}

fn granted(imported: &Imported, role: &str) -> String {
    let permissions = imported.config.permission_sets[role].permissions.iter();
    Vec::from_iter(permissions.map(|(object, rights)| format!("{object} {rights}"))).join(", ")
}

/// What the set `A` grants.
fn grants(sets: &[(&str, &[String])]) -> String {
    granted(&import(&xml(sets)), "A")
}

#[test]
fn words_and_numbers_import_alike() {
    let old = |values: [&str; 4]| {
        let [kind, yes, no, indirect] = values;
        format!(
            "\u{feff}<PermissionSets><PermissionSet RoleID='a' RoleName='Staff'><Permission>\
             <ObjectID>5200</ObjectID><ObjectType>{kind}</ObjectType><ReadPermission>{yes}</ReadPermission>\
             <InsertPermission>{no}</InsertPermission><ModifyPermission>{indirect}</ModifyPermission>\
             <SecurityFilter /></Permission></PermissionSet></PermissionSets>"
        )
    };
    let expected = Imported {
        config: config("permission_sets: {A: {description: Staff, permissions: {employees: R}}}"),
        unmapped: vec!["A: indirect rights were left out: Table Data 5200.".into()],
    };
    for values in [
        ["TableData", "Yes", "No", "Indirect"],
        ["Table Data", "Yes", " ", "Indirect"],
        ["0", "1", "0", "2"],
    ] {
        assert_eq!(import(&old(values)), expected);
    }
}

#[test]
fn sales_header_alone_reaches_no_posted_document() {
    let imported = import(&xml(&[("A", &[table(36, "RIMD"), table(112, "Rimd")])]));
    assert_eq!(
        granted(&imported, "A"),
        "salesCreditMemos I, salesInvoices RI, salesOrders RIMD, salesQuotes RIMD"
    );
    assert_eq!(
        imported.unmapped,
        [
            "A: indirect rights were left out: Table Data 112.",
            "A: withheld for want of the same right on a second table: salesCreditMemos RMD (table 114), salesInvoices MD (table 112).",
        ]
    );
}

#[test]
fn changing_an_item_is_withheld_since_it_can_post_stock() {
    assert_eq!(grants(&[("A", &[table(27, "RIMD")])]), "items RID");
}

#[test]
fn includes_and_excludes_are_settled_on_tables() {
    let (drafts, posted) = ([table(36, "R")], [table(112, "R")]);
    let both = [related("Include", "DRAFTS"), related("Include", "posted")];
    let all = "salesInvoices R, salesOrders R, salesQuotes R";
    assert_eq!(grants(&[("A", &both), ("DRAFTS", &drafts), ("POSTED", &posted)]), all);
    let less = [table(36, "R"), table(112, "R"), related("Exclude", "POSTED")];
    assert_eq!(grants(&[("A", &less), ("POSTED", &posted)]), "salesOrders R, salesQuotes R");
    assert_eq!(grants(&[("A", &less), ("POSTED", &[table(112, "r")])]), all);
}

#[test]
fn whatever_may_take_a_right_away_does() {
    let staff = [table(5200, "RM")];
    for (rest, other, expected) in [
        (line("Table Data", 5200, "M", EXCLUDE), String::new(), "employees R"),
        (line("Table Data", 5200, "m", EXCLUDE), String::new(), "employees R"),
        (line("Table Data", 0, "M", EXCLUDE), String::new(), "employees R"),
        (line("Page", 30017, "X", EXCLUDE), String::new(), ""),
        (line("Table Data", 5200, "R", FILTER), String::new(), ""),
        (related("Exclude", "B"), line("Table Data", 5200, "M", FILTER), "employees R"),
        (related("Exclude", "B"), related("Include", "ELSEWHERE"), ""),
        (related("Exclude", "ELSEWHERE"), String::new(), ""),
        (related("Include", "ELSEWHERE"), String::new(), "employees RM"),
    ] {
        let own = [related("Include", "STAFF"), rest];
        assert_eq!(grants(&[("A", &own), ("B", &[other]), ("STAFF", &staff)]), expected, "{own:?}");
    }
}

#[test]
fn a_set_of_another_app_or_scope_is_not_the_one_in_the_file() {
    for (which, expected) in [
        ("<ObjectRelatedScope>System</ObjectRelatedScope>", ""),
        ("<ObjectRelatedAppId>{63ca2fa4-0000-0000-0000-000000000000}</ObjectRelatedAppId>", ""),
        (
            "<ObjectRelatedAppId>{00000000-0000-0000-0000-000000000000}</ObjectRelatedAppId>",
            "employees R",
        ),
    ] {
        let include =
            related("Include", "B").replace("<ObjectType>", &format!("{which}<ObjectType>"));
        assert_eq!(grants(&[("A", &[include]), ("B", &[table(5200, "R")])]), expected);
    }
}

#[test]
fn all_tables_become_the_standard_sets_by_name() {
    let lines = [table(0, "RIMD"), table(18, "R"), line("Codeunit", 0, "X", ""), table(50100, "R")];
    let imported = import(&xml(&[("A", &lines)]));
    let permissions = &imported.config.permission_sets["A"].permissions;
    let rights =
        ["vendors", "customers", "accounts", "*"].map(|it| Some(permissions.get(it)?.to_string()));
    assert_eq!(rights, [Some("RIMD".into()), Some("R".into()), Some("R".into()), None]);
    assert_eq!(
        imported.unmapped,
        [
            "A: granted only on the standard API sets, each by name: Table Data all.",
            "A: the right to execute is never imported: Codeunit all.",
            "A: no standard API set is known for: Table Data 50100.",
        ]
    );
}

#[test]
fn a_set_that_is_not_assignable_counts_only_within_others() {
    let sets = xml(&[("A", &[related("Include", "B")]), ("B", &[table(5200, "R")])]);
    let imported = import(&sets.replace("\"B\"", "\"B\" Assignable=\"No\""));
    assert_eq!(imported.config, config("permission_sets: {A: {permissions: {employees: R}}}"));
}

#[test]
fn what_is_not_understood_is_refused() {
    for (text, start) in [
        ("name,rights".into(), "f:1: Expected permission sets as XML or an MCP configuration"),
        ("<Agents/>".into(), "f:1: Expected `PermissionSets` as the root element."),
        ("<PermissionSets>\n</A>".into(), "f:2: This is not valid XML"),
        ("<PermissionSets/>".into(), "f:1: This file holds no permission set."),
        ("<PermissionSets Version='3.0'/>".into(), "f:1: Unknown version `3.0`."),
        (
            xml(&[("A", &[table(18, "R").replace("Yes", "Ja")])]),
            "f:2: Unknown ReadPermission `Ja`.",
        ),
        (xml(&[("A", &["<Denial/>".into()])]), "f:2: Unknown element `Denial`."),
        (xml(&[("A", &[related("Include", "A")])]), "f:2: `A` includes or excludes itself"),
        (xml(&[("A", &[]), ("a", &[])]), "f:3: `A` is defined twice: here and on line 2."),
        (
            r#"{"mcpServers": {}}"#.into(),
            "f:1: This is not an MCP configuration: missing field `name`",
        ),
    ] {
        let problems = import::file("f", text.as_bytes()).unwrap_err().to_string();
        assert!(problems.starts_with(start), "{problems}");
    }
}

const MCP: &str = r#"{"name": "Sales", "description": "Quotes", "enableDynamicToolMode": true,
  "discoverReadOnlyObjects": true, "allowProdChanges": true, "tools": [
  {"objectType": "Page", "objectId": 30045, "apiVersion": "v2.0", "allowRead": true, "allowCreate": true},
  {"objectType": "Page", "objectId": 30037, "allowRead": false, "allowBoundActions": true},
  {"objectType": "Query", "objectId": 30000, "allowRead": true},
  {"objectType": "Page", "objectId": 30009, "apiVersion": "v1.0", "allowRead": true},
  {"objectType": "Page", "objectId": 50100, "allowRead": true}]}"#;

#[test]
fn mcp_writes_become_on_confirmation() {
    let imported = import(MCP);
    assert_eq!(
        imported.unmapped,
        [
            "Sales: Page 30009 v1.0 is not a known v2.0 set. Add it by route and name.",
            "Sales: Page 50100 is not a known v2.0 set. Add it by route and name.",
            "Sales: objects that it only discovers were left out.",
        ]
    );
    let mut merged = config(CONNECTION);
    merged.merge(imported.config).unwrap();
    let expected = "
tool_configurations:
  Sales:
    description: Quotes
    allow_write_operations: true
    tools:
      salesQuoteLines: {allow_create: on-confirmation, parent: salesQuotes}
      salesQuotes: {allow_read: false, allow_bound_actions: on-confirmation}
      customerSales:";
    assert_eq!(merged, config(&format!("{CONNECTION}{expected}")));
}

#[test]
fn mcp_writes_that_were_switched_off_stay_behind() {
    let imported =
        import(&MCP.replace(r#""allowProdChanges": true"#, r#""enableApiTools": false"#));
    let expected = "tool_configurations: {Sales: {description: Quotes, active: false, tools: \
                    {salesQuoteLines: {parent: salesQuotes}, salesQuotes: {allow_read: false}, customerSales: }}}";
    let expected = config(&format!("{CONNECTION}{expected}"));
    assert_eq!(imported.config.tool_configurations, expected.tool_configurations);
}
