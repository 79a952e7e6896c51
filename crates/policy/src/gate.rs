//! Who may do what: the layers that need no values, strictest wins.

use std::sync::Arc;

use countersign_config::{Rights, Setting, ToolType};
use countersign_journal::{Layer, Operation, Proposal};
use countersign_table::{Worded, unknown};

use crate::rights::Right;
use crate::{Address, BoundTool, Catalogue, CatalogueEntry, Company, Policy, Stop, standard};

/// Judges the calls that one user makes through one agent.
#[derive(Debug, Clone, Copy)]
pub struct Gate<'a> {
    pub policy: &'a Policy,
    pub catalogue: &'a Catalogue,
    pub user: &'a str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access<'a> {
    /// Reading rows, or running a report.
    Read,
    Write(&'a Operation),
}

impl<'a> Gate<'a> {
    /// The tool of that name, and whether `access` to it needs confirmation.
    pub fn admit(
        &self,
        name: &str,
        access: Access<'_>,
    ) -> Result<(&'a Arc<BoundTool>, Setting), Stop> {
        let entry = self.entry(name)?;
        let setting = self.setting(entry, access)?;
        Ok((entry.tool()?, setting))
    }

    /// The tools on which the user can do anything, the profile's role center first.
    pub fn usable(&self) -> impl Iterator<Item = &'a CatalogueEntry> {
        self.catalogue.entries().filter(|entry| self.accesses(entry).next().is_some())
    }

    /// What the user can do with a tool; `None` is reading. For a tool whose ERP cannot be
    /// reached, this is what its configuration and the profile would allow.
    pub fn accesses(
        &self,
        entry: &'a CatalogueEntry,
    ) -> impl Iterator<Item = (Option<Operation>, Setting)> {
        entry.operations().into_iter().filter_map(move |operation| {
            let access = operation.as_ref().map_or(Access::Read, Access::Write);
            let setting = match self.setting(entry, access) {
                Err(Stop::Unavailable(_) | Stop::Outage(_)) => {
                    check_profile(entry, access).and_then(|()| configured(entry, access))
                }
                other => other,
            };
            Some((operation, setting.ok()?))
        })
    }

    /// Whether the user can do anything with a tool that is meant to be in `company`. One that is
    /// out of reach is judged by permission sets, so that an outage shows nobody another company.
    pub fn reaches(&self, entry: &'a CatalogueEntry, company: &Company) -> bool {
        let object = entry.settings.object(&entry.name);
        let is_held = |operation: Option<Operation>| {
            let (letter, action) = match &operation {
                None if entry.settings.kind == ToolType::Report => (Rights::EXECUTE, None),
                operation => operation.as_ref().map_or(Access::Read, Access::Write).right(),
            };
            self.check_right(Right { object, action, letter, company }).is_ok()
        };
        self.accesses(entry).any(|(operation, _)| entry.bound.is_ok() || is_held(operation))
    }

    /// A proposal stays in the company that it was made for, even if the agent has since lost it.
    pub fn check_company(&self, proposal: &Proposal) -> Result<(), Stop> {
        let Some((company, change)) = proposal.company.as_ref().zip(proposal.changes.first())
        else {
            return Ok(());
        };
        match self.catalogue.entry(&change.tool).map(|entry| &entry.bound) {
            Some(Ok(tool)) if !tool.object.company.is(company) => {
                let reason = Worded::naming(|name| {
                    format!("The agent no longer has {} in {company}.", name(&change.tool))
                });
                Err(Stop::denied(Layer::ToolConfiguration, reason))
            }
            _ => Ok(()),
        }
    }

    pub fn entry(&self, name: &str) -> Result<&'a CatalogueEntry, Stop> {
        self.check_user()?;
        self.catalogue.entry(name).ok_or_else(|| {
            let mut configurations = self.policy.config.tool_configurations.values();
            if configurations.any(|configuration| configuration.tools.contains_key(name)) {
                let reason = Worded::naming(|said| {
                    format!(
                        "{} is in no active tool configuration that this agent uses.",
                        said(name)
                    )
                });
                return Stop::denied(Layer::ToolConfiguration, reason.capitalised());
            }
            Stop::Invalid(unknown("tool", name, self.usable().map(|entry| entry.name.as_str())))
        })
    }

    /// The entry of that name, if the user can do anything at all with it.
    pub fn usable_entry(&self, name: &str) -> Result<&'a CatalogueEntry, Stop> {
        let entry = self.entry(name)?;
        if entry.fault().is_some() {
            entry.tool()?;
        }
        if self.accesses(entry).next().is_none() {
            let first = entry.operations().into_iter().next().flatten();
            self.setting(entry, first.as_ref().map_or(Access::Read, Access::Write))?;
        }
        Ok(entry)
    }

    pub fn check_user(&self) -> Result<(), Stop> {
        self.check_user_of(&self.catalogue.agent)
    }

    pub(crate) fn check_user_of(&self, agent: &str) -> Result<(), Stop> {
        let user = self.user;
        if self.policy.may_use(user, agent) {
            return Ok(());
        }
        let reason =
            format!("{user} is not among the users of {agent}, or that agent is not active.");
        Err(Stop::denied(Layer::AgentUsers, reason))
    }

    pub fn setting(&self, entry: &CatalogueEntry, access: Access<'_>) -> Result<Setting, Stop> {
        self.check_user()?;
        if entry.is_sub_agent() {
            return self.sub_agent(entry).map(|_| Setting::Allowed);
        }
        let setting = configured(entry, access)?;
        let tool = entry.tool()?;
        for right in rights(tool, access) {
            self.check_right(right)?;
        }
        check_profile(entry, access)?;
        check_offered(tool, access)?;
        for source in tool.sources.iter().filter(|source| source.is_shown()) {
            self.setting(self.entry(&source.tool.name)?, Access::Read)?;
        }
        Ok(if self.is_confirmed_above(tool, access) { Setting::OnConfirmation } else { setting })
    }

    pub(crate) fn check_right(&self, right: Right<'_>) -> Result<(), Stop> {
        let agent = &self.catalogue.agent;
        if !self.policy.agent_holds(agent, right) {
            let reason = right.lacking(&format!("The agent {agent}"));
            return Err(Stop::denied(Layer::AgentPermissions, reason));
        }
        if let Some(above) =
            self.catalogue.delegated_by.iter().find(|it| !self.policy.agent_holds(it, right))
        {
            let reason = right.lacking(&format!("The agent {above}, which delegated this,"));
            return Err(Stop::denied(Layer::Delegation, reason));
        }
        self.check_user_right(self.user, right)
    }

    pub(crate) fn check_user_right(&self, user: &str, right: Right<'_>) -> Result<(), Stop> {
        self.policy
            .lack(user, right)
            .map_or(Ok(()), |(layer, reason)| Err(Stop::denied(layer, reason)))
    }
}

fn check_profile(entry: &CatalogueEntry, access: Access<'_>) -> Result<(), Stop> {
    let allowed = entry.page.as_ref().is_some_and(|page| match access {
        Access::Read => true,
        Access::Write(Operation::Create) => page.insert_allowed,
        Access::Write(Operation::Modify) => page.modify_allowed,
        Access::Write(Operation::Delete) => page.delete_allowed,
        Access::Write(Operation::Action(name)) => {
            !page.clear_actions || page.actions.contains(name)
        }
    });
    if allowed {
        return Ok(());
    }
    let reason = Worded::naming(|name| {
        format!(
            "The agent's profile leaves out {} on {}.",
            name(&access.to_string()),
            name(&entry.name)
        )
    });
    Err(Stop::denied(Layer::Profile, reason))
}

/// The master switch and the tool's own setting.
fn configured(entry: &CatalogueEntry, access: Access<'_>) -> Result<Setting, Stop> {
    if matches!(access, Access::Write(_)) && !entry.allow_write_operations {
        let reason = format!("Allow Write Operations is off in {}.", entry.configuration);
        return Err(Stop::denied(Layer::AllowWriteOperations, reason));
    }
    let setting = access.setting(&entry.settings);
    if setting == Setting::NotAllowed {
        let reason = Worded::naming(|name| {
            format!("{} is Not Allowed on {}.", name(&access.to_string()), name(&entry.name))
        });
        return Err(Stop::denied(Layer::ToolSetting, reason.capitalised()));
    }
    Ok(setting)
}

/// Whether BC itself has that operation on the object.
fn check_offered(tool: &BoundTool, access: Access<'_>) -> Result<(), Stop> {
    let set = &tool.object.set;
    let offered = match access {
        Access::Read => !matches!(
            tool.object.address,
            Address::Codeunit | Address::Agent { .. } | Address::Mcp { .. }
        ),
        Access::Write(Operation::Create) => set.insertable,
        Access::Write(Operation::Modify) => set.updatable,
        Access::Write(Operation::Delete) => set.deletable,
        Access::Write(Operation::Action(name)) => return tool.action(name).map(drop),
    };
    if offered {
        return Ok(());
    }
    Err(Stop::Invalid(format!("Business Central offers no {access} on {}.", tool.name)))
}

/// The rights that `access` takes. They name the BC object, never the tool's alias.
pub(crate) fn rights<'a>(
    tool: &'a BoundTool,
    access: Access<'a>,
) -> impl Iterator<Item = Right<'a>> {
    let (letter, action) = match access {
        Access::Read if matches!(tool.object.address, Address::Report { .. }) => {
            (Rights::EXECUTE, None)
        }
        access => access.right(),
    };
    let own = Right { object: &tool.object_name, action, letter, company: &tool.object.company };
    let made = action.and_then(|action| standard::made_by(&tool.object, action));
    std::iter::once(own).chain(made.map(|object| tool.right_on(object, Rights::INSERT)))
}

impl<'a> Access<'a> {
    /// The letter that it takes, and its action if it is one.
    pub(crate) fn right(self) -> (Rights, Option<&'a str>) {
        match self {
            Self::Read => (Rights::READ, None),
            Self::Write(Operation::Create) => (Rights::INSERT, None),
            Self::Write(Operation::Modify) => (Rights::MODIFY, None),
            Self::Write(Operation::Delete) => (Rights::DELETE, None),
            Self::Write(Operation::Action(name)) => (Rights::EXECUTE, Some(name)),
        }
    }

    pub(crate) fn setting(self, tool: &countersign_config::ToolSettings) -> Setting {
        match self {
            Self::Read if tool.allow_read => Setting::Allowed,
            Self::Read => Setting::NotAllowed,
            Self::Write(Operation::Create) => tool.allow_create,
            Self::Write(Operation::Modify) => tool.allow_modify,
            Self::Write(Operation::Delete) => tool.allow_delete,
            Self::Write(Operation::Action(name)) => tool.action(name),
        }
    }
}

impl std::fmt::Display for Access<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Read => f.write_str("read"),
            Self::Write(operation) => operation.fmt(f),
        }
    }
}
