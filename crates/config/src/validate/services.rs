//! Providers and connections. No message repeats an address or a variable's name: either may be
//! a secret in the wrong place.

use jiff::tz::TimeZone;
use url::{Host, Url};

use super::Place;
use crate::{Auth, Code, Config, Connection, EntraApp, Provider, ProviderKind};

const NO_ADDRESS: &str = "Expected an address that starts with https:// or http://.";

pub(super) fn check(config: &Config, root: &mut Place<'_>) {
    root.each("providers", &config.providers, |_, it, place| provider(it, place));
    root.each("connections", &config.connections, |_, it, place| connection(it, place));
}

fn provider(provider: &Provider, place: &mut Place<'_>) {
    use ProviderKind::{
        Anthropic, AzureOpenai, Gemini, Ollama, Openai, OpenaiCompatible, Scripted,
    };

    let is_open = matches!(provider.kind, OpenaiCompatible | Ollama | Scripted);
    if let Some(endpoint) = &provider.endpoint {
        let mut place = place.at("endpoint");
        if let Some(url) = address(endpoint, &mut place)
            && (provider.api_key_env.is_some() || !is_open)
        {
            fit_for_credentials(&url, &mut place);
        }
    } else if matches!(provider.kind, OpenaiCompatible | AzureOpenai) {
        place.error(Code::Missing, "This kind of provider needs an `endpoint`.");
    }
    if let Some(name) = &provider.api_key_env {
        variable("api_key_env", name, place);
    }
    if provider.api_version.is_some() && provider.kind != AzureOpenai {
        place
            .at("api_version")
            .error(Code::NotApplicable, "`api_version` applies only to `kind: azure-openai`.");
    }
    if let Some(app) = &provider.entra {
        let mut place = place.at("entra");
        entra(app, &mut place);
        if !matches!(provider.kind, AzureOpenai | Openai) || provider.endpoint.is_none() {
            place.error(
                Code::NotApplicable,
                "`entra` applies only to `kind: azure-openai` or `openai`, with an `endpoint`.",
            );
        } else if provider.api_key_env.is_some() {
            place.error(Code::Conflict, "Sign in by `entra` or by `api_key_env`, not both.");
        }
    }
    if provider.reasoning_effort.is_some() && matches!(provider.kind, Anthropic | Gemini) {
        let message = "`reasoning_effort` does not apply to `kind: anthropic` or `gemini`.";
        place.at("reasoning_effort").error(Code::NotApplicable, message);
    }
    if provider.scenarios.is_some() && provider.kind != Scripted {
        place
            .at("scenarios")
            .error(Code::NotApplicable, "`scenarios` applies only to `kind: scripted`.");
    }
    place.each("prices", &provider.prices, |_, price, place| {
        let amounts = [Some(price.input), price.cached_input, Some(price.output)];
        if amounts.into_iter().flatten().any(|amount| amount.is_sign_negative()) {
            place.error(Code::InvalidValue, "A price cannot be negative.");
        }
    });
}

fn connection(connection: &Connection, place: &mut Place<'_>) {
    // A server with several tenants is told which in the query.
    let of_tenant = connection.url.split_once("?tenant=").filter(|(_, it)| is_token(it, "-._"));
    let root = of_tenant.map_or(&*connection.url, |(root, _)| root);
    if let Some(url) = address(root, &mut place.at("url")) {
        if connection.auth != Auth::default() {
            fit_for_credentials(&url, &mut place.at("url"));
        }
        let path = url.path().to_ascii_lowercase() + "/";
        if ["/api/v2.0/", "/api/v1.0/", "/api/beta/", "/odatav4/"]
            .iter()
            .any(|it| path.contains(it))
        {
            place
                .at("url")
                .error(Code::InvalidValue, "End the address before `/api` or `/ODataV4`.");
        }
    }
    auth(&connection.auth, &mut place.at("auth"));
    // It may have a query, such as `?tenant=default`.
    if connection.web_client_url.as_deref().is_some_and(|it| web_address(it).is_none()) {
        place.at("web_client_url").error(Code::InvalidValue, NO_ADDRESS);
    }
    if let Some(limits) = connection.limits {
        let mut place = place.at("limits");
        place.above_zero("concurrent", limits.concurrent);
        place.above_zero("per_five_minutes", limits.per_five_minutes);
    }
    time_zone(connection.time_zone.as_deref(), place);
    if connection.language.as_deref().is_some_and(|it| !is_token(it, "-")) {
        place.at("language").error(Code::InvalidValue, "Expected a language tag, such as en-US.");
    }
}

fn auth(auth: &Auth, place: &mut Place<'_>) {
    match auth {
        Auth::None {} => {}
        Auth::Basic { user, key_env } => {
            if user.is_empty() || user.contains(':') {
                place.at("user").error(
                    Code::InvalidValue,
                    "Expected a user name alone. The key goes by `key_env`.",
                );
            }
            variable("key_env", key_env, place);
        }
        Auth::ClientCredentials(app) | Auth::Delegated(app) => entra(app, place),
    }
}

pub(super) fn entra(app: &EntraApp, place: &mut Place<'_>) {
    if !is_token(&app.tenant, "-.") {
        place
            .at("tenant")
            .error(Code::InvalidValue, "Expected the tenant's id or its domain name.");
    }
    if !is_token(&app.client_id, "-._") {
        place
            .at("client_id")
            .error(Code::InvalidValue, "Expected the app's client id, which is a GUID.");
    }
    variable("client_secret_env", &app.client_secret_env, place);
    let mut place = place.at("authority");
    if let Some(url) = app.authority.as_deref().and_then(|it| address(it, &mut place)) {
        fit_for_credentials(&url, &mut place);
    }
}

pub(super) fn time_zone(zone: Option<&str>, place: &mut Place<'_>) {
    if let Some(zone) = zone
        && !TimeZone::get(zone).is_ok_and(|zone| !zone.is_unknown())
    {
        place.at("time_zone").error(
            Code::UnknownValue,
            format!("Unknown time zone `{zone}`. Use an IANA name, such as Europe/Copenhagen."),
        );
    }
}

/// Safe as a segment of a URL or in a header: a letter or digit, then those and `others`.
pub(super) fn is_token(text: &str, others: &str) -> bool {
    text.starts_with(|it: char| it.is_ascii_alphanumeric())
        && text.chars().all(|it| it.is_ascii_alphanumeric() || others.contains(it))
}

fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

pub(super) fn address(text: &str, place: &mut Place<'_>) -> Option<Url> {
    let (code, message) = match web_address(text) {
        None => (Code::InvalidValue, NO_ADDRESS),
        Some(url) if !url.username().is_empty() || url.password().is_some() => (
            Code::Unsafe,
            "The address holds a user name or password. Remove it, replace the password, and name \
             an environment variable for it instead.",
        ),
        Some(url) if url.query().is_some() || url.fragment().is_some() => (
            Code::InvalidValue,
            "End the address before `?` or `#`. A key belongs in an environment variable.",
        ),
        Some(url) => return Some(url),
    };
    place.error(code, message);
    None
}

/// Whether a request to it stays on this machine.
pub fn is_loopback(url: &Url) -> bool {
    url.host().is_some_and(|host| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    })
}

pub(super) fn fit_for_credentials(url: &Url, place: &mut Place<'_>) {
    if url.scheme() == "http" && !is_loopback(url) {
        place.error(Code::Unsafe, "Credentials would cross the network unencrypted. Use https://.");
    }
}

/// Capitals only, since many keys are made of nothing but letters, digits and underscores.
pub(super) fn variable(key: &str, name: &str, place: &mut Place<'_>) {
    let is_word = |word: &str| {
        word.chars().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit())
            && (word.len() < 20 || !word.contains(|it: char| it.is_ascii_digit()))
    };
    if !name.starts_with(|it: char| !it.is_ascii_digit()) || !name.split('_').all(is_word) {
        let message = format!(
            "`{key}` takes the name of an environment variable, in capitals, such as MY_KEY. If \
             this is the secret itself, remove it from the file and replace it."
        );
        place.at(key).error(Code::Unsafe, message);
    }
}
