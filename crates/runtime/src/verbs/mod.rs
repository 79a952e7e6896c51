//! The verbs that a model calls: a fixed handful, however many objects are configured.

pub(crate) mod arguments;
mod context;
mod create_record;
mod delegate;
mod delete_record;
mod describe_tool;
mod effect;
mod find_tools;
mod get_document;
mod invoke_action;
mod lookup_data;
mod modify_record;
mod offer;
mod query_data;
mod read_file;
mod run_report;
mod search;
mod sql;
mod write_many;

use countersign_journal::{Call, VerbSchema};
use countersign_table::unknown;
use futures::FutureExt;
use futures::future::BoxFuture;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

pub use context::Context;
pub(crate) use effect::{Deed, Output};
pub use effect::{Effect, Failure};
pub use offer::Offer;

/// Something that a model can call. One type gives it both its schema and its parser.
pub trait Tool: Send + Sync + 'static {
    /// Its doc comments describe the arguments to the model.
    type Arguments: DeserializeOwned + JsonSchema + Send;

    const NAME: &'static str;
    const DESCRIPTION: &'static str;
    /// It changes something, so it runs alone, in the order given, after the turn's reads.
    const ORDERED: bool = false;

    /// Whether to put it before the model.
    fn is_offered(&self, _offer: &Offer<'_>) -> bool {
        true
    }

    fn call(
        &self,
        context: Context<'_>,
        arguments: Self::Arguments,
    ) -> impl Future<Output = Result<Effect, Failure>> + Send;
}

trait AnyTool: Send + Sync {
    fn is_ordered(&self) -> bool;
    fn is_offered(&self, offer: &Offer<'_>) -> bool;
    fn schema(&self) -> VerbSchema;
    fn call<'a>(
        &'a self,
        context: Context<'a>,
        arguments: &'a str,
    ) -> BoxFuture<'a, Result<Effect, Failure>>;
}

impl<T: Tool> AnyTool for T {
    fn is_ordered(&self) -> bool {
        T::ORDERED
    }

    fn is_offered(&self, offer: &Offer<'_>) -> bool {
        Tool::is_offered(self, offer)
    }

    fn schema(&self) -> VerbSchema {
        let parameters = arguments::schema::<T::Arguments>();
        VerbSchema { name: T::NAME.to_owned(), description: T::DESCRIPTION.to_owned(), parameters }
    }

    fn call<'a>(
        &'a self,
        context: Context<'a>,
        text: &'a str,
    ) -> BoxFuture<'a, Result<Effect, Failure>> {
        async move { Tool::call(self, context, arguments::parse(text)?).await }.boxed()
    }
}

pub(crate) struct Verbs(IndexMap<&'static str, Box<dyn AnyTool>>);

impl Default for Verbs {
    fn default() -> Self {
        let mut verbs = Self(IndexMap::new());
        verbs.add(find_tools::FindTools);
        verbs.add(describe_tool::DescribeTool);
        verbs.add(lookup_data::LookupData);
        verbs.add(query_data::QueryData);
        verbs.add(create_record::CreateRecord);
        verbs.add(modify_record::ModifyRecord);
        verbs.add(delete_record::DeleteRecord);
        verbs.add(write_many::WriteMany);
        verbs.add(invoke_action::InvokeAction);
        verbs.add(run_report::RunReport);
        verbs.add(get_document::GetDocument);
        verbs.add(delegate::Delegate);
        verbs.add(read_file::ReadFile);
        verbs
    }
}

impl Verbs {
    pub fn add<T: Tool>(&mut self, tool: T) {
        self.0.insert(T::NAME, Box::new(tool));
    }

    pub fn is_ordered(&self, verb: &str) -> bool {
        self.0.get(verb).is_some_and(|tool| tool.is_ordered())
    }

    pub fn schemas(&self, offer: &Offer<'_>) -> Vec<VerbSchema> {
        self.0.values().filter(|tool| tool.is_offered(offer)).map(|tool| tool.schema()).collect()
    }

    /// A verb that was not offered is still put to the gate, whose verdict says why not.
    pub async fn call(&self, context: Context<'_>, call: &Call) -> Result<Effect, Failure> {
        context.gate().check_user()?;
        let Some(tool) = self.0.get(call.verb.as_str()) else {
            let offer = Offer::new(context.setup, context.user);
            let offered =
                self.0.iter().filter(|(_, tool)| tool.is_offered(&offer)).map(|(name, _)| *name);
            return Err(Failure::invalid(unknown("function", &call.verb, offered)));
        };
        tool.call(context, &call.arguments).await
    }
}
