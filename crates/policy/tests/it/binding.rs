//! Settings that do not fit, or would undo one another, stop the tool.

use countersign_policy::BindError;

use crate::world::*;

/// Each tool that is at fault, with the key at fault.
fn faults(world: &World) -> Vec<String> {
    let catalogue = world.catalogue();
    let faults = catalogue.entries().filter_map(|entry| match entry.fault()? {
        BindError::Setting { key, .. } => Some(format!("{}.{key}", entry.name)),
        BindError::Unreachable(_) => Some(format!("{} unreachable", entry.name)),
    });
    faults.collect()
}

#[test]
fn tools_on_the_same_data_must_show_the_same() {
    let of = |settings| {
        faults(&World::new(&format!("customers: {{{settings}}}, clients: {{object: customers}}")))
    };
    assert_eq!(
        of("field_rules: {country: {hidden: true}}"),
        ["customers.field_rules", "clients.field_rules"]
    );
    assert_eq!(of("row_filter: country eq 'US'"), ["customers.row_filter", "clients.row_filter"]);
    assert_eq!(of("row_filter: nation eq 'US'"), ["customers.row_filter", "clients.row_filter"]);
    assert_eq!(of("usage: Another purpose"), [""; 0]);
}

#[test]
fn the_same_rules_may_be_spelt_differently() {
    let world = World::new(
        "a: {object: salesQuotes, row_filter: status eq 'Draft', field_rules: {customerId: {hidden: true}}},
         b: {object: salesQuotes, row_filter: (status EQ 'Draft'), field_rules: {customerNumber: {hidden: true}}}",
    );
    assert_eq!(faults(&world), [""; 0]);
}

#[test]
fn the_companions_codeunit_is_no_tool_under_any_name() {
    let world = World::new(
        "Countersign: {type: web-service}, Helper: {type: web-service}, Pricing: {type: web-service}",
    );
    assert_eq!(faults(&world), ["Countersign.object", "Helper.object"]);
}

#[test]
fn lines_do_not_outlive_the_rules_of_an_unreachable_header() {
    let mut world = World::new(
        "salesQuoteLines: {}, salesQuotes: {row_filter: salesperson eq 'JO'}, items: {}",
    );
    world.unreachable = "salesQuotes";
    assert_eq!(faults(&world), ["salesQuoteLines unreachable", "salesQuotes unreachable"]);
}

#[test]
fn a_setting_that_does_not_fit_names_its_key() {
    for (settings, key) in [
        ("field_rules: {limit: {hidden: true}}", "field_rules"),
        ("field_rules: {id: {hidden: true}}", "field_rules"),
        ("field_rules: {creditLimit: {default: much}}", "field_rules"),
        ("views: {big: size gt 1}", "views"),
        ("actions: {post: allowed}", "actions"),
        ("approval_rules: [{when: sum gt 1}]", "approval_rules"),
        ("marker_field: creditLimit", "marker_field"),
        ("confirmation_layout: [name]", "confirmation_layout"),
        ("default_parent: X", "default_parent"),
        ("parent: customers", "parent"),
    ] {
        let world = World::new(&format!("customers: {{{settings}}}"));
        assert_eq!(faults(&world), [format!("customers.{key}")]);
    }
}

#[test]
fn a_link_may_not_copy_a_hidden_field_into_a_visible_one() {
    let world = World::new(
        "Sales_Header: {field_rules: {Code: {hidden: true}}},
         Sales_Line: {parent: Sales_Header, parent_links: {Code: Document_No}}",
    );
    assert_eq!(faults(&world), ["Sales_Line.parent_links"]);
}

#[test]
fn the_model_is_not_told_what_a_fault_names() {
    let world = World::new("customers: {row_filter: creditLimit gt 'secret'}");
    assert_eq!(
        world.list("customers"),
        "customers cannot be used: its `row_filter` does not fit Business Central. An administrator can see why with `countersign doctor`."
    );
}
