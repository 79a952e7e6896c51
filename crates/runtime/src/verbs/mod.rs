//! The verbs that a model calls: a fixed handful, however many objects are configured.

pub(crate) mod arguments;
mod ask_user;
mod context;
mod create_file;
mod create_record;
mod delegate;
mod delete_record;
mod describe_tool;
mod edit_file;
mod effect;
mod find_tools;
mod get_document;
mod handoff;
mod invoke_action;
mod lookup_data;
mod modify_record;
mod offer;
mod query_data;
mod read_file;
mod remember;
pub(crate) mod run_report;
mod search;
mod search_files;
mod set_state;
mod sign_off;
mod sql;
mod use_skill;
mod write_many;

use countersign_config::{Agent, Capability, Grant, Grants, VerbNeeds};
use countersign_journal::{Call, Card, Layer, VerbSchema};
use countersign_table::unknown;
use futures::FutureExt;
use futures::future::BoxFuture;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

pub(crate) use ask_user::ANSWER;
pub use context::Context;
pub(crate) use effect::{Deed, Output, Request};
pub use effect::{Effect, Failure};
pub use offer::Offer;

/// Something that a model can call. One type gives it both its schema and its parser.
pub trait Tool: Send + Sync + 'static {
    /// Its doc comments describe the arguments to the model.
    type Arguments: DeserializeOwned + JsonSchema + Send;

    const NAME: &'static str;
    const DESCRIPTION: &'static str;
    /// It changes something, so it runs alone, in the order given, after the turn's reads. A
    /// registered tool that does is never run again after a crash, nor in a trial run, and waits
    /// for a person once the conversation holds text from outside.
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
    fn is_offered(&self, offer: &Offer<'_>) -> bool;
    fn schema(&self) -> VerbSchema;
    fn check(&self, arguments: &str) -> Result<(), Failure>;
    fn call<'a>(
        &'a self,
        context: Context<'a>,
        arguments: &'a str,
    ) -> BoxFuture<'a, Result<Effect, Failure>>;
}

impl<T: Tool> AnyTool for T {
    fn is_offered(&self, offer: &Offer<'_>) -> bool {
        Tool::is_offered(self, offer)
    }

    fn schema(&self) -> VerbSchema {
        let parameters = arguments::schema::<T::Arguments>();
        VerbSchema { name: T::NAME.to_owned(), description: T::DESCRIPTION.to_owned(), parameters }
    }

    fn check(&self, text: &str) -> Result<(), Failure> {
        arguments::parse::<T::Arguments>(text).map(drop)
    }

    fn call<'a>(
        &'a self,
        context: Context<'a>,
        text: &'a str,
    ) -> BoxFuture<'a, Result<Effect, Failure>> {
        async move { Tool::call(self, context, arguments::parse(text)?).await }.boxed()
    }
}

/// How a verb is run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Manner {
    /// Beside the turn's other reads.
    Reads,
    /// In order. It changes nothing itself, but has the driver do so.
    Proposes,
    /// In order. It changes something, in a way that can safely be repeated.
    Acts,
    /// In order, and never again after a crash.
    ActsOnce,
    /// Like `Acts`, but after all other calls of its turn.
    Closes,
}

struct Verb {
    tool: Box<dyn AnyTool>,
    manner: Manner,
    grant: Grant,
}

pub(crate) struct Verbs(IndexMap<&'static str, Verb>);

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
        verbs.add(read_file::ReadFile).grant = Grant::ByNameOr(Capability::Read);
        verbs.add(search_files::SearchFiles).grant = Grant::ByNameOr(Capability::Search);
        verbs.add(create_file::CreateFile).grant = Grant::ByNameOr(Capability::Create);
        verbs.add(edit_file::EditFile).grant = Grant::ByNameOr(Capability::Edit);
        verbs.add(use_skill::UseSkill);
        verbs.add(ask_user::AskUser);
        verbs.add(set_state::SetState);
        verbs.add(remember::Remember).manner = Manner::Acts;
        verbs.add(handoff::Handoff).manner = Manner::Closes;
        verbs
    }
}

impl Verbs {
    fn add<T: Tool>(&mut self, tool: T) -> &mut Verb {
        let manner = if T::ORDERED { Manner::Proposes } else { Manner::Reads };
        self.0
            .entry(T::NAME)
            .insert_entry(Verb { tool: Box::new(tool), manner, grant: Grant::NotNeeded })
            .into_mut()
    }

    /// Adds a program's own tool, of which it is not known whether running it twice is safe.
    pub fn register<T: Tool>(&mut self, tool: T) {
        let verb = self.add(tool);
        verb.grant = Grant::ByName;
        if T::ORDERED {
            verb.manner = Manner::ActsOnce;
        }
    }

    pub fn needs(&self) -> Vec<VerbNeeds<'static>> {
        self.0.iter().map(|(name, verb)| VerbNeeds { name, grant: verb.grant }).collect()
    }

    pub fn has(&self, verb: &str) -> bool {
        self.0.contains_key(verb)
    }

    pub fn manner(&self, verb: &str) -> Manner {
        self.0.get(verb).map_or(Manner::Reads, |verb| verb.manner)
    }

    fn offered(&self, offer: &Offer<'_>) -> impl Iterator<Item = (&'static str, &Verb)> {
        let all = self.0.iter().map(|(name, verb)| (*name, verb));
        all.filter(|(name, verb)| verb.is_granted(name, offer.agent) && verb.tool.is_offered(offer))
    }

    pub fn schemas(&self, offer: &Offer<'_>) -> Vec<VerbSchema> {
        self.offered(offer).map(|(_, verb)| verb.tool.schema()).collect()
    }

    pub async fn call(&self, context: Context<'_>, call: &Call) -> Result<Effect, Failure> {
        self.admit(context, &call.verb)?.tool.call(context, &call.arguments).await
    }

    /// A registered tool does not pass the gate, so its check on outside text is made here. Nobody
    /// is asked about a call that would be refused.
    pub async fn hold(&self, context: Context<'_>, call: &Call) -> Result<Option<Effect>, Failure> {
        self.admit(context, &call.verb)?.tool.check(&call.arguments)?;
        let (title, tables) = (format!("Run {}", call.verb), vec![sign_off::arguments(call)?]);
        context.sign_off_if_misled(Card { title, tables, ..Card::default() }).await
    }

    /// An ERP verb that was not offered is still put to the gate, whose verdict says why not.
    fn admit(&self, context: Context<'_>, name: &str) -> Result<&Verb, Failure> {
        context.gate().check_user()?;
        let commission = &context.run.start.commission;
        let offer = || {
            Offer::new(
                context.setup,
                context.user,
                commission.workload.as_ref().map(|it| &*it.kind),
            )
        };
        let Some(verb) = self.0.get(name) else {
            return Err(Failure::invalid(unknown(
                "function",
                name,
                self.offered(&offer()).map(|(name, _)| name),
            )));
        };
        let config = &context.setup.policy.config;
        let mut above = commission.above.iter().map(|id| config.agents.get(id));
        let is_granted = verb.grant == Grant::NotNeeded
            || verb.is_granted(name, &context.setup.agent)
                && Grants(commission.tools.as_deref())
                    .allows(VerbNeeds { name, grant: verb.grant })
                && above.all(|agent| agent.is_some_and(|agent| verb.is_granted(name, agent)))
                && verb.tool.is_offered(&offer());
        if !is_granted {
            return Err(Failure::denied(
                Layer::ToolConfiguration,
                format!("{name} is not among this agent's tools."),
            ));
        }
        Ok(verb)
    }
}

impl Verb {
    fn is_granted(&self, name: &str, agent: &Agent) -> bool {
        self.grant == Grant::NotNeeded
            || agent.use_tools && agent.grants().allows(VerbNeeds { name, grant: self.grant })
    }
}
