//! Every way to change the configuration keeps the same rules.

use countersign_config::{self as config, Config};
use countersign_runtime::{Applied, Code, Error, Revision, Scope, Setup, ToolCheck};
use countersign_world::{ANA, MARIA, World, assert_has};
use secrecy::ExposeSecret;
use serde_json::value::to_raw_value;
use serde_json::{Value, json};

use crate::authority::Credential;

/// An import only adds, so it has tests of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Way {
    Apply,
    Submit,
    Edit,
    Restore,
}

const WAYS: [Way; 4] = [Way::Apply, Way::Submit, Way::Edit, Way::Restore];

/// One entry of a section, replaced or removed.
struct Entry {
    section: &'static str,
    name: &'static str,
    value: Option<Value>,
}

impl Entry {
    fn user(name: &'static str, value: Option<Value>) -> Self {
        Self { section: "users", name, value }
    }

    fn misfit() -> Self {
        let tools = json!({"tools": {"vendors": {"row_filter": "shoeSize gt 9"}}});
        Self { section: "tool_configurations", name: "more", value: Some(tools) }
    }

    fn within(&self, config: &Config) -> config::Loaded {
        let mut document = json!(config);
        let entries = document[self.section].as_object_mut().unwrap();
        match &self.value {
            Some(value) => entries.insert(self.name.into(), value.clone()),
            None => entries.shift_remove(self.name),
        };
        config::parse(&document.to_string()).unwrap()
    }
}

/// A world in which the change can be made in that way. To be restored, it is version 2.
async fn world_for(way: Way, entry: &Entry) -> World {
    let world = World::new().await;
    if way == Way::Restore {
        let (_, usual) = world.runtime.configuration().await.unwrap();
        world.runtime.apply(ANA, &entry.within(&usual).config, None).await.unwrap();
        world.runtime.apply(ANA, &usual, None).await.unwrap();
    }
    world
}

async fn change(
    setup: &Setup,
    way: Way,
    entry: &Entry,
    based_on: Option<u64>,
) -> Result<Applied, Error> {
    let loaded = entry.within(&setup.configuration(None).await.unwrap().1);
    match way {
        Way::Apply => setup.apply(Revision { loaded, based_on, ..Revision::default() }).await,
        Way::Submit => setup.submit(loaded, based_on).await,
        Way::Edit => {
            let value = entry.value.as_ref().map(|it| to_raw_value(it).unwrap());
            setup.edit(entry.section, entry.name, value.as_deref(), based_on).await
        }
        Way::Restore => setup.restore(2).await,
    }
}

async fn signed_in(world: &World) -> Setup {
    let principal = Credential::session(world, ANA).await.holder(&world.runtime).await.unwrap();
    world.runtime.portal().setup(&principal).unwrap()
}

async fn version(world: &World) -> u64 {
    world.runtime.configuration().await.unwrap().0
}

#[tokio::test]
async fn a_change_that_is_based_on_an_earlier_version_is_refused() {
    let entry = Entry::user("ben", Some(json!({})));
    for way in [Way::Apply, Way::Submit, Way::Edit] {
        let world = World::new().await;
        let setup = signed_in(&world).await;
        world.configure("system_instructions: Be brief.").await;
        let stale = change(&setup, way, &entry, Some(1)).await;
        assert_eq!(stale.unwrap_err().code(), Code::StaleVersion, "{way:?}");
        assert_eq!(change(&setup, way, &entry, Some(2)).await.unwrap().version, 3, "{way:?}");
    }
}

#[tokio::test]
async fn only_the_operator_may_leave_no_administrator_and_is_warned() {
    for entry in [Entry::user(ANA, None), Entry::user(ANA, Some(json!({"roles": ["auditor"]})))] {
        for way in WAYS {
            let world = world_for(way, &entry).await;
            let before = version(&world).await;
            let refused = change(&signed_in(&world).await, way, &entry, None).await;
            assert_eq!(refused.unwrap_err().code(), Code::LastAdministrator, "{way:?}");

            let applied = change(&world.runtime.setup(ANA), way, &entry, None).await.unwrap();
            assert_eq!(applied.version, before + 1, "{way:?}");
            assert_has(json!(applied.warnings).to_string(), &["No user is an administrator"]);
        }
    }
}

#[tokio::test]
async fn a_tool_that_newly_does_not_fit_is_refused_unless_offline() {
    let entry = Entry::misfit();
    for way in [Way::Apply, Way::Submit, Way::Edit] {
        let world = world_for(way, &entry).await;
        let setup = signed_in(&world).await;
        let (before, config) = world.runtime.configuration().await.unwrap();
        let refused = change(&setup, way, &entry, None).await.unwrap_err();
        assert_eq!(refused.code(), Code::InvalidConfiguration, "{way:?}");
        assert_has(refused.to_string(), &["shoeSize"]);

        let offline =
            Revision { loaded: entry.within(&config), based_on: None, tool_check: ToolCheck::Skip };
        assert_eq!(setup.apply(offline).await.unwrap().version, before + 1, "{way:?}");

        // Now that it is in force, only a check of all tools still refuses it.
        let whole =
            Revision { loaded: entry.within(&config), based_on: None, tool_check: ToolCheck::All };
        assert_eq!(setup.apply(whole).await.unwrap_err().code(), Code::InvalidConfiguration);
    }
}

fn misfits(applied: &Applied) -> usize {
    applied.warnings.iter().filter(|it| it.code == config::Code::DoesNotFit).count()
}

#[tokio::test]
async fn a_version_with_a_tool_that_does_not_fit_is_restored_with_a_warning() {
    let world = world_for(Way::Restore, &Entry::misfit()).await;
    let restored = signed_in(&world).await.restore(2).await.unwrap();
    assert_eq!((restored.version, misfits(&restored)), (4, 1));
}

#[tokio::test]
async fn an_import_of_a_tool_that_does_not_fit_gives_a_warning() {
    let world = World::new().await;
    let setup = signed_in(&world).await;
    let export = |page: u32| {
        let tool = json!({"objectType": "Page", "objectId": page, "allowRead": true});
        json!({"name": format!("page{page}"), "tools": [tool]}).to_string()
    };
    assert_eq!(setup.import("vendors.json", export(30010).as_bytes()).await.unwrap().version, 2);
    // The sandbox has no projects.
    let imported = setup.import("projects.json", export(30050).as_bytes()).await.unwrap();
    assert_eq!((imported.version, misfits(&imported)), (3, 1));
}

#[tokio::test]
async fn a_removed_user_leaves_no_credential_to_the_next_of_that_name() {
    let entry = Entry::user(MARIA, None);
    for way in WAYS {
        let world = world_for(way, &entry).await;
        let sign_in = world.runtime.portal().sign_in();
        let password = || "correct horse battery".into();
        let account = world.runtime.account(MARIA);
        let principal = Credential::session(&world, MARIA).await.holder(&world.runtime).await;
        let own = world.runtime.portal().account(&principal.unwrap()).unwrap();
        let session = own.change_password(Default::default(), password()).await.unwrap();
        let credentials =
            [Credential::Session(session), Credential::token(&world, MARIA, &[Scope::Run]).await];
        let link = world.runtime.setup(ANA).issue_link(MARIA).await.unwrap();
        let still_good = async || {
            [
                credentials[0].holder(&world.runtime).await.is_some(),
                credentials[1].holder(&world.runtime).await.is_some(),
                sign_in.link_target(link.expose_secret()).await.is_ok(),
                account.has_password().await.unwrap(),
            ]
        };
        assert_eq!(still_good().await, [true; 4], "{way:?}");

        change(&signed_in(&world).await, way, &entry, None).await.unwrap();
        world.configure("users: {maria: {permission_sets: [reading]}}").await;
        assert_eq!(still_good().await, [false; 4], "{way:?}");
    }
}
