//! Where `--model` is served, in `demo` and `eval`.

use clap::Args;
use countersign::demo::ModelChoice;

#[derive(Args)]
pub struct Endpoint {
    /// The provider's address, where its kind has no public one
    #[arg(long, value_name = "URL", requires = "model")]
    endpoint: Option<String>,
    /// The environment variable that holds the key for --endpoint
    #[arg(long, value_name = "NAME", requires = "endpoint")]
    api_key_env: Option<String>,
}

impl Endpoint {
    pub fn serving(&self, mut model: ModelChoice) -> ModelChoice {
        model.provider.endpoint.clone_from(&self.endpoint);
        model.provider.api_key_env.clone_from(&self.api_key_env);
        model
    }
}
