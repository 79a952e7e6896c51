//! Looks for a text's figures and names in what its writer was given by someone other than a model.

use countersign_figures::{Currencies, Holdings, Mention, mentions};
use countersign_journal::{Call, CallState, CallStatus, Claim, Run, Source};

use crate::{BoundAgent, Result, Runs, prompt};

const MOST_NAMED: usize = 20;

/// The runs that a model's text can draw on.
pub(crate) struct Backing<'a> {
    pub runs: &'a Runs,
    pub agent: &'a BoundAgent,
    pub run: &'a Run,
    pub history: &'a [Run],
}

impl Backing<'_> {
    /// Each goes to the latest source that has it. Nothing is read once all are found.
    pub async fn claims(&self, text: &str) -> Result<Vec<Claim>> {
        let mut search = Search::new(text, &self.run.start.context);
        if !search.is_done() {
            let others = self.others().await?;
            let own = self.history.iter().chain([self.run]).rev();
            let runs = Vec::from_iter(own.chain(others.iter().rev()));
            search.marked =
                Holdings::of(&Vec::from_iter(runs.iter().flat_map(|it| marked(it))).join("\n"));
            runs.into_iter().for_each(|run| search.look_through(run));
        }
        if let Some(digest) = self.run.start.prefix.as_deref().filter(|_| !search.is_done()) {
            let prefix = prompt::stored(&self.agent.store, digest).await?;
            // The counts in a prompt's sentences, such as its 0, are no amounts.
            let stated = Vec::from_iter(mentions(&prefix.system).map(|it| &prefix.system[it.span]));
            let stated = Holdings::of(&stated.join("\n"));
            search.look_in(Source::Instructions, &prefix.system, |mention, _| stated.has(mention));
        }
        Ok(search.into_claims(text))
    }

    /// Sub-agents, and the agents that the work came from. What one agent tells another proves
    /// nothing, so their own sources are searched instead.
    async fn others(&self) -> Result<Vec<Run>> {
        let mut others = self.runs.family(self.run).await?;
        for earlier in self.history {
            others.extend(self.runs.descendants(earlier).await?);
        }
        let first = self.history.first().unwrap_or(self.run);
        let mut from = first.context.parent.or(first.start.assignment.predecessor);
        // Retention may have erased it.
        while let Some(stored) = match from {
            Some(id) => self.agent.store.run(id).await?,
            None => None,
        } {
            let mut conversation = self.runs.history_of(&stored.run).await?;
            conversation.push(stored.run);
            from = conversation[0].context.parent.or(conversation[0].start.assignment.predecessor);
            others.splice(..0, conversation);
        }
        Ok(others)
    }
}

/// What has been found unsupported in the run's answer and letters.
fn marked(run: &Run) -> impl Iterator<Item = String> {
    let results = run.calls().filter_map(|(_, state)| state.result.as_ref());
    results.flat_map(|result| result.unsupported.clone()).chain(run.unsupported())
}

#[derive(Default)]
struct Search {
    found: Vec<(Mention, Option<Source>)>,
    /// What a model has made up before. Reading it back from its own file or note is no backing.
    marked: Holdings,
    /// Those that the sources have named so far. A result's amounts seldom have theirs beside them.
    currencies: Currencies,
}

impl Search {
    /// `context` names the local currency, which spares most searches a look for it.
    fn new(text: &str, context: &str) -> Self {
        let found = Vec::from_iter(mentions(text).map(|it| (it, None)));
        let mut search = Self { found, ..Self::default() };
        search.note_currencies(context);
        search
    }

    fn is_done(&self) -> bool {
        self.found.iter().all(|(_, source)| source.is_some()) && !self.lacks_a_currency()
    }

    fn lacks_a_currency(&self) -> bool {
        let mut used = self.found.iter().map(|(it, _)| it.currencies()).filter(|it| !it.is_empty());
        used.any(|it| self.currencies.is_empty() || self.currencies.contradicts(it))
    }

    fn note_currencies(&mut self, text: &str) {
        if self.lacks_a_currency() {
            self.currencies = self.currencies | Currencies::named_in(text);
        }
    }

    fn look_through(&mut self, run: &Run) {
        for round in run.rounds.iter().rev() {
            for (call, state) in round.iter().filter(|(_, state)| !state.delegates()) {
                self.look_at_call(Source::Result { run: run.id, call: call.id }, call, state);
            }
        }
        let source = Source::Message { run: run.id };
        let is_by_an_agent = run.context.parent.or(run.start.assignment.predecessor).is_some();
        if let Some(message) = run.start.message.as_ref().filter(|_| !is_by_an_agent) {
            self.look_in(source, message, |_, _| true);
        }
        self.look_in(source, &run.start.context, |mention, marked| !marked.has(mention));
    }

    fn look_at_call(&mut self, source: Source, call: &Call, state: &CallState) {
        let Some(result) = state.result.as_ref().filter(|_| !self.is_done()) else { return };
        let names = Vec::from_iter(result.files.iter().map(|file| &*file.name));
        self.look_in(source, &names.join("\n"), |mention, _| !mention.is_figure());
        for seen in &state.approvals {
            self.look_in(source, &seen.approval.card.values_as_text(), |_, _| true);
        }
        // `select 15000` gives 15000, and an error repeats the key that it did not find.
        let given = Holdings::of(&call.arguments);
        let is_witnessed =
            !state.approvals.is_empty() || state.writes.iter().any(|it| it.may_have_happened());
        let has_rows = result.status == CallStatus::Ok && result.table.is_some();
        self.look_in(source, &result.text, |mention, marked| match has_rows {
            _ if is_witnessed => true,
            true => !(mention.is_figure() && given.has(mention)),
            false => !given.has(mention) && !marked.has(mention),
        });
    }

    fn look_in(
        &mut self,
        source: Source,
        text: &str,
        counts: impl Fn(&Mention, &Holdings) -> bool,
    ) {
        if self.is_done() {
            return;
        }
        self.note_currencies(text);
        let holdings = Holdings::of(text);
        for (mention, found) in self.found.iter_mut().filter(|(_, found)| found.is_none()) {
            *found = (holdings.has(mention) && counts(mention, &self.marked)).then_some(source);
        }
    }

    fn into_claims(self, text: &str) -> Vec<Claim> {
        let claim = |(mention, source): (Mention, Option<Source>)| Claim {
            at: mention.span.start,
            source: source.filter(|_| !self.currencies.contradicts(mention.currencies())),
            text: text[mention.span].to_owned(),
        };
        self.found.into_iter().map(claim).collect()
    }
}

/// For a sentence. A comma would be taken for part of a number.
pub fn list_unsupported(unsupported: &[String]) -> String {
    match unsupported.split_at(MOST_NAMED.min(unsupported.len())) {
        (all, []) => all.join("; "),
        (first, rest) => format!("{}; and {} more", first.join("; "), rest.len()),
    }
}

/// What a model is told of them.
pub(crate) fn advice(unsupported: &[String]) -> String {
    format!(
        "These are in no result, file or message of this conversation, or in another currency: {}. \
         Get each from a tool, with query_data for any arithmetic, or leave it out.",
        list_unsupported(unsupported)
    )
}
