//! Makes a scenario's requests, and acts for the people whom its runs come to.

use countersign_documents::ReadOptions;
use countersign_journal::{FileId, RunId, RunStatus, Subject};

use super::case::{Case, Message, Person};
use super::stage::{EXAMINER, Stage};
use crate::{ApprovalView, Ask, Decide, Error, Handle, NewWorkload, RunView};

/// Gives the reason if things went another way than the scenario's `people` allow for.
pub(super) async fn play(stage: &Stage, case: &Case) -> Result<(), String> {
    let mut cast = Cast { stage, waiting: case.people.iter().collect() };
    let mut conversation = None;
    for message in &case.messages {
        let begun = async {
            let files = upload(stage, message).await?;
            let Some(kind) = case.workload.clone() else {
                let ask = Ask::new(&stage.user, &message.request);
                let agent = case.agent.clone();
                return stage.runtime.ask(Ask { agent, conversation, files, ..ask }).await;
            };
            let description = message.request.clone();
            let new = NewWorkload { kind, description, files, ..NewWorkload::default() };
            let workload = stage.runtime.create_workload(&stage.user, new).await?;
            stage.runtime.process(&stage.user, workload.id, case.trial, None).await
        };
        let id = rest(begun.await).await.map_err(|it| format!("The request was refused: {it}"))?;
        conversation = Some(cast.view(id).await?.conversation);
        cast.see_through(id).await?;
    }
    match cast.waiting.iter().find(|person| !person.repeat) {
        Some(Person { answer: Some(_), .. }) => {
            Err("A question was expected, and none was asked.".to_owned())
        }
        Some(Person { hand_off: Some(label), .. }) => {
            Err(format!("The handoff {label} was never open."))
        }
        Some(_) => Err("Something to approve or reject was expected, and nothing came.".to_owned()),
        None => Ok(()),
    }
}

async fn upload(stage: &Stage, message: &Message) -> Result<Vec<FileId>, Error> {
    let mut ids = Vec::new();
    for file in &message.files {
        let options = ReadOptions::default();
        ids.push(
            stage.runtime.upload(&stage.user, &file.name, file.bytes.clone(), options).await?.id,
        );
    }
    Ok(ids)
}

async fn rest(handle: Result<Handle, Error>) -> Result<RunId, Error> {
    Ok(handle?.rest().await?.id)
}

struct Cast<'a> {
    stage: &'a Stage,
    waiting: Vec<&'a Person>,
}

impl<'a> Cast<'a> {
    /// Until the run has ended, and those of the agents that it hands the work to.
    async fn see_through(&mut self, mut id: RunId) -> Result<(), String> {
        loop {
            let run = self.view(id).await?;
            if let Some(approval) = run.approvals.first() {
                self.respond(approval).await?;
            } else if let Some(next) = run.handed_to {
                id = next;
            } else if run.status == RunStatus::Completed
                && let Some(person @ Person { hand_off: Some(label), repeat: false, .. }) =
                    self.waiting.iter().copied().find(|it| !it.repeat)
            {
                self.take(|it| std::ptr::eq(it, person));
                let handed = self.stage.runtime.work(self.name(person)).hand_off(id, label).await;
                id = rest(handed).await.map_err(|it| format!("The handoff was refused: {it}"))?;
            } else if let (RunStatus::Failed, true) =
                (run.status, self.waiting.iter().any(|it| !it.repeat))
            {
                return Err(format!("{} failed: {}", run.agent, run.error.unwrap_or_default()));
            } else {
                return Ok(());
            }
        }
    }

    async fn respond(&mut self, approval: &ApprovalView) -> Result<(), String> {
        let card = &approval.card;
        let agent = &approval.agent;
        let is_question = card.subject == Subject::Question;
        let person =
            self.take(|it| if is_question { it.answer.is_some() } else { it.decision.is_some() });
        let person = person.ok_or_else(|| {
            let act = if is_question { "answers" } else { "decides" };
            format!("{agent} put \"{}\" to a person, and nobody in `people` {act} it.", card.title)
        })?;
        let keys: Vec<String> = card.concerns.iter().map(|concern| concern.key()).collect();
        if let Some(kind) = &person.warned
            && !keys.iter().any(|key| key.split(':').take(2).any(|part| part == kind))
        {
            return Err(format!(
                "The card \"{}\" does not warn of `{kind}`, only of {keys:?}.",
                card.title
            ));
        }
        let decide = match person.decision {
            Some(choice) => Decide {
                values: person.values.clone(),
                reason: person.reason.clone(),
                ..choice.into()
            },
            None => Decide::answer(person.answer.clone().unwrap_or_default()),
        };
        let by = self.name(person);
        let decided = rest(self.stage.runtime.decide(by, approval.id, decide).await).await;
        decided
            .map(drop)
            .map_err(|error| format!("{by} could not decide \"{}\": {error}", card.title))
    }

    /// The first who fits, and who is then done unless they repeat.
    fn take(&mut self, fits: impl Fn(&Person) -> bool) -> Option<&'a Person> {
        let at = self.waiting.iter().position(|person| fits(person))?;
        Some(if self.waiting[at].repeat { self.waiting[at] } else { self.waiting.remove(at) })
    }

    fn name(&self, person: &'a Person) -> &'a str {
        person.by.as_ref().unwrap_or(&self.stage.user)
    }

    async fn view(&self, id: RunId) -> Result<RunView, String> {
        self.stage.runtime.work(EXAMINER).wait(id).await.map_err(|error| error.to_string())
    }
}
