//! Posts to Teams, to Slack and to programs.

use std::time::Duration;

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use countersign_config::{WebhookKind, is_loopback};
use countersign_outbound::{client, root_cause};
use jiff::{SignedDuration, Timestamp};
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use url::Url;

use crate::{Digest, TIMEOUT, Undelivered};

pub struct Endpoint {
    pub kind: WebhookKind,
    pub url: SecretString,
    pub signing_key: Option<SecretString>,
}

/// The least pause between two posts. Teams takes 25 in five minutes, and Slack one a second.
pub fn least_pause(kind: WebhookKind) -> SignedDuration {
    SignedDuration::from_secs(match kind {
        WebhookKind::Teams => 15,
        WebhookKind::Slack => 5,
        WebhookKind::Json => 0,
    })
}

impl Endpoint {
    pub async fn post(&self, digest: &Digest) -> Result<(), Undelivered> {
        let is_safe =
            |url: &Url| url.scheme() == "https" || url.scheme() == "http" && is_loopback(url);
        let url = Url::parse(self.url.expose_secret()).ok().filter(is_safe);
        let url = url.ok_or("its address must start with https://")?;
        let body = match self.kind {
            WebhookKind::Teams => teams(digest),
            WebhookKind::Slack => slack(digest),
            WebhookKind::Json => json!({"notices": digest.items}),
        };
        let body = body.to_string();
        let mut request = client(&url, |it| it.timeout(TIMEOUT))?.post(url);
        if let Some(key) = &self.signing_key {
            let time = Timestamp::now().as_second();
            request = request
                .header("webhook-id", &digest.id)
                .header("webhook-timestamp", time)
                .header("webhook-signature", signature(key, &digest.id, time, &body)?);
        }
        let sent = request.header(CONTENT_TYPE, "application/json").body(body).send().await;
        let response = sent.map_err(|error| root_cause(&error.without_url()))?;
        if response.status().is_success() {
            return Ok(());
        }
        let seconds =
            response.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok());
        Err(Undelivered {
            cause: format!("it answered {}", response.status()),
            retry_after: seconds.map(Duration::from_secs),
        })
    }
}

/// As the Standard Webhooks specification has it, so that its libraries can check it.
fn signature(key: &SecretString, id: &str, time: i64, body: &str) -> Result<String, &'static str> {
    let key = match key.expose_secret().strip_prefix("whsec_") {
        Some(encoded) => {
            BASE64_STANDARD.decode(encoded).or(Err("its key is not base64 after `whsec_`"))?
        }
        None => key.expose_secret().into(),
    };
    let signed = format!("{id}.{time}.{body}");
    let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), signed.as_bytes());
    Ok(format!("v1,{}", BASE64_STANDARD.encode(tag)))
}

/// A `TextRun` is never read as Markdown, as a `TextBlock` is.
fn teams(digest: &Digest) -> Value {
    let text = |text: &str, weight| json!({"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": text, "weight": weight}]});
    let link = |title, url: &str| json!({"type": "ActionSet", "actions": [{"type": "Action.OpenUrl", "title": title, "url": url}]});
    let (listed, rest) = digest.listed();
    let mut body = Vec::new();
    for item in listed {
        body.push(text(&item.title, "Bolder"));
        body.extend(item.details.as_ref().map(|it| text(it, "Default")));
        body.push(link("Open", &item.link));
    }
    body.extend(rest.as_deref().map(|rest| link(rest, &digest.inbox)));
    let card = json!({"type": "AdaptiveCard", "version": "1.4", "body": body});
    let attachment =
        json!({"contentType": "application/vnd.microsoft.card.adaptive", "content": card});
    json!({"type": "message", "attachments": [attachment]})
}

fn slack(digest: &Digest) -> Value {
    // Otherwise a record's text could call everyone, or pass for a link.
    let escaped = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let section =
        |kind, text: String| json!({"type": "section", "text": {"type": kind, "text": text}});
    let link = |url: &str, label: &str| section("mrkdwn", format!("<{url}|{}>", escaped(label)));
    let (listed, rest) = digest.listed();
    let mut blocks = Vec::new();
    for item in listed {
        blocks.push(link(&item.link, &item.title));
        blocks.extend(item.details.as_deref().map(|it| section("plain_text", escaped(it))));
    }
    blocks.extend(rest.map(|rest| link(&digest.inbox, &rest)));
    json!({"text": escaped(&digest.subject), "blocks": blocks})
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The example that the specification's libraries are tested with.
    #[test]
    fn a_signature_is_that_of_standard_webhooks() {
        let key = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw".into();
        let signed = signature(
            &key,
            "msg_p5jXN8AQM9LWM0D4loKWxJek",
            1_614_265_330,
            r#"{"test": 2432232314}"#,
        );
        assert_eq!(signed.as_deref(), Ok("v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="));
    }
}
