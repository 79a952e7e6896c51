//! The mail server and the webhooks.

use super::services::{entra, is_token, variable};
use super::{Place, is_address};
use crate::{Code, Config, MailServer, MailTls, WebhookKind};

pub(super) fn check(config: &Config, root: &mut Place<'_>) {
    let mut place = root.at("notifications");
    if let Some(server) = &config.notifications.mail {
        mail(server, &mut place.at("mail"));
    }
    place.each("webhooks", &config.notifications.webhooks, |_, webhook, place| {
        variable("url_env", &webhook.url_env, place);
        match (webhook.kind, &webhook.secret_env) {
            (WebhookKind::Json, Some(name)) => variable("secret_env", name, place),
            (WebhookKind::Json, None) => {
                let message = "Without `secret_env`, the receiver cannot tell who sent a notice.";
                place.warn(Code::Missing, message);
            }
            (_, Some(_)) => {
                let message = "`secret_env` applies only to `kind: json`.";
                place.at("secret_env").error(Code::NotApplicable, message);
            }
            (_, None) => {}
        }
    });
}

fn mail(server: &MailServer, place: &mut Place<'_>) {
    if !is_token(&server.host, "-.") {
        let message = "Expected the server's name alone, such as smtp.office365.com.";
        place.at("host").error(Code::InvalidValue, message);
    }
    if server.port.is_some_and(|it| !(1..=u16::MAX.into()).contains(&it)) {
        place.at("port").error(Code::InvalidValue, "A port is from 1 to 65535.");
    }
    if !is_address(&server.from) {
        place
            .at("from")
            .error(Code::InvalidValue, "Expected one address, such as agents@example.com.");
    }
    server.password_env.iter().for_each(|name| variable("password_env", name, place));
    server.entra.iter().for_each(|app| entra(app, &mut place.at("entra")));
    match (server.password_env.is_some(), server.entra.is_some()) {
        (true, true) => {
            place
                .at("entra")
                .error(Code::Conflict, "Sign in by `entra` or by `password_env`, not both.");
        }
        (false, false) => {}
        _ if server.tls() == MailTls::None && !server.is_loopback() => {
            place.at("tls").error(Code::Unsafe, "Credentials would cross the network unencrypted.");
        }
        _ => {}
    }
}
