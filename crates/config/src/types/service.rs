//! The services that Countersign talks to: model providers and Business Central.

use indexmap::IndexMap;
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{is_default, spelling};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Provider {
    pub kind: ProviderKind,
    /// Optional where the kind has one public address.
    #[serde(default, skip_serializing_if = "is_default")]
    pub endpoint: Option<String>,
    /// The environment variable that holds the key.
    #[serde(default, skip_serializing_if = "is_default")]
    pub api_key_env: Option<String>,
    /// Selects Azure OpenAI's older, per-deployment URLs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub api_version: Option<String>,
    /// For Azure OpenAI: signs in as an app in Microsoft Entra ID, in place of a key.
    #[serde(default, skip_serializing_if = "is_default")]
    pub entra: Option<EntraApp>,
    /// What its models can look at. If absent: `pictures` for Ollama and compatible servers,
    /// which take no PDFs, and otherwise `all`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub vision: Option<Vision>,
    /// For OpenAI's formats, such as `none` or `high`. The model's own if absent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reasoning_effort: Option<String>,
    /// By model name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub prices: IndexMap<String, Price>,
    /// For the scripted model: a folder of scenario files to play instead of the demo's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scenarios: Option<String>,
}

impl Provider {
    pub fn new(kind: ProviderKind) -> Self {
        Self {
            kind,
            endpoint: None,
            api_key_env: None,
            api_version: None,
            entra: None,
            vision: None,
            reasoning_effort: None,
            prices: IndexMap::new(),
            scenarios: None,
        }
    }

    pub fn vision(&self) -> Vision {
        self.vision.unwrap_or(match self.kind {
            ProviderKind::OpenaiCompatible | ProviderKind::Ollama => Vision::Pictures,
            _ => Vision::All,
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Vision {
    /// Pictures and scanned PDFs.
    All,
    Pictures,
    None,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ProviderKind {
    OpenaiCompatible,
    Openai,
    AzureOpenai,
    Anthropic,
    Gemini,
    Ollama,
    Scripted,
}

/// Per million tokens.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Price {
    #[schemars(with = "String")]
    #[serde(deserialize_with = "spelling::decimal")]
    pub input: Decimal,
    /// The input price, if absent.
    #[schemars(with = "Option<String>")]
    #[serde(default, skip_serializing_if = "is_default")]
    #[serde(deserialize_with = "spelling::optional_decimal")]
    pub cached_input: Option<Decimal>,
    #[schemars(with = "String")]
    #[serde(deserialize_with = "spelling::decimal")]
    pub output: Decimal,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Connection {
    /// The root that `api/v2.0` and `ODataV4` are under.
    pub url: String,
    /// Name or id; optional where there is only one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub company: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub auth: Auth,
    /// BC online's limits apply to it by default; other servers have none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub limits: Option<Limits>,
    /// An IANA name, which says what "today" is. UTC if absent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub time_zone: Option<String>,
    /// Sent as `Accept-Language`: the language of BC's messages and PDFs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub language: Option<String>,
    /// Where people open BC, for links to records. Known without this for BC online.
    #[serde(default, skip_serializing_if = "is_default")]
    pub web_client_url: Option<String>,
    /// The disk that its ledgers' copies may take on each node. With 0 there are none.
    #[serde(default = "usual_copy_size", skip_serializing_if = "is_usual_copy_size")]
    pub ledger_copy_mib: u32,
}

fn usual_copy_size() -> u32 {
    4096
}

fn is_usual_copy_size(mebibytes: &u32) -> bool {
    *mebibytes == usual_copy_size()
}

impl Connection {
    pub fn new(url: impl Into<String>) -> Self {
        Self {
            url: url.into(),
            company: None,
            auth: Auth::default(),
            limits: None,
            time_zone: None,
            language: None,
            web_client_url: None,
            ledger_copy_mib: usual_copy_size(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
#[serde(expecting = "keys and values, such as `{kind: none}`")]
pub enum Auth {
    None {},
    /// A user name and web service access key; on-premises only.
    Basic {
        user: String,
        key_env: String,
    },
    /// The app's own identity in Microsoft Entra ID.
    ClientCredentials(EntraApp),
    /// Each user's own identity, so that BC applies their permissions too.
    Delegated(EntraApp),
}

impl Default for Auth {
    fn default() -> Self {
        Self::None {}
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EntraApp {
    pub tenant: String,
    pub client_id: String,
    pub client_secret_env: String,
    /// `https://login.microsoftonline.com` if absent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub authority: Option<String>,
    /// That of Business Central, Azure OpenAI or Exchange Online if absent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scope: Option<String>,
}

impl EntraApp {
    pub fn authority(&self) -> &str {
        self.authority.as_deref().unwrap_or("https://login.microsoftonline.com")
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub concurrent: u32,
    pub per_five_minutes: u32,
}

impl Default for Limits {
    /// BC online's.
    fn default() -> Self {
        Self { concurrent: 5, per_five_minutes: 6000 }
    }
}
