//! Links and sessions end by the store's clock.

use countersign_access::{Access, Error, LinkTarget};
use countersign_store::{Options, Store};
use jiff::SignedDuration;
use secrecy::ExposeSecret;
use tempfile::TempDir;

struct Installation {
    access: Access,
    store: Store,
    _folder: TempDir,
}

impl Installation {
    async fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let store = Store::open(Options::in_folder(folder.path())).await.unwrap();
        let config = countersign_config::parse("users: {ana: {roles: [admin]}}").unwrap().config;
        store.save_configuration("ana", config.to_stored(), String::new(), 0, &[]).await.unwrap();
        Self { access: Access::new(&store), store, _folder: folder }
    }

    async fn link(&self) -> String {
        let link = self.access.links.issue(&self.access.operator("ana"), "ana").await.unwrap();
        link.expose_secret().to_owned()
    }

    async fn session(&self) -> String {
        self.access.links.sign_in(&self.link().await).await.unwrap().expose_secret().to_owned()
    }

    fn pass_minutes(&self, minutes: i64) {
        self.store.clock().advance(SignedDuration::from_mins(minutes));
    }
}

#[tokio::test]
async fn a_link_ends_after_a_day() {
    let installation = Installation::new().await;
    let links = &installation.access.links;
    let link = installation.link().await;
    installation.pass_minutes(24 * 60 - 5);
    assert_eq!(links.target(&link).await.unwrap(), LinkTarget::User("ana".into()));
    installation.pass_minutes(5);
    assert!(matches!(links.sign_in(&link).await, Err(Error::NoLink)));
}

#[tokio::test]
async fn a_session_ends_after_twelve_hours_however_it_is_used() {
    let installation = Installation::new().await;
    let sessions = &installation.access.sessions;
    let session = installation.session().await;
    installation.pass_minutes(12 * 60 - 5);
    assert_eq!(sessions.holder(&session).await.unwrap().unwrap().name(), "ana");
    installation.pass_minutes(5);
    assert_eq!(sessions.holder(&session).await.unwrap(), None);
}

#[tokio::test]
async fn a_links_session_may_reset_the_password_for_half_an_hour() {
    let installation = Installation::new().await;
    let session = installation.session().await;
    let mut may_reset = Vec::new();
    for minutes in [25, 5] {
        installation.pass_minutes(minutes);
        let holder = installation.access.sessions.holder(&session).await.unwrap().unwrap();
        may_reset.push(holder.may_reset_password());
    }
    assert_eq!(may_reset, [true, false]);
}
