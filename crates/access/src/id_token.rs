//! Verifies an ID token as OpenID Connect Core, section 3.1.3.7, asks. It is always held to RS256,
//! which every provider must offer, so a token cannot choose how it is checked. Its age is bounded
//! by its nonce, which serves one trip.

use aws_lc_rs::signature::{RSA_PKCS1_2048_8192_SHA256, RsaPublicKeyComponents};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine as _};
use countersign_config::{Arrival, Claim, SignIn};
use jiff::Timestamp;
use serde::Deserialize;

/// How far the provider's clock may differ from ours.
const LEEWAY_SECONDS: i64 = 120;

/// The provider's published keys.
#[derive(Deserialize)]
pub(super) struct Keys {
    keys: Vec<Key>,
}

/// Empty for a key that is not RSA.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Key {
    n: String,
    e: String,
}

#[derive(Deserialize)]
struct Claims {
    iss: String,
    aud: Audience,
    azp: Option<String>,
    exp: i64,
    iat: i64,
    nbf: Option<i64>,
    nonce: Option<String>,
    sub: String,
    oid: Option<String>,
    upn: Option<String>,
    preferred_username: Option<String>,
    name: Option<String>,
    email: Option<String>,
    #[serde(default)]
    groups: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Audience {
    Alone(String),
    Listed(Vec<String>),
}

impl Audience {
    /// Another audience could present the token here as its own, so none is trusted.
    fn is_only(&self, client: &str) -> bool {
        match self {
            Self::Alone(audience) => audience == client,
            Self::Listed(audiences) => *audiences == [client],
        }
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error("it has no RS256 signature by one of the issuer's keys")]
    Signature,
    #[error("its claims cannot be read")]
    Unreadable,
    #[error("it is from another issuer")]
    Issuer,
    #[error("it is for another app")]
    Audience,
    #[error("it has expired or is not yet valid; check this server's clock")]
    Time,
    #[error("it is for another sign-in")]
    Nonce,
    #[error("it lacks the claim that `sign_in.claim` names")]
    Claim,
}

impl Keys {
    /// Nothing is parsed before the signature has held.
    pub fn arrival(
        &self,
        token: &str,
        settings: &SignIn,
        nonce: &str,
        now: Timestamp,
    ) -> Result<Arrival, Flaw> {
        let (signed, signature) = token.rsplit_once('.').ok_or(Flaw::Signature)?;
        self.keys.iter().find_map(|key| key.verify(signed, signature)).ok_or(Flaw::Signature)?;
        let payload = signed.split_once('.').and_then(|(_, payload)| decode(payload));
        let claims: Claims =
            payload.and_then(|it| serde_json::from_slice(&it).ok()).ok_or(Flaw::Unreadable)?;
        let now = now.as_second();
        let checks = [
            (claims.iss == settings.issuer, Flaw::Issuer),
            (claims.aud.is_only(&settings.client_id), Flaw::Audience),
            (claims.azp.is_none_or(|party| party == settings.client_id), Flaw::Audience),
            (now - LEEWAY_SECONDS < claims.exp, Flaw::Time),
            (claims.iat.max(claims.nbf.unwrap_or(0)) <= now + LEEWAY_SECONDS, Flaw::Time),
            (claims.nonce.as_deref() == Some(nonce), Flaw::Nonce),
        ];
        checks.into_iter().try_for_each(|(holds, flaw)| holds.then_some(()).ok_or(flaw))?;
        let identity = match settings.claim {
            Claim::Oid => claims.oid,
            Claim::Sub => Some(claims.sub),
            Claim::Upn => claims.upn.clone(),
        };
        Ok(Arrival {
            identity: identity.filter(|it| !it.is_empty()).ok_or(Flaw::Claim)?,
            login: claims.preferred_username.or(claims.upn),
            name: claims.name,
            email: claims.email,
            groups: claims.groups,
        })
    }
}

impl Key {
    fn verify(&self, signed: &str, signature: &str) -> Option<()> {
        let key = RsaPublicKeyComponents { n: decode(&self.n)?, e: decode(&self.e)? };
        key.verify(&RSA_PKCS1_2048_8192_SHA256, signed.as_bytes(), &decode(signature)?).ok()
    }
}

fn decode(text: &str) -> Option<Vec<u8>> {
    BASE64_URL_SAFE_NO_PAD.decode(text).ok()
}

#[cfg(test)]
mod tests {
    use aws_lc_rs::rand::SystemRandom;
    use aws_lc_rs::rsa::{KeyPair, KeySize};
    use aws_lc_rs::signature::{KeyPair as _, RSA_PKCS1_SHA256};
    use serde_json::{Value, json};

    use super::*;

    fn encode(bytes: impl AsRef<[u8]>) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(bytes)
    }

    fn token(key: &KeyPair, changes: &Value) -> String {
        let mut claims = json!({
            "iss": "https://id.test", "aud": "app", "iat": 800, "exp": 2000, "nonce": "n",
            "sub": "s", "oid": "7",
        });
        claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let signed = format!("{}.{}", encode(r#"{"alg":"RS256"}"#), encode(claims.to_string()));
        let mut signature = vec![0; key.public_modulus_len()];
        key.sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), signed.as_bytes(), &mut signature)
            .unwrap();
        format!("{signed}.{}", encode(signature))
    }

    #[test]
    fn a_token_counts_only_if_everything_about_it_holds() {
        let [ours, foreign] = [(); 2].map(|()| KeyPair::generate(KeySize::Rsa2048).unwrap());
        // Where the DER of a 2,048-bit key holds its modulus and its exponent.
        let der = ours.public_key().as_ref();
        let keys = Keys {
            keys: vec![Key::default(), Key { n: encode(&der[9..265]), e: encode(&der[267..]) }],
        };
        let settings = SignIn {
            issuer: "https://id.test".into(),
            client_id: "app".into(),
            ..SignIn::default()
        };
        let check = |token: &str| {
            keys.arrival(token, &settings, "n", Timestamp::from_second(1000).unwrap())
                .map(|it| it.identity)
        };

        for (changes, expected) in [
            (json!({}), Ok("7")),
            (json!({"aud": ["app"], "exp": 900, "nbf": 1100}), Ok("7")),
            (json!({"iss": "https://id.test/other"}), Err(Flaw::Issuer)),
            (json!({"aud": "other"}), Err(Flaw::Audience)),
            (json!({"aud": ["app", "other"], "azp": "app"}), Err(Flaw::Audience)),
            (json!({"aud": []}), Err(Flaw::Audience)),
            (json!({"azp": "app"}), Ok("7")),
            (json!({"azp": "other"}), Err(Flaw::Audience)),
            (json!({"iat": 1121}), Err(Flaw::Time)),
            (json!({"iat": null}), Err(Flaw::Unreadable)),
            (json!({"sub": null}), Err(Flaw::Unreadable)),
            (json!({"oid": ""}), Err(Flaw::Claim)),
            (json!({"exp": 880}), Err(Flaw::Time)),
            (json!({"exp": null}), Err(Flaw::Unreadable)),
            (json!({"nbf": 1121}), Err(Flaw::Time)),
            (json!({"nonce": "m"}), Err(Flaw::Nonce)),
            (json!({"nonce": null}), Err(Flaw::Nonce)),
            (json!({"oid": null, "sub": "7", "email": "7"}), Err(Flaw::Claim)),
        ] {
            assert_eq!(check(&token(&ours, &changes)), expected.map(str::to_owned), "{changes}");
        }

        let [good, other] = [json!({}), json!({"oid": "8"})].map(|changes| token(&ours, &changes));
        let [good, other] = [&good, &other].map(|token| token.split('.').collect::<Vec<_>>());
        let unsigned = format!("{}.{}.", encode(r#"{"alg":"none"}"#), good[1]);
        let altered = [good[0], other[1], good[2]].join(".");
        for forged in [token(&foreign, &json!({})), unsigned, altered, String::new()] {
            assert_eq!(check(&forged), Err(Flaw::Signature), "{forged}");
        }
    }
}
