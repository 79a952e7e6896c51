//! What Business Central lets each of its users do and approve. These sets came with version 28.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use countersign_config::{ErpRights, Rights, RightsFromErp};
use countersign_policy::Company;
use jiff::Timestamp;
use rust_decimal::Decimal;
use serde::Deserialize;

use crate::connection::Connection;
use crate::{Cause, path};

const AUTOMATION: &str = "microsoft/automation/v2.0";
/// No delegated connection is asked.
const NOBODY: &str = "";

/// By the address, in lower case, with which a user signs in, and then by company. Their approver
/// and their substitute are such addresses too.
pub type UsersRights = HashMap<String, Vec<(String, ErpRights)>>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Person {
    user_security_id: String,
    user_name: String,
    authentication_email: String,
    state: String,
    expiry_date: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Group {
    code: String,
    group_user_security_id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Member {
    security_group_code: String,
    user_security_id: String,
}

/// Two apps may each have a permission set of one name.
#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
struct Role {
    role_id: String,
    app_id: String,
    scope: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Grant {
    user_security_id: String,
    /// Blank for all.
    company: String,
    #[serde(flatten)]
    role: Role,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Permission {
    object_type: String,
    object_id: u32,
    read_permission: String,
    insert_permission: String,
    modify_permission: String,
    delete_permission: String,
    #[serde(flatten)]
    role: Role,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ApprovalSetup {
    user_id: String,
    approver_id: String,
    substitute: String,
    sales_amount_approval_limit: i64,
    unlimited_sales_approval: bool,
    purchase_amount_approval_limit: i64,
    unlimited_purchase_approval: bool,
}

#[derive(Default)]
struct Security {
    groups: Vec<Group>,
    members: Vec<Member>,
    grants: Vec<Grant>,
    permissions: Vec<Permission>,
}

impl Person {
    /// A blank date is the first day of year 1.
    fn is_enabled(&self, now: Timestamp) -> bool {
        let expiry = self.expiry_date.as_ref().and_then(|it| it.parse::<Timestamp>().ok());
        self.state == "Enabled" && expiry.is_none_or(|it| it < Timestamp::UNIX_EPOCH || now < it)
    }
}

impl Permission {
    /// An indirect right serves only BC's own code.
    fn direct(&self) -> Rights {
        let held = [
            (&self.read_permission, Rights::READ),
            (&self.insert_permission, Rights::INSERT),
            (&self.modify_permission, Rights::MODIFY),
            (&self.delete_permission, Rights::DELETE),
        ];
        held.into_iter().filter(|it| it.0 == "Yes").fold(Rights::NONE, |all, it| all | it.1)
    }
}

impl Security {
    /// Those of the user and of their groups, by table.
    fn tables(&self, person: &Person, company: &Company) -> Vec<(u32, Rights)> {
        let own = self.members.iter().filter(|it| it.user_security_id == person.user_security_id);
        let groups = own
            .filter_map(|it| self.groups.iter().find(|group| group.code == it.security_group_code));
        let holders = Vec::from_iter(
            groups.map(|it| &it.group_user_security_id).chain([&person.user_security_id]),
        );
        let counts = |it: &&Grant| {
            holders.contains(&&it.user_security_id)
                && (it.company.is_empty() || company.is(&it.company))
        };
        let roles = Vec::from_iter(self.grants.iter().filter(counts).map(|it| &it.role));
        let mut tables = BTreeMap::<u32, Rights>::new();
        for permission in self.permissions.iter().filter(|it| roles.contains(&&it.role)) {
            let held = tables.entry(permission.object_id).or_default();
            *held = *held | permission.direct();
        }
        let every = tables.get(&0).copied().unwrap_or_default();
        let says_more = |(table, rights): &(u32, Rights)| {
            *rights != Rights::NONE && (*table == 0 || !every.contains(*rights))
        };
        tables.into_iter().filter(says_more).collect()
    }
}

impl Connection {
    /// Only of `tables`. A user who is disabled has no entry.
    pub(crate) async fn users_rights(
        self: &Arc<Self>,
        wanted: RightsFromErp,
        tables: &BTreeSet<u32>,
        now: Timestamp,
    ) -> Result<UsersRights, Cause> {
        let companies = self.companies(NOBODY).await?;
        let Some(any) = companies.first() else { return Ok(UsersRights::new()) };
        let root = format!("{}/companies({})", path::api(AUTOMATION), any.id);
        let people: Vec<Person> = self.all(&format!("{root}/usersPermissions"), NOBODY).await?;
        let security = match wanted.permissions {
            true => self.security(&root, tables).await?,
            false => Security::default(),
        };
        let address = |name: &str| {
            let found = people.iter().find(|it| !name.is_empty() && it.user_name == name);
            found.map(|it| it.authentication_email.to_lowercase())
        };
        let mut all = UsersRights::new();
        for company in companies.iter() {
            let list = format!("api/v2.0/companies({})/approvalUserSetups", company.id);
            let setups: Vec<ApprovalSetup> = match wanted.approval_setup {
                true => self.all(&list, NOBODY).await?,
                false => Vec::new(),
            };
            for person in people.iter().filter(|it| it.is_enabled(now)) {
                let setup = setups.iter().find(|it| it.user_id == person.user_name);
                // To BC, whoever is their own approver passes any amount.
                let limit = |of: fn(&ApprovalSetup) -> (i64, bool)| match setup {
                    Some(setup) if of(setup).1 || setup.approver_id == setup.user_id => None,
                    setup => Some(Decimal::from(setup.map_or(0, |it| of(it).0))),
                };
                let tables = security.tables(person, company).into_iter();
                let rights = ErpRights {
                    tables: tables.map(|(table, rights)| (table.to_string(), rights)).collect(),
                    sales_limit: limit(|it| {
                        (it.sales_amount_approval_limit, it.unlimited_sales_approval)
                    }),
                    purchase_limit: limit(|it| {
                        (it.purchase_amount_approval_limit, it.unlimited_purchase_approval)
                    }),
                    approver: setup.and_then(|it| address(&it.approver_id)),
                    substitute: setup.and_then(|it| address(&it.substitute)),
                };
                let own = all.entry(person.authentication_email.to_lowercase()).or_default();
                own.push((company.name.clone(), rights));
            }
        }
        Ok(all)
    }

    async fn security(&self, root: &str, tables: &BTreeSet<u32>) -> Result<Security, Cause> {
        let grants: Vec<Grant> = self.all(&format!("{root}/accessControls"), NOBODY).await?;
        let mut permissions: Vec<Permission> = Vec::new();
        // Expanding every permission set that there is would take BC minutes.
        for role in BTreeSet::from_iter(grants.iter().map(|it| &it.role.role_id)) {
            let filter = format!("roleId eq '{}'", role.replace('\'', "''"));
            let list =
                format!("{root}/expandedPermissionSets?$filter={}", path::query_value(&filter));
            let is_wanted = |it: &Permission| {
                it.object_type.replace("_x0020_", " ") == "Table Data"
                    && (it.object_id == 0 || tables.contains(&it.object_id))
            };
            permissions.extend(self.all(&list, NOBODY).await?.into_iter().filter(is_wanted));
        }
        Ok(Security {
            groups: self.all(&format!("{root}/securityGroups"), NOBODY).await?,
            members: self.all(&format!("{root}/securityGroupMembers"), NOBODY).await?,
            grants,
            permissions,
        })
    }
}
