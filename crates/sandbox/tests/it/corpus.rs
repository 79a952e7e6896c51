//! The sandbox against Business Central's real `$metadata` and recorded replies.

use std::collections::BTreeMap;

use countersign_odata::{EntitySet, Metadata};
use countersign_sandbox::{Optional, Options};
use roxmltree::{Document, Node};
use serde_json::Value;

use crate::client::{Client, text};

fn real(path: &str) -> String {
    let folder = std::env::var("COUNTERSIGN_CORPUS").expect("COUNTERSIGN_CORPUS is not set");
    std::fs::read_to_string(format!("{folder}/bc/{path}")).unwrap()
}

async fn both_documents() -> (String, String) {
    // The recorded document is from before version 28.
    let older = Options { without: vec![Optional::ApprovalLimits], ..Options::default() };
    let ours = Client::with(older).await.get("/api/v2.0/$metadata").await.ok();
    (text(&ours).to_owned(), real("metadata/api-v2.0.xml"))
}

#[tokio::test]
#[ignore = "needs the corpus"]
async fn every_set_is_the_real_one_less_navigations_to_sets_not_served() {
    let (ours, real) = both_documents().await;
    let (ours, real) = (Metadata::parse(&ours).unwrap(), Metadata::parse(&real).unwrap());
    assert_eq!((&ours.namespace, ours.sets.len()), (&real.namespace, 52));
    for (name, set) in &ours.sets {
        let (mut set, mut expected) = (EntitySet::clone(set), EntitySet::clone(&real.sets[name]));
        expected.navigations.retain(|it| ours.sets.contains_key(&it.target));
        if name == "companies" {
            set.navigations.sort_by_key(|it| it.name.clone());
            expected.navigations.sort_by_key(|it| it.name.clone());
        }
        assert_eq!(set, expected, "{name}");
    }
}

/// Each declaration's children with their exact attributes, which `Metadata` simplifies.
fn declarations(xml: &str) -> BTreeMap<String, Vec<String>> {
    let describe = |node: Node<'_, '_>| {
        let mut attributes: Vec<_> = node.attributes().map(|it| (it.name(), it.value())).collect();
        attributes.sort_unstable();
        format!("{} {attributes:?}", node.tag_name().name())
    };
    let is = |node: &Node<'_, '_>, tags: &[&str]| tags.contains(&node.tag_name().name());
    let document = Document::parse(xml).unwrap();
    let declared =
        document.descendants().filter(|it| is(it, &["EntityType", "EnumType", "EntitySet"]));
    let parts = |node: Node<'_, '_>| {
        let parts = node
            .descendants()
            .filter(|it| is(it, &["Property", "Member"]) || it.has_attribute("Bool"));
        parts.map(describe).filter(|it| !it.contains("Collection(")).collect()
    };
    declared.map(|node| (describe(node), parts(node))).collect()
}

#[tokio::test]
#[ignore = "needs the corpus"]
async fn every_type_enum_value_and_capability_is_spelt_as_the_real_one() {
    let (ours, real) = both_documents().await;
    let (ours, real) = (declarations(&ours), declarations(&real));
    assert!(ours.len() > 90);
    for (declaration, parts) in &ours {
        assert_eq!(Some(parts), real.get(declaration), "{declaration}");
    }
}

#[tokio::test]
#[ignore = "needs the corpus"]
async fn records_have_the_properties_of_recorded_ones_in_their_order() {
    let client = Client::new().await;
    let names = |page: &Value| page["value"][0].as_object().unwrap().keys().cloned().collect();
    let recorded = serde_json::from_str(&real("responses/customers-page-1.json")).unwrap();
    let (ours, recorded): (Vec<_>, Vec<_>) =
        (names(&client.get("customers").await.ok()), names(&recorded));
    assert_eq!(ours, recorded);
}
