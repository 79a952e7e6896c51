//! Whether notices get through.

use countersign_channels::{Digest, Item};
use countersign_store::{Destination, Trouble};

use super::Finding;
use crate::{Inspection, Result, Setup, notices};

fn subject(destination: &Destination) -> String {
    match destination {
        Destination::Mail(user) => format!("mail to {user}"),
        Destination::Webhook(name) => format!("webhook {name}"),
    }
}

impl Inspection {
    /// The destinations to which the last notice could not be sent.
    pub async fn undelivered_notices(&self) -> Result<Vec<Finding>> {
        let deployment = self.node.deployment().await?;
        let (config, mut troubles) =
            (deployment.config(), self.node.store.delivery_troubles().await?);
        troubles.retain(|it| match &it.destination {
            Destination::Mail(user) => {
                config.notifications.mail.is_some() && config.active_user(user).is_some()
            }
            Destination::Webhook(name) => config.notifications.webhooks.contains_key(name),
        });
        let finding = |Trouble { destination, error }| {
            Finding::of(&subject(&destination), "notices", Err(error))
        };
        Ok(troubles.into_iter().map(finding).collect())
    }
}

impl Setup {
    /// Sends a notice to this user's own address, and to each webhook.
    pub async fn test_notifications(&self) -> Result<Vec<Finding>> {
        let deployment = self.node.deployment().await?;
        let (config, store) = (deployment.config(), &self.node.store);
        let inbox = format!("{}/approvals", self.node.notifier.origin.get().map_or("", |it| it));
        let title = format!("{} is testing Countersign's notices", config.name_of(self.user()));
        let id = format!("test-{}", store.now().as_nanosecond());
        let item = Item {
            id: id.clone(),
            kind: "test",
            at: store.now(),
            approval: String::new(),
            title: title.clone(),
            details: None,
            link: inbox.clone(),
        };
        let digest = Digest { id, subject: title, items: vec![item], inbox };
        let mail =
            config.notifications.mail.iter().map(|_| Destination::Mail(self.user().to_owned()));
        let webhooks = config.notifications.webhooks.keys().cloned().map(Destination::Webhook);
        let mut findings = Vec::new();
        for destination in Vec::from_iter(mail.chain(webhooks)) {
            let sent = notices::send(&self.node, config, &destination, &digest).await;
            if sent.is_ok() {
                // What has waited for this mending can go now.
                store.delivered(&destination, &[], &[], store.now()).await?;
            }
            findings.push(Finding::of(
                &subject(&destination),
                &subject(&destination),
                sent.map(|()| "It was accepted.".into()),
            ));
        }
        Ok(findings)
    }
}
