//! Going back: to an earlier version, or by one change.

use countersign_config::{Change, Code, Config, Problem, Problems};

use super::change::Origin;
use super::{Applied, Revision, Setup, ToolCheck};
use crate::{Inspection, Result};

impl Inspection {
    /// What restoring that version would put in force.
    pub async fn restored(&self, version: u64) -> Result<Config> {
        let (_, mut earlier) = self.configuration(Some(version)).await?;
        let deployment = self.node.deployment().await?;
        for (name, user) in &mut earlier.users {
            let Some(now) = deployment.config().users.get(name) else { continue };
            if self.node.store.is_given_out_after(name, version) {
                user.clone_from(now);
            }
            // Those of today take their place.
            user.absences.clear();
        }
        earlier.keep_people_of(deployment.config());
        Ok(earlier)
    }

    /// The configuration in force, without what that version changed.
    pub async fn undone(&self, version: u64) -> Result<Config> {
        let (_, after) = self.configuration(Some(version)).await?;
        let change = after.difference(&self.preceding(version).await?);
        let deployment = self.node.deployment().await?;
        for Change { path, .. } in &change.changes {
            if let [section, name, ..] = &path[..]
                && section == "users"
                && self.node.store.is_given_out_after(name, version)
            {
                let message = "That change was to an earlier user of this name.".to_owned();
                let problem = Problem::with_key(Code::Conflict, &[section, name], message);
                return Err(Problems::from(problem).into());
            }
        }
        Ok(deployment.config().without(&change)?)
    }

    /// The configuration that `version` replaced.
    pub async fn preceding(&self, version: u64) -> Result<Config> {
        match version {
            0 | 1 => Ok(Config::default()),
            _ => Ok(self.configuration(Some(version - 1)).await?.1),
        }
    }
}

impl Setup {
    /// Applies an earlier version again, as a new one.
    pub async fn restore(&self, version: u64) -> Result<Applied> {
        self.restore_on(version, None).await
    }

    /// The same, unless `based_on` is no longer the latest version.
    pub async fn restore_on(&self, version: u64, based_on: Option<u64>) -> Result<Applied> {
        let based_on = based_on.or(Some(self.node.deployment().await?.version));
        self.go_back(self.restored(version).await?, version, based_on).await
    }

    /// Takes back what one version changed, and keeps what later ones did.
    pub async fn undo(&self, version: u64, based_on: Option<u64>) -> Result<Applied> {
        let based_on = based_on.or(Some(self.node.deployment().await?.version));
        self.go_back(self.undone(version).await?, version.saturating_sub(1), based_on).await
    }

    async fn go_back(
        &self,
        config: Config,
        version: u64,
        based_on: Option<u64>,
    ) -> Result<Applied> {
        let revision = Revision { based_on, tool_check: ToolCheck::Warn, ..Revision::of(config) };
        self.put_in_force(revision, Origin::History(version)).await
    }
}
