//! The files of a create whose reply was lost. They follow once its record has been found.

use countersign_journal::{File, Intent, Outcome, Remark};
use countersign_odata::Record;
use countersign_policy::Stop;

use crate::BoundAgent;

impl BoundAgent {
    /// Sends the intent's files to `record`, and adds to `outcome` what became of each.
    pub async fn attach_late(
        &self,
        user: &str,
        intent: &Intent,
        record: Record,
        outcome: &mut Outcome,
    ) {
        let files = &intent.plan.attachments;
        if files.is_empty() {
            return;
        }
        let attached = async {
            let refused = |stop: Stop| stop.for_people().unwrap_or_else(|| stop.to_string());
            let permit = self.gate(user).attachment(&intent.plan, record).map_err(refused)?;
            let mut contents = Vec::new();
            for file in files {
                let stored = self.store.file(file.id).await.map_err(|error| error.to_string())?;
                contents.push(stored.ok_or("Its content is no longer stored.")?.bytes);
            }
            let mask = |message: &str| self.masked(message, "");
            let attaching = self.erp.attach(permit, files, contents, outcome, &mask);
            attaching.await.map_err(|error| self.explain(&error))
        };
        if let Err(cause) = attached.await {
            note_unattached(outcome, files, &cause);
        }
    }
}

pub fn note_unattached(outcome: &mut Outcome, files: &[File], cause: &str) {
    for File { name, .. } in files {
        outcome.text.extend([" ", name, " was not attached. ", cause]);
        outcome.remarks.push(Remark::NotAttached { file: name.clone(), cause: cause.to_owned() });
    }
}

pub fn note_perhaps_attached(outcome: &mut Outcome, files: &[File]) {
    for File { name, .. } in files {
        outcome.text.extend([" ", name, " may not have been attached."]);
        outcome.remarks.push(Remark::PerhapsAttached { file: name.clone() });
    }
}
