//! The one way in which the configuration changes.

use countersign_access::Secrets;
use countersign_config::{Code, Config, Loaded, Problem, Problems, SecretUse, Warnings};
use countersign_policy::known_tables;
use countersign_store::StoreError;
use schemars::JsonSchema;
use secrecy::SecretString;
use serde::{Serialize, Serializer};

use super::Setup;
use crate::account::replace_refresh_token;
use crate::{Error, Result, SecretSource};

/// A whole configuration that is to be put in force.
#[derive(Default)]
pub struct Revision {
    /// With the files and lines that it came from, if it has any.
    pub loaded: Loaded,
    /// It is refused unless this is still the latest version.
    pub based_on: Option<u64>,
    pub tool_check: ToolCheck,
}

/// How a configuration's tools are held to what Business Central declares. If it cannot be asked,
/// that is only ever a warning.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ToolCheck {
    /// Any tool that does not fit refuses the change.
    All,
    /// Only a tool that the change stops from fitting refuses it. Otherwise, with two tools that
    /// do not fit, neither could be repaired.
    #[default]
    Changed,
    /// A tool that does not fit is a warning. This is for what its author cannot edit first.
    Warn,
    Skip,
}

impl Revision {
    pub fn of(config: Config) -> Self {
        let mut revision = Self::default();
        revision.loaded.config = config;
        revision
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Applied {
    pub version: u64,
    /// Empty if nothing changed, and then no version was added.
    pub difference: String,
    #[serde(flatten, serialize_with = "worded_and_as_data")]
    #[schemars(with = "Warnings")]
    pub warnings: Vec<Problem>,
}

fn worded_and_as_data<S: Serializer>(
    warnings: &[Problem],
    to: S,
) -> std::result::Result<S::Ok, S::Error> {
    Warnings::of(warnings).serialize(to)
}

/// Where a revision comes from, which says what it knows of people.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin<'a> {
    /// A folder or a program, which knows nothing of absences or of who has joined by signing in.
    Elsewhere,
    /// The configuration in force, in which these secrets are being replaced.
    Edit(&'a [String]),
    /// That version. The users that it brings back are the same people.
    History(u64),
    /// The configuration in force, with what another system has said.
    Learning,
}

impl Setup {
    /// Puts a configuration in force, for runs in flight too.
    pub async fn apply(&self, revision: Revision) -> Result<Applied> {
        self.put_in_force(revision, Origin::Elsewhere).await
    }

    /// Every change comes through here.
    pub(super) async fn put_in_force(
        &self,
        revision: Revision,
        origin: Origin<'_>,
    ) -> Result<Applied> {
        let Revision { mut loaded, based_on, tool_check } = revision;
        let current = self.node.deployment().await?;
        let (before, config) = (current.config(), &mut loaded.config);
        if origin == Origin::Elsewhere {
            config.keep_people_of(before);
        }
        let taught = (origin == Origin::Learning).then(|| config.clone());
        config.keep_learned_of(taught.as_ref().unwrap_or(before));
        let config = &loaded.config;
        config.validate()?;
        if let Some(base) = based_on.filter(|version| *version != current.version) {
            return self.repeated(config, base).await;
        }
        let mut warnings = self.verify_offline(&loaded);
        if before.administrators().next().is_some() && config.administrators().next().is_none() {
            // Only the operator could undo it, so only the operator may do it.
            if !self.principal.is_operator() {
                return Err(Error::LastAdministrator);
            }
            let warning = "No user is an administrator now, so nobody can open Setup.";
            warnings.push(loaded.problem(Code::Unusable, &["users"], warning.to_owned()));
        }
        if !self.principal.is_operator() || matches!(origin, Origin::History(_)) {
            self.check_secrets_stay(&loaded, before).await?;
        }
        warnings.extend(self.verifier(current.clone()).verify(&loaded, tool_check).await?);

        let stored = config.to_stored();
        let mut difference = config.difference(before).to_string();
        if let Origin::Edit(secrets) = origin {
            difference
                .extend(secrets.iter().map(|name| format!("The secret {name} was entered.\n")));
        }
        if difference.is_empty() && stored == before.to_stored() {
            return Ok(Applied { version: current.version, difference, warnings });
        }
        if difference.is_empty() {
            difference.push_str("The order of entries changed.");
        }
        let store = &self.node.store;
        let comes_back = |name| matches!(origin, Origin::History(version) if !store.is_given_out_after(name, version));
        let added =
            config.users.keys().map(String::as_str).filter(|it| !before.users.contains_key(*it));
        let newcomers = Vec::from_iter(added.filter(|name| !comes_back(name)));
        let saving = store.save_configuration(
            self.user(),
            stored,
            difference.clone(),
            current.version,
            &newcomers,
        );
        let version = match (saving.await, based_on) {
            (Err(StoreError::Conflict), Some(base)) => return self.repeated(config, base).await,
            (saved, _) => saved?,
        };
        self.node.access.sign_out_changed(before, config).await?;
        // Going back can be undone in turn, and so leaves the credentials of those whom it removes.
        let removed = before.users.keys().filter(|it| !config.users.contains_key(*it));
        let removed = removed.map(String::as_str).filter(|_| !matches!(origin, Origin::History(_)));
        for user in Vec::from_iter(removed.chain(newcomers).filter(|_| version > 1)) {
            self.forget(user, [before, config]).await?;
        }
        if origin != Origin::Learning
            && needs_rights_read(before, config)
            && let Err(error) = Box::pin(self.read_rights_from_erp()).await
        {
            let warning = format!("Users' rights could not be read from Business Central. {error}");
            warnings.push(loaded.problem(Code::Unchecked, &["business_central_rights"], warning));
        }
        Ok(Applied { version, difference, warnings })
    }

    /// A revision of a version that is no longer the latest is refused, unless it is a second click.
    async fn repeated(&self, config: &Config, based_on: u64) -> Result<Applied> {
        let latest = self.version(self.node.store.configuration_version().await?).await?;
        if latest.version != based_on + 1
            || latest.author != self.user()
            || latest.body != config.to_stored()
        {
            return Err(Error::StaleVersion(latest.version));
        }
        Ok(Applied { version: latest.version, difference: String::new(), warnings: Vec::new() })
    }

    /// A stored key goes only to the server that it was given for.
    async fn check_secrets_stay(&self, loaded: &Loaded, before: &Config) -> Result<()> {
        let mut problems = Vec::new();
        for used in loaded.config.secret_uses() {
            if self.is_redirected(&used, before).await?
                && self.secret_source(used.name).await? == SecretSource::Stored
            {
                let path = Vec::from_iter(used.path.iter().map(String::as_str));
                let message = "The stored secret was given for another address. Enter the one for this address.";
                problems.push(loaded.problem(Code::Unsafe, &path, message.to_owned()));
            }
        }
        if problems.is_empty() { Ok(()) } else { Err(Problems(problems).into()) }
    }

    /// By the last version that used the secret, since its entry may have been deleted meanwhile.
    async fn is_redirected(&self, used: &SecretUse<'_>, before: &Config) -> Result<bool> {
        if let Some(is_redirected) = used.is_redirected_from(before) {
            return Ok(is_redirected);
        }
        for version in self.node.store.configurations_quoting(used.name).await? {
            if let Some(it) = used.is_redirected_from(&self.configuration(Some(version)).await?.1) {
                return Ok(it);
            }
        }
        Ok(false)
    }

    /// Applies the configuration in force as someone has edited it. Switching Allow Write
    /// Operations off then also resets each tool's write settings.
    pub async fn submit(&self, loaded: Loaded, based_on: Option<u64>) -> Result<Applied> {
        self.submit_with_secrets(loaded, based_on, Vec::new()).await
    }

    /// The same, and stores `secrets`. That makes a version even if nothing else changes, so of two
    /// people who enter a key at once, one is told of the other.
    pub async fn submit_with_secrets(
        &self,
        mut loaded: Loaded,
        based_on: Option<u64>,
        secrets: Vec<(String, SecretString)>,
    ) -> Result<Applied> {
        secrets.iter().try_for_each(|(name, secret)| Secrets::check(name, secret))?;
        let current = self.node.deployment().await?;
        let (before, config) = (current.config(), &mut loaded.config);
        config.reset_switched_off(before);
        if !before.providers.is_empty() && config.providers.is_empty() {
            let message = "This agent would have no model. Add another provider first.";
            let agents = loaded.config.agents.keys().filter(|id| before.agents.contains_key(*id));
            let problems = Vec::from_iter(
                agents.map(|id| loaded.problem(Code::Missing, &["agents", id], message.to_owned())),
            );
            if !problems.is_empty() {
                return Err(Problems(problems).into());
            }
        }
        let names = Vec::from_iter(secrets.iter().map(|(name, _)| name.clone()));
        let origin = if based_on.is_some() { Origin::Edit(&names) } else { Origin::Elsewhere };
        let applied = self
            .put_in_force(Revision { loaded, based_on, tool_check: ToolCheck::Changed }, origin)
            .await?;
        for (name, secret) in secrets {
            self.set_secret(&name, secret).await?;
        }
        Ok(applied)
    }

    /// For what users and other systems say of people. Where someone else saves first, it tries again.
    pub(crate) async fn learn(&self, change: impl Fn(&mut Config)) -> Result<Applied> {
        loop {
            let (version, mut config) = self.configuration(None).await?;
            change(&mut config);
            let revision = Revision {
                based_on: Some(version),
                tool_check: ToolCheck::Skip,
                ..Revision::of(config)
            };
            match self.put_in_force(revision, Origin::Learning).await {
                Err(Error::StaleVersion(_)) => {}
                applied => return applied,
            }
        }
    }

    /// Adds what a file exported from BC defines. The warnings list what could not be mapped.
    pub async fn import(&self, name: &str, bytes: &[u8]) -> Result<Applied> {
        let imported = countersign_config::import::file(name, bytes)?;
        let unmapped = imported.warnings();
        let (version, mut config) = self.configuration(None).await?;
        config.merge(imported.config)?;
        let revision = Revision {
            based_on: Some(version),
            tool_check: ToolCheck::Warn,
            ..Revision::of(config)
        };
        let applied = self.apply(revision).await?;
        Ok(Applied { warnings: [unmapped, applied.warnings].concat(), ..applied })
    }

    async fn forget(&self, user: &str, configs: [&Config; 2]) -> Result<()> {
        self.node.access.forget(&self.principal, user).await?;
        for connection in configs.into_iter().flat_map(|it| it.connections.keys()) {
            replace_refresh_token(&self.node, connection, user, None).await?;
        }
        Ok(())
    }
}

fn needs_rights_read(before: &Config, after: &Config) -> bool {
    let addresses = |it: &Config| Vec::from_iter(it.users.values().map(|it| it.email.clone()));
    (before.rights_from_erp, &before.connections, addresses(before), known_tables(before))
        != (after.rights_from_erp, &after.connections, addresses(after), known_tables(after))
}
