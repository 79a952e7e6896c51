//! Checks the whole stored record.

use std::pin::pin;

use futures::TryStreamExt as _;

use super::erasures::Erasures;
use super::links::Found;
use super::references::References;
use super::{AuditError, Checkpoint, Filter, Problem, Report};
use crate::Store;
use crate::sql::sql;

impl Store {
    /// Checks every entry, and all that entries name by digest. Only a checkpoint shows a tail
    /// that was cut or rewritten with care. It may run while others write.
    pub async fn verify(&self, checkpoint: Option<&Checkpoint>) -> Result<Report, AuditError> {
        checkpoint.map(|it| it.check_signature(self.signer())).transpose()?;
        // Read first, so that a version saved meanwhile is not taken for one without an entry.
        let latest_configuration = self.configuration_version().await?;

        let mut report = Report::default();
        let mut end = 0;
        let mut references = References::new(self);
        let mut erasures = Erasures::default();
        let everything = Filter::default();
        let mut links = pin!(self.links(&everything));
        while let Some(link) = links.try_next().await? {
            report.entries += 1;
            report.note(link.problems);
            end = link.position;
            match link.found {
                Some(Found::Whole(sound)) => {
                    report.note(checkpoint.and_then(|it| it.passing(sound.head)));
                    report.note(references.check(&sound).await?);
                    erasures.read(&sound.sealed);
                }
                Some(Found::Erased(erased, head)) => {
                    report.note(checkpoint.and_then(|it| it.passing(head)));
                    erasures.erased(erased.run, head.position);
                }
                None => {}
            }
        }
        report.note(erasures.unrecorded());
        let chain_is_whole = report.is_intact();
        report.note(checkpoint.and_then(|it| it.ending(end)));

        // What follows would only repeat a fault that has been named.
        if chain_is_whole {
            if latest_configuration > references.latest_configuration {
                report.note([Problem::UnrecordedConfiguration { version: latest_configuration }]);
            }
            let cut = sql!(
                "SELECT id FROM runs r WHERE NOT EXISTS
                     (SELECT 1 FROM entries e WHERE e.run = r.id AND e.sequence = r.sequence)
                 ORDER BY id LIMIT 1000"
            );
            report.note(
                self.readers.column(cut).await?.into_iter().map(|run| Problem::RunCut { run }),
            );
        }
        Ok(report)
    }
}
