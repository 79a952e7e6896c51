//! What a route says about itself: `$metadata`, its service document and its captions.

use std::collections::BTreeMap;

use countersign_odata::escape;
use serde_json::json;

use super::query::Query;
use super::{Call, Reply};
use crate::data::{Row, values};
use crate::fault::Outcome;
use crate::schema::routes::{DEFINITIONS, Route};
use crate::schema::{Access, Link, Procedure, Set, Spec, Type};

const ENGLISH: u32 = 1033;

fn each<T>(items: impl IntoIterator<Item = T>, write: impl FnMut(T) -> String) -> String {
    items.into_iter().map(write).collect()
}

pub fn document(call: &Call<'_>) -> Reply {
    let route = call.route;
    let namespace = route.namespace();
    let sets = || call.all_sets().chain(route.is_api().then_some(&DEFINITIONS));
    let types = each(sets(), |set| entity_type(set, call));
    let enums = if route.is_api() { enum_types(route) } else { String::new() };
    let bound = each(sets(), |set| bound_actions(set, namespace));
    let unbound = each(route.procedures(), |procedure| unbound_action(procedure, route));
    let imports = each(route.procedures(), |Procedure { name, .. }| {
        format!(r#"<ActionImport Name="{name}" Action="{namespace}.{name}"/>"#)
    });
    let members = each(sets(), |set| entity_set(set, namespace));
    let xml = format!(
        r#"<?xml version="1.0" encoding="utf-8"?>
<edmx:Edmx Version="4.0" xmlns:edmx="http://docs.oasis-open.org/odata/ns/edmx"><edmx:DataServices>
<Schema Namespace="{namespace}" xmlns="http://docs.oasis-open.org/odata/ns/edm">
{types}{enums}{bound}{unbound}<EntityContainer Name="NAV">{imports}{members}</EntityContainer>
</Schema></edmx:DataServices></edmx:Edmx>"#
    );
    Reply::new(200, "application/xml", xml)
}

/// Web services have no enum types: a choice is a string whose values are not listed.
pub fn type_name(kind: Type, route: &Route) -> String {
    let primitive = match kind {
        Type::Choice(choice) if route.is_api() => {
            return format!("{}.{}", route.namespace(), choice.name);
        }
        Type::Text(_) | Type::Code(_) | Type::Memo | Type::Variable | Type::Choice(_) => "String",
        Type::Id | Type::Guid => "Guid",
        Type::Boolean => "Boolean",
        Type::Integer => "Int32",
        Type::BigInteger => "Int64",
        Type::Decimal => "Decimal",
        Type::Date => "Date",
        Type::Timestamp => "DateTimeOffset",
        Type::Stream => "Stream",
    };
    format!("Edm.{primitive}")
}

fn entity_type(set: &'static Set, call: &Call<'_>) -> String {
    let route = call.route;
    let key = each(set.key, |name| format!(r#"<PropertyRef Name="{name}"/>"#));
    let properties = each(set.all_specs().filter(|it| !it.internal), |it| property(it, route));
    let inside = call.sets().filter(|_| *set == *route.companies);
    let inside = each(inside, |target| {
        navigation(&Link { name: target.name, target, many: true, pairs: &[] }, route)
    });
    let links = each(set.links, |link| navigation(link, route));
    format!(
        "<EntityType Name=\"{}\"><Key>{key}</Key>{properties}{inside}{links}</EntityType>\n",
        set.type_name
    )
}

fn property(spec: &Spec, route: &Route) -> String {
    let name = spec.name;
    let mut xml = format!(r#"<Property Name="{name}" Type="{}""#, type_name(spec.kind, route));
    xml.extend(spec.required.then_some(r#" Nullable="false""#));
    xml.extend(spec.max_length().map(|length| format!(r#" MaxLength="{length}""#)));
    xml.extend(matches!(spec.kind, Type::Decimal).then_some(r#" Scale="Variable""#));
    if route.is_api() {
        return xml + "/>";
    }
    let terms = ["AllowEdit", "AllowEditOnCreate"].into_iter().filter(|_| spec.read_only);
    let terms = each(terms, |term| format!(r#"<Annotation Term="NAV.{term}" Bool="false"/>"#));
    format!(r#"{xml}><Annotation Term="NAV.LabelId" String="{name}"/>{terms}</Property>"#)
}

fn navigation(link: &Link, route: &Route) -> String {
    let target = format!("{}.{}", route.namespace(), link.target.type_name);
    let target = if link.many { format!("Collection({target})") } else { target };
    let served = link.pairs.iter().filter(|(_, there)| link.target.served(there).is_some());
    let constraints = each(served, |(here, there)| {
        format!(r#"<ReferentialConstraint Property="{here}" ReferencedProperty="{there}"/>"#)
    });
    format!(
        "<NavigationProperty Name=\"{}\" Type=\"{target}\" ContainsTarget=\"true\">\
         {constraints}</NavigationProperty>",
        link.name
    )
}

fn enum_types(route: &Route) -> String {
    let specs = route.all_sets().flat_map(Set::all_specs).filter(|spec| !spec.internal);
    let choices = specs.filter_map(|spec| match spec.kind {
        Type::Choice(choice) => Some((choice.name, choice)),
        _ => None,
    });
    each(choices.collect::<BTreeMap<_, _>>(), |(name, choice)| {
        let members = each(choice.members(), |(member, value)| {
            format!(r#"<Member Name="{}" Value="{value}"/>"#, escape(member))
        });
        format!("<EnumType Name=\"{name}\">{members}</EnumType>\n")
    })
}

fn bound_actions(set: &Set, namespace: &str) -> String {
    let binding =
        format!(r#"<Parameter Name="bindingParameter" Type="{namespace}.{}"/>"#, set.type_name);
    each(set.actions, |it| {
        format!("<Action Name=\"{}\" IsBound=\"true\">{binding}</Action>\n", it.name)
    })
}

fn unbound_action(procedure: &Procedure, route: &Route) -> String {
    let parameters = each(procedure.parameters, |spec| {
        format!(r#"<Parameter Name="{}" Type="{}"/>"#, spec.name, type_name(spec.kind, route))
    });
    let returns = each(procedure.returns, |kind| {
        format!(r#"<ReturnType Type="{}"/>"#, type_name(kind, route))
    });
    format!("<Action Name=\"{}\">{parameters}{returns}</Action>\n", procedure.name)
}

fn entity_set(set: &Set, namespace: &str) -> String {
    let capabilities = [
        ("ChangeTracking", "Supported", false),
        ("DeleteRestrictions", "Deletable", set.access == Access::Full),
        ("InsertRestrictions", "Insertable", set.access == Access::Full),
        ("UpdateRestrictions", "Updatable", set.access != Access::Read),
        ("SortRestrictions", "Sortable", set.sortable),
    ];
    let declared = capabilities.into_iter().filter(|_| *set != DEFINITIONS);
    let annotations = each(declared, |(term, property, holds)| {
        format!(
            "<Annotation Term=\"Org.OData.Capabilities.V1.{term}\"><Record>\
             <PropertyValue Property=\"{property}\" Bool=\"{holds}\"/></Record></Annotation>"
        )
    });
    let (name, type_name) = (set.name, set.type_name);
    format!(
        "<EntitySet Name=\"{name}\" EntityType=\"{namespace}.{type_name}\">\
         {annotations}</EntitySet>\n"
    )
}

fn collection(call: &Call<'_>, fragment: &str, value: &[serde_json::Value]) -> Reply {
    let context = format!("{}/$metadata{fragment}", call.base);
    Reply::json(json!({"@odata.context": context, "value": value}).to_string())
}

pub fn service_document(call: &Call<'_>) -> Reply {
    let entry = |set: &Set| json!({"name": set.name, "kind": "EntitySet", "url": set.name});
    collection(call, "", &call.all_sets().map(entry).collect::<Vec<_>>())
}

pub fn definitions(call: &Call<'_>) -> Outcome<Reply> {
    let captions = |name| json!([{"languageCode": ENGLISH, "caption": caption(name)}]);
    let named = |name| json!({"name": name, "captions": captions(name)});
    let definition = |set: &Set| {
        let fields = set.all_specs().filter(|spec| !spec.internal).map(|spec| spec.name);
        let properties = fields.chain(set.links.iter().map(|link| link.name));
        json!({
            "entityName": set.type_name,
            "entitySetName": set.name,
            "entityCaptions": captions(set.type_name),
            "entitySetCaptions": captions(set.name),
            "properties": properties.map(named).collect::<Vec<_>>(),
            "actions": set.actions.iter().map(|action| named(action.name)).collect::<Vec<_>>(),
            "enumMembers": [],
        })
    };
    let filter = Query::of(call, &DEFINITIONS)?.filter;
    let wanted = call.sets().filter(|set| {
        let names = values! { entityName: set.type_name, entitySetName: set.name };
        filter.matches(&Row::blank(&DEFINITIONS).with(names))
    });
    Ok(collection(call, "#entityDefinitions", &wanted.map(definition).collect::<Vec<_>>()))
}

/// `customerNumber` is `Customer No.`.
fn caption(name: &str) -> String {
    let spell = |(at, letter): (usize, char)| match letter {
        _ if at == 0 => letter.to_uppercase().to_string(),
        '_' => String::new(),
        'A'..='Z' | '0'..='9' if !name[..at].ends_with(|c: char| c.is_ascii_digit()) => {
            format!(" {letter}")
        }
        _ => letter.to_string(),
    };
    each(name.char_indices(), spell).replace("Number", "No.")
}
