//! Reads a `$metadata` document.

use std::collections::HashMap;
use std::sync::Arc;

use countersign_table::Kind;
use roxmltree::{Document, Node};

use crate::{Action, EntitySet, Field, Metadata, Navigation};

#[derive(Debug, thiserror::Error)]
pub enum MetadataError {
    #[error("$metadata is not XML: {0}")]
    Xml(#[from] roxmltree::Error),
    #[error("$metadata has no entity container")]
    NoContainer,
}

impl Metadata {
    /// Properties that are not scalar (complex types and collections) are left out.
    pub fn parse(xml: &str) -> Result<Self, MetadataError> {
        let document = Document::parse(xml)?;
        let schemas = children(document.root_element(), "DataServices")
            .flat_map(|services| children(services, "Schema"));
        let mut types = Types::default();
        let mut container = None;
        for schema in schemas {
            types.collect(schema);
            container = container.or(children(schema, "EntityContainer").next());
        }
        let container = container.ok_or(MetadataError::NoContainer)?;
        for set in children(container, "EntitySet") {
            types.set_names.entry(attribute(set, "EntityType")).or_insert(name(set));
        }
        let sets = children(container, "EntitySet").filter_map(|set| types.entity_set(set));
        Ok(Self {
            namespace: container.parent().map_or("", |it| attribute(it, "Namespace")).to_owned(),
            sets: sets.map(|set| (set.name.clone(), Arc::new(set))).collect(),
            unbound_actions: types.unbound.iter().map(|node| types.action(*node, 0)).collect(),
        })
    }
}

/// Declarations by their qualified names.
#[derive(Default)]
struct Types<'a> {
    entities: HashMap<String, Node<'a, 'a>>,
    enums: HashMap<String, Field>,
    bound: HashMap<&'a str, Vec<Node<'a, 'a>>>,
    unbound: Vec<Node<'a, 'a>>,
    set_names: HashMap<&'a str, &'a str>,
}

impl<'a> Types<'a> {
    fn collect(&mut self, schema: Node<'a, 'a>) {
        let qualified = |node| format!("{}.{}", attribute(schema, "Namespace"), name(node));
        self.entities.extend(children(schema, "EntityType").map(|node| (qualified(node), node)));
        for node in children(schema, "EnumType") {
            let members = children(node, "Member").map(name);
            self.enums.insert(qualified(node), Field::choice("", members));
        }
        for action in children(schema, "Action") {
            let bound = attribute(action, "IsBound") == "true";
            match children(action, "Parameter").next().filter(|_| bound) {
                Some(binding) => {
                    self.bound.entry(attribute(binding, "Type")).or_default().push(action);
                }
                None => self.unbound.push(action),
            }
        }
    }

    fn entity_set(&self, set: Node<'a, 'a>) -> Option<EntitySet> {
        let type_name = attribute(set, "EntityType");
        let entity = *self.entities.get(type_name)?;
        let fields: Vec<Field> =
            children(entity, "Property").filter_map(|node| self.field(node)).collect();
        let key = children(entity, "Key")
            .flat_map(|key| children(key, "PropertyRef"))
            .map(|part| fields.iter().position(|field| field.name == name(part)))
            .collect::<Option<_>>()?;
        let streams = children(entity, "Property")
            .filter(|node| attribute(*node, "Type") == "Edm.Stream")
            .map(|node| name(node).to_owned());
        let permits = |capability| {
            !set.descendants().any(|node| {
                attribute(node, "Property") == capability && attribute(node, "Bool") == "false"
            })
        };
        let actions = self.bound.get(type_name).into_iter().flatten();
        Some(EntitySet {
            name: name(set).to_owned(),
            type_name: name(entity).to_owned(),
            fields,
            key,
            streams: streams.collect(),
            navigations: children(entity, "NavigationProperty")
                .filter_map(|node| self.navigation(node))
                .collect(),
            actions: actions.map(|node| self.action(*node, 1)).collect(),
            insertable: permits("Insertable"),
            updatable: permits("Updatable"),
            deletable: permits("Deletable"),
        })
    }

    fn field(&self, node: Node<'_, '_>) -> Option<Field> {
        let type_name = attribute(node, "Type");
        let kind = match type_name.strip_prefix("Edm.") {
            Some("Boolean") => Kind::Boolean,
            Some("Byte" | "SByte" | "Int16" | "Int32" | "Int64") => Kind::Integer,
            Some("Decimal" | "Double" | "Single") => Kind::Decimal,
            Some("String" | "Duration" | "TimeOfDay") => Kind::Text,
            Some("Date") => Kind::Date,
            Some("DateTimeOffset") => Kind::Timestamp,
            Some("Guid") => Kind::Guid,
            _ => self.enums.get(type_name)?.kind,
        };
        let permits = |term| {
            !children(node, "Annotation")
                .any(|it| attribute(it, "Term") == term && attribute(it, "Bool") == "false")
        };
        Some(Field {
            name: name(node).to_owned(),
            kind,
            max_length: attribute(node, "MaxLength").parse().ok(),
            choices: self.enums.get(type_name).and_then(|field| field.choices.clone()),
            nullable: attribute(node, "Nullable") != "false",
            editable: permits("NAV.AllowEdit"),
            editable_on_create: permits("NAV.AllowEditOnCreate"),
        })
    }

    fn navigation(&self, node: Node<'_, '_>) -> Option<Navigation> {
        let type_name = attribute(node, "Type");
        let element = type_name.strip_prefix("Collection(").and_then(|it| it.strip_suffix(')'));
        let links = children(node, "ReferentialConstraint").map(|link| {
            (attribute(link, "Property").into(), attribute(link, "ReferencedProperty").into())
        });
        Some(Navigation {
            name: name(node).to_owned(),
            target: (*self.set_names.get(element.unwrap_or(type_name))?).to_owned(),
            collection: element.is_some(),
            links: links.collect(),
        })
    }

    fn action(&self, node: Node<'_, '_>, bindings: usize) -> Action {
        let parameters = children(node, "Parameter").skip(bindings);
        Action {
            name: name(node).to_owned(),
            parameters: parameters.filter_map(|parameter| self.field(parameter)).collect(),
            returns_value: children(node, "ReturnType").next().is_some(),
        }
    }
}

fn children<'a>(node: Node<'a, 'a>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.children().filter(move |child| child.tag_name().name() == tag)
}

fn attribute<'a>(node: Node<'a, 'a>, name: &str) -> &'a str {
    node.attribute(name).unwrap_or_default()
}

fn name<'a>(node: Node<'a, 'a>) -> &'a str {
    attribute(node, "Name")
}
