//! Basic authentication, and a token endpoint shaped like Entra's. Tokens live in memory.

use std::collections::{HashMap, HashSet};
use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use uuid::Uuid;

use crate::wire::{Reply, Request};

const LIFETIME: SignedDuration = SignedDuration::from_secs(3_599);
const USES_BEFORE_REVOKED: usize = 3;

/// A client id and secret, which are also the user name and key of basic authentication.
#[derive(Clone, PartialEq, Eq)]
pub struct Credentials {
    pub id: String,
    pub secret: String,
}

impl fmt::Debug for Credentials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Credentials").field("id", &self.id).finish_non_exhaustive()
    }
}

struct Access {
    user: String,
    expires: Timestamp,
    uses: usize,
}

pub struct SignIn {
    /// `None` takes any.
    credentials: Option<Credentials>,
    access_tokens: HashMap<String, Access>,
    spent_refresh_tokens: HashSet<String>,
}

impl SignIn {
    pub fn new(credentials: Option<Credentials>) -> Self {
        Self { credentials, access_tokens: HashMap::new(), spent_refresh_tokens: HashSet::new() }
    }

    pub fn is_required(&self) -> bool {
        self.credentials.is_some()
    }

    fn accepts(&self, id: &str, secret: &str) -> bool {
        self.credentials.as_ref().is_none_or(|it| it.id == id && it.secret == secret)
    }

    /// Who the request proves to be.
    pub fn user(&mut self, request: &Request, revokes: bool) -> Option<String> {
        let (scheme, proof) = request.header("authorization")?.split_once(' ')?;
        if scheme.eq_ignore_ascii_case("basic") {
            let pair = String::from_utf8(BASE64_STANDARD.decode(proof).ok()?).ok()?;
            let (id, secret) = pair.split_once(':')?;
            return self.accepts(id, secret).then(|| id.to_owned());
        }
        let access = self.access_tokens.get_mut(proof)?;
        access.uses += usize::from(revokes);
        let is_live = access.expires > Timestamp::now() && access.uses <= USES_BEFORE_REVOKED;
        is_live.then(|| access.user.clone())
    }

    /// A refresh token is a user's name, alone or before a `~`. Each works once.
    pub fn grant(&mut self, request: &Request) -> Reply {
        let form: HashMap<_, _> = url::form_urlencoded::parse(&request.body).collect();
        let field = |name: &str| form.get(name).map_or("", |value| &**value);
        if !self.accepts(field("client_id"), field("client_secret")) {
            return refusal(
                401,
                "invalid_client",
                "AADSTS7000215: Invalid client secret provided.",
            );
        }
        let old = field("refresh_token");
        let (user, renewable) = match field("grant_type") {
            "client_credentials" if !field("scope").ends_with("/.default") => {
                return refusal(
                    400,
                    "invalid_scope",
                    "AADSTS1002012: The scope must end in /.default.",
                );
            }
            "client_credentials" => (field("client_id"), false),
            "refresh_token"
                if !old.is_empty() && self.spent_refresh_tokens.insert(old.to_owned()) =>
            {
                (old.split('~').next().unwrap_or(old), true)
            }
            "refresh_token" => {
                return refusal(
                    400,
                    "invalid_grant",
                    "AADSTS70008: The refresh token has expired.",
                );
            }
            _ => {
                return refusal(
                    400,
                    "unsupported_grant_type",
                    "AADSTS70003: Unsupported grant type.",
                );
            }
        };
        let (token, now) = (Uuid::new_v4().simple().to_string(), Timestamp::now());
        let mut body = json!({
            "token_type": "Bearer", "expires_in": LIFETIME.as_secs(), "access_token": token,
        });
        if renewable {
            body["refresh_token"] = format!("{user}~{}", Uuid::new_v4().simple()).into();
        }
        self.access_tokens.retain(|_, access| access.expires > now);
        self.access_tokens
            .insert(token, Access { user: user.into(), expires: now + LIFETIME, uses: 0 });
        Reply::new(200, "application/json", body.to_string())
    }
}

fn refusal(status: u16, error: &str, description: &str) -> Reply {
    let body = json!({"error": error, "error_description": description});
    Reply::new(status, "application/json", body.to_string())
}
