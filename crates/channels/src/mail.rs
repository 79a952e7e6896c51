//! Mail by SMTP, with a password or with XOAUTH2.

use countersign_config::{EntraApp, MailServer, MailTls};
use countersign_outbound::entra::{Issuer, Token};
use lettre::message::header::{ContentType, HeaderName, HeaderValue};
use lettre::message::{Mailbox, Message};
use lettre::transport::smtp::authentication::{Credentials, Mechanism};
use lettre::{Address, AsyncSmtpTransport, AsyncTransport, Tokio1Executor};
use secrecy::{ExposeSecret, SecretString};

use crate::{Digest, TIMEOUT, Undelivered};

const EXCHANGE_ONLINE: &str = "https://outlook.office365.com/.default";

type Transport = AsyncSmtpTransport<Tokio1Executor>;

/// Keeps its token from one mail to the next.
#[derive(Default)]
pub struct Mailer {
    token: Option<(EntraApp, Token)>,
}

impl Mailer {
    /// `secret` is the server's password, or its app's client secret.
    pub async fn send(
        &mut self,
        server: &MailServer,
        secret: Option<SecretString>,
        to: &str,
        digest: &Digest,
    ) -> Result<(), Undelivered> {
        let message = message(server, to, digest)?;
        let builder = match server.tls() {
            MailTls::Starttls => Transport::starttls_relay(&server.host),
            MailTls::Implicit => Transport::relay(&server.host),
            MailTls::None => Ok(Transport::builder_dangerous(&server.host)),
        };
        let mut builder =
            builder.map_err(|it| it.to_string())?.port(server.port()).timeout(Some(TIMEOUT));
        let secret = match (&server.entra, secret) {
            (Some(app), Some(secret)) => {
                builder = builder.authentication(vec![Mechanism::Xoauth2]);
                Some(self.token(app, &secret).await?)
            }
            (_, secret) => secret,
        };
        let secret = secret.as_ref().map(ExposeSecret::expose_secret);
        if let Some(secret) = secret {
            let user = server.user.as_ref().unwrap_or(&server.from);
            builder = builder.credentials(Credentials::new(user.clone(), secret.to_owned()));
        }
        let Err(error) = builder.build().send(message).await else { return Ok(()) };
        self.token = None;
        let cause = format!("{}: {error}", server.host);
        Err(secret.map_or(cause.clone(), |it| cause.replace(it, "[secret]")).into())
    }

    async fn token(
        &mut self,
        app: &EntraApp,
        secret: &SecretString,
    ) -> Result<SecretString, String> {
        let token = match self.token.take() {
            Some((of, token)) if of == *app && token.is_fresh() => token,
            _ => {
                let issuer = Issuer::new(app).map_err(|it| it.to_string())?;
                let scope = app.scope.as_deref().unwrap_or(EXCHANGE_ONLINE);
                issuer.own_token(secret, scope).await.map_err(|it| it.to_string())?
            }
        };
        Ok(self.token.insert((app.clone(), token)).1.access.clone())
    }
}

fn message(server: &MailServer, to: &str, digest: &Digest) -> Result<Message, String> {
    let address =
        |text: &str| text.parse::<Address>().map_err(|_| format!("`{text}` is no mail address"));
    let from = address(&server.from)?;
    let (listed, rest) = digest.listed();
    let items = listed.iter().map(|it| {
        let lines = [Some(&it.title), it.details.as_ref(), Some(&it.link)];
        Vec::from_iter(lines.into_iter().flatten().map(String::as_str)).join("\n")
    });
    let rest = rest.map(|rest| format!("{rest}\n{}", digest.inbox));
    Message::builder()
        .message_id(Some(format!("<{}@{}>", digest.id, from.domain())))
        .from(Mailbox::new(Some("Countersign".to_owned()), from))
        .to(address(to)?.into())
        .subject(&digest.subject)
        // So that nobody's out-of-office reply comes back.
        .raw_header(HeaderValue::new(
            HeaderName::new_from_ascii_str("Auto-Submitted"),
            "auto-generated".into(),
        ))
        .header(ContentType::TEXT_PLAIN)
        .body(Vec::from_iter(items.chain(rest)).join("\n\n") + "\n")
        .map_err(|it| it.to_string())
}
