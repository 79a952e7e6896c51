//! Why there is no turn, named by what the caller does next.

use countersign_journal::Usage;

/// Retries are spent by the time that one is returned. No message holds a key.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    #[error("The model provider `{provider}` is not set up: {problem}.")]
    Configuration { provider: String, problem: String },

    #[error(
        "The model provider `{provider}` cannot be reached at {endpoint} ({detail}). \
         Check its `endpoint`, the network, and that the server is running."
    )]
    Unreachable { provider: String, endpoint: String, detail: String },

    #[error(
        "The model provider `{provider}` refused access ({detail}). {}",
        key_advice(.variable.as_deref())
    )]
    Authentication { provider: String, variable: Option<String>, detail: String },

    #[error(
        "The account at the model provider `{provider}` is out of credit ({detail}). \
         Check its plan and billing."
    )]
    Quota { provider: String, detail: String },

    #[error("The model provider `{provider}` is limiting requests ({detail}). Try again later.")]
    RateLimit { provider: String, detail: String },

    #[error(
        "The model provider `{provider}` failed ({detail}). \
         Try again later, or check the server at {endpoint}."
    )]
    Unavailable { provider: String, endpoint: String, detail: String },

    #[error(
        "The conversation is too long for the model at `{provider}` ({detail}). \
         Start a new one, or use a model with a larger context."
    )]
    ContextOverflow { provider: String, detail: String },

    #[error(
        "The model provider `{provider}` rejected the request ({detail}). \
         Check the agent's `model` and the provider's `endpoint`, {endpoint}."
    )]
    Rejected { provider: String, endpoint: String, detail: String },

    #[error(
        "The model provider `{provider}` refused a picture or a scan ({detail}). If the file is \
         sound, choose a model that can see, or set the provider's `vision` to `pictures` or `none`."
    )]
    Picture { provider: String, detail: String },

    /// The reply was cut off or could not be read.
    #[error(
        "The reply of the model provider `{provider}` was broken ({detail}), so none of its calls \
         ran. Try again; if it recurs, check that {endpoint} is a server of the provider's `kind`."
    )]
    Broken { provider: String, endpoint: String, detail: String },

    /// `usage` is what the discarded reply cost.
    #[error(
        "The model at `{provider}` reached its output limit, so none of its calls ran. \
         Ask for less at once, or raise the limit."
    )]
    Truncated { provider: String, usage: Usage },

    #[error(
        "The model provider `{provider}` blocked the request or its reply ({detail}). \
         Reword the request, or check the provider's content filter."
    )]
    Filtered { provider: String, detail: String },
}

fn key_advice(variable: Option<&str>) -> String {
    match variable {
        Some(variable) => {
            format!("Check the key in the secret or environment variable {variable}.")
        }
        None => "No key was sent: name its environment variable in `api_key_env`.".to_owned(),
    }
}
