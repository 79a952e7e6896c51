//! Who may do what.

use countersign_config::Setting;
use countersign_journal::{Layer, Operation, Use};
use countersign_policy::{Access, Lookup, Policy, RowLimits, Stop, smallest_permission_set};

use crate::company;
use crate::world::*;

fn decision(world: &World, tool: &str, operation: Option<Operation>) -> Result<Setting, Layer> {
    let access = operation.as_ref().map_or(Access::Read, Access::Write);
    world.consult(|gate, _| Ok(gate.admit(tool, access)?.1)).map_err(|stop| match stop {
        Stop::Denied { layer, .. } => layer,
        other => panic!("{other}"),
    })
}

fn run(action: &str) -> Option<Operation> {
    Some(Operation::Action(action.into()))
}

#[test]
fn effective_permissions_are_the_intersection_of_user_and_agent() {
    let mut world = free(&[("customers", ""), ("salesOrders", ""), ("items", "")]);
    world.grant("ana", "customers: RMD, salesOrders: X, salesInvoices: I");
    world.grant("desk", "customers: RM, items: R");
    let asked = [
        ("customers", None),
        ("customers", Some(Operation::Modify)),
        ("customers", Some(Operation::Delete)),
        ("salesOrders", run("shipAndInvoice")),
        ("items", None),
    ];
    let (allowed, by_agent) = (Ok(Setting::Allowed), Err(Layer::AgentPermissions));
    assert_eq!(
        asked.map(|(tool, operation)| decision(&world, tool, operation)),
        [allowed, allowed, by_agent, by_agent, Err(Layer::UserPermissions)]
    );
}

#[test]
fn a_tool_without_settings_only_reads() {
    let world = World::new("salesQuotes: {}");
    assert_eq!(decision(&world, "salesQuotes", None), Ok(Setting::Allowed));
    for operation in
        [Some(Operation::Create), Some(Operation::Modify), Some(Operation::Delete), run("send")]
    {
        assert_eq!(decision(&world, "salesQuotes", operation), Err(Layer::ToolSetting));
    }
}

#[test]
fn the_verdict_names_the_layer_that_denied() {
    let denied = |change: fn(&mut World)| {
        let mut world = free(&[("customers", "")]);
        change(&mut world);
        decision(&world, "customers", Some(Operation::Modify)).unwrap_err()
    };
    assert_eq!(denied(|it| it.config.agents["desk"].users.clear()), Layer::AgentUsers);
    assert_eq!(denied(|it| it.config.agents["desk"].active = false), Layer::AgentUsers);
    assert_eq!(denied(|it| it.config.agents["desk"].use_tools = false), Layer::ToolConfiguration);
    assert_eq!(
        denied(|it| it.config.tool_configurations["main"].active = false),
        Layer::ToolConfiguration
    );
    assert_eq!(
        denied(|it| it.config.tool_configurations["main"].allow_write_operations = false),
        Layer::AllowWriteOperations
    );
    assert_eq!(
        denied(|it| it.config.users["ana"] = yaml("roles: [admin]")),
        Layer::UserPermissions
    );
    assert_eq!(denied(|it| it.profile("role_center: [items]")), Layer::Profile);
}

#[test]
fn a_set_limited_to_a_company_counts_only_there() {
    let mut world = World::new("customers: {}");
    for (company, expected) in [
        ("Other", Err(Layer::AgentPermissions)),
        ("practice", Ok(Setting::Allowed)),
        (company::ID, Ok(Setting::Allowed)),
    ] {
        world.config.agents["desk"].permission_sets =
            yaml(&format!("[{{name: all, company: {company}}}]"));
        assert_eq!(decision(&world, "customers", None), expected, "{company}");
    }
}

#[test]
fn an_exclusion_holds_only_within_its_own_set() {
    let mut world = World::new("customers: {}");
    world.grant("maria", "customers: R");
    world.config.permission_sets["all"].exclude.push("maria".into());
    world.grant("desk", "customers: R");
    assert_eq!(decision(&world, "customers", None), Err(Layer::UserPermissions));
    world.config.users["ana"].permission_sets = yaml("[maria, all]");
    assert_eq!(decision(&world, "customers", None), Ok(Setting::Allowed));
}

#[test]
fn permissions_name_the_object_and_not_the_alias() {
    let mut world = World::new("clients: {object: customers}");
    world.grant("ana", "clients: R");
    assert_eq!(decision(&world, "clients", None), Err(Layer::UserPermissions));
    world.grant("ana", "customers: R");
    assert_eq!(decision(&world, "clients", None), Ok(Setting::Allowed));
}

#[test]
fn an_action_that_makes_a_document_needs_insert_on_it() {
    let mut world = free(&[("salesQuotes", "")]);
    world.grant("ana", "salesQuotes.makeOrder: X");
    assert_eq!(decision(&world, "salesQuotes", run("makeOrder")), Err(Layer::UserPermissions));
    world.grant("ana", "salesQuotes.makeOrder: X, salesOrders: I");
    assert_eq!(decision(&world, "salesQuotes", run("makeOrder")), Ok(Setting::Allowed));
    assert_eq!(decision(&world, "salesQuotes", run("send")), Err(Layer::UserPermissions));
}

#[test]
fn a_line_needs_rights_on_its_own_object() {
    let mut world = free(&[("salesQuotes", ""), ("salesQuoteLines", "")]);
    world.grant("ana", "salesQuotes: I");
    assert_eq!(world.verdict(quote("", &[])), "send documentDate=2027-03-02");
    assert_eq!(
        world.verdict(quote("", &["quantity=1"])),
        "Denied (user-permissions): The user ana has no permission set that grants I on salesQuoteLines in Practice."
    );
}

#[test]
fn a_profile_leaves_only_what_it_lists() {
    let mut world =
        free(&[("items", ""), ("customers", "views: {us: country eq 'US'}"), ("salesQuotes", "")]);
    world.profile(
        "{role_center: [salesQuotes], objects: {salesQuotes: {clear_actions: true, actions: [send]}, \
         customers: {clear_layout: true, fields: [number], clear_views: true, delete_allowed: false}}}",
    );
    let shown =
        world.consult(|gate, _| Ok(gate.usable().map(|it| it.name.clone()).collect::<Vec<_>>()));
    assert_eq!(shown.unwrap(), ["salesQuotes", "customers"]);
    assert_eq!(decision(&world, "salesQuotes", run("send")), Ok(Setting::Allowed));
    assert_eq!(decision(&world, "salesQuotes", run("makeOrder")), Err(Layer::Profile));
    assert_eq!(decision(&world, "customers", Some(Operation::Delete)), Err(Layer::Profile));
    assert_eq!(
        world.verdict(modify("customers", "C1", "country=DE")),
        "Unknown field `country`. Valid: id, number."
    );
    let view = Lookup { tool: "customers", view: Some("us"), ..Lookup::default() };
    assert_eq!(world.look_up(view), "Unknown view `us`. There are none to choose from.");
}

#[test]
fn delegating_waives_no_permission_confirmation_or_rule() {
    let mut world = free(&[("customers", "")]);
    world.delegated_by(
        "clients: {object: customers, allow_delete: on-confirmation, \
         approval_rules: [{when: creditLimit gt 9000, approvers: [maria]}]}",
    );
    assert_eq!(world.verdict(delete("customers", "C1")), "confirm setting:customers:delete");
    assert_eq!(
        world.verdict(modify("customers", "C1", "creditLimit=9000")),
        "send creditLimit=9000"
    );
    assert_eq!(
        world.verdict(modify("customers", "C1", "creditLimit=9001")),
        "confirm rule:customers:creditLimit gt 9000:maria"
    );
    world.grant("front", "customers: R");
    assert_eq!(decision(&world, "customers", Some(Operation::Modify)), Err(Layer::Delegation));
}

#[test]
fn delegation_never_goes_in_a_circle() {
    let mut world = World::new("back: {type: agent, object: front}");
    world.unreachable = "back";
    world.delegated_by("");
    let asked = |world: &World| {
        world.consult(|gate, _| Ok(gate.sub_agent(gate.entry("back")?)?.to_owned()))
    };
    assert_eq!(
        asked(&world).unwrap_err().to_string(),
        "Denied (delegation): front is already working on this, so delegating to it would go in a circle."
    );
    world.above.clear();
    assert_eq!(asked(&world).unwrap(), "front");
}

#[test]
fn the_smallest_set_covers_exactly_what_was_used() {
    let mut world = free(&[("salesQuotes", "")]);
    let uses: Vec<Use> =
        world.permit(action("salesQuotes", "Q1", "makeOrder", "")).intent.uses.clone();
    assert_eq!(
        smallest_permission_set(&uses),
        yaml("permissions: {salesOrders: I, salesQuotes.makeOrder: X}")
    );
    world.grant("maria", "salesQuotes: X, salesOrders: I");
    world.grant("omar", "salesQuotes.send: X, salesOrders: I");
    let policy = Policy::new(world.config);
    let covered = ["maria", "omar"].map(|user| uses.iter().all(|used| policy.covers(user, used)));
    assert_eq!(covered, [true, false]);
}

#[test]
fn the_higher_row_limit_applies_but_the_tools_own_preview() {
    let mut world = World::new(
        "customers: {max_search_results: 10, max_preview: 3, max_download: 900}, items: {}",
    );
    let limits = |world: &World, name| {
        let limits = world.consult(|gate, _| Ok(gate.row_limits(Some(gate.readable(name)?))));
        let RowLimits { results, preview, download } = limits.unwrap();
        [results, preview, download]
    };
    assert_eq!(limits(&world, "items"), [50, 50, 10_000]);
    let agent = &mut world.config.agents["desk"];
    (agent.max_search_results, agent.max_preview, agent.max_download) = (20, 8, 100);
    assert_eq!(
        [limits(&world, "customers"), limits(&world, "items")],
        [[20, 3, 900], [20, 8, 100]]
    );

    let limit = |top, searching| {
        let lookup = Lookup { tool: "items", top, searching, ..Lookup::default() };
        world.consult(|gate, facts| gate.read(&lookup, facts)).unwrap().permit.limit
    };
    assert_eq!(
        [limit(Some(5), false), limit(Some(500), false), limit(None, true)],
        [Some(5), Some(20), None]
    );
}

#[test]
fn a_profile_can_take_away_each_write_and_a_tool_its_reading() {
    let mut world = free(&[("customers", "allow_read: false")]);
    assert_eq!(decision(&world, "customers", None), Err(Layer::ToolSetting));
    let writes = [Operation::Create, Operation::Modify, Operation::Delete];
    for (at, flag) in ["insert_allowed", "modify_allowed", "delete_allowed"].iter().enumerate() {
        world.profile(&format!("objects: {{customers: {{{flag}: false}}}}"));
        let mut expected = [Ok(Setting::Allowed); 3];
        expected[at] = Err(Layer::Profile);
        assert_eq!(writes.clone().map(|it| decision(&world, "customers", Some(it))), expected);
    }
}

#[test]
fn a_tool_outside_the_profile_is_not_listed_while_it_is_out_of_reach() {
    let mut world = World::new("customers: {}, items: {}");
    world.profile("role_center: [items]");
    world.unreachable = "customers";
    let shown =
        world.consult(|gate, _| Ok(gate.usable().map(|it| it.name.clone()).collect::<Vec<_>>()));
    assert_eq!(shown.unwrap(), ["items"]);
}

#[test]
fn a_task_passes_through_at_most_five_agents() {
    let mut world = World::new("next: {type: agent, object: front}");
    world.unreachable = "next";
    world.delegated_by("");
    for (above, is_open) in [(3, true), (4, false)] {
        world.above = (0..above).map(|number| format!("agent-{number}")).collect();
        let asked = world.consult(|gate, _| gate.sub_agent(gate.entry("next")?).map(drop));
        assert_eq!(asked.is_ok(), is_open);
    }
}
