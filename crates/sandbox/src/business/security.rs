//! The fictional users and what they may do. It is data to be read: no request is held to it.

use uuid::Uuid;

use crate::COMPANY;
use crate::data::{Row, Values, values};
use crate::schema::Set;
use crate::schema::security::{
    APPROVAL_LIMITS, EXPANDED_PERMISSIONS, GROUP_MEMBERS, GROUPS, PEOPLE,
};

/// Each with their full name, licence and state.
const USERS: [(&str, &str, &str, &str); 7] = [
    ("ACCOUNTANT", "Avery Lindqvist", "Full User", "Enabled"),
    ("CONTROLLER", "Noor Castellane", "Full User", "Enabled"),
    ("DIRECTOR", "Imre Okonkwo-Hale", "Full User", "Enabled"),
    ("SALES", "Tamsin Verhoeven", "Full User", "Enabled"),
    ("TRAINEE", "Jun Abernathy", "Limited User", "Enabled"),
    ("LEAVER", "Petra Quillfeather", "Full User", "Disabled"),
    ("COUNTERSIGN", "Countersign", APPLICATION, "Enabled"),
];
const APPLICATION: &str = "Application";

const MEMBERS: [(&str, &str, &[&str]); 1] =
    [("FINANCE", "Finance team", &["ACCOUNTANT", "CONTROLLER", "LEAVER"])];

/// A user or a group, a permission set, and a company, which is blank for all.
const GRANTS: [(&str, &str, &str); 8] = [
    ("FINANCE", "D365 READ", ""),
    ("FINANCE", "LARKSPUR JOURNALS", ""),
    ("CONTROLLER", "LARKSPUR PURCHASES", ""),
    ("DIRECTOR", "SUPER", ""),
    ("SALES", "LARKSPUR SALES", COMPANY),
    ("TRAINEE", "D365 READ", COMPANY),
    ("COUNTERSIGN", "D365 READ", ""),
    ("COUNTERSIGN", "LARKSPUR JOURNALS", ""),
];

/// A permission set, rights of which those in lower case are indirect, and tables. 0 is every table.
const PERMISSIONS: [(&str, &str, &[i64]); 8] = [
    ("SUPER", "RIMD", &[0]),
    ("D365 READ", "R", &[15, 17, 18, 21, 23, 25, 27, 32, 36, 37, 38, 39, 81, 112, 122, 232]),
    ("LARKSPUR JOURNALS", "RIMD", &[81, 232]),
    ("LARKSPUR JOURNALS", "Ri", &[17, 21, 25]),
    ("LARKSPUR PURCHASES", "RIMD", &[23, 38, 39]),
    ("LARKSPUR PURCHASES", "Rim", &[122, 123]),
    ("LARKSPUR SALES", "RIMD", &[18, 36, 37]),
    ("LARKSPUR SALES", "R", &[27, 112, 113]),
];
/// The id of Microsoft's Base Application.
const BASE_APPLICATION: Uuid = Uuid::from_u128(0x437dbf0e_84ff_417a_965d_ed2bb9650972);

/// A user, their approver and their substitute, then their limits for sales and for purchases.
const LIMITS: [(&str, &str, &str, [Option<i64>; 2]); 5] = [
    ("ACCOUNTANT", "CONTROLLER", "", [Some(5_000), Some(2_500)]),
    ("CONTROLLER", "DIRECTOR", "ACCOUNTANT", [Some(50_000), Some(25_000)]),
    ("DIRECTOR", "", "CONTROLLER", [None, None]),
    ("SALES", "CONTROLLER", "", [Some(10_000), Some(0)]),
    ("TRAINEE", "ACCOUNTANT", "", [Some(0), Some(0)]),
];

fn id(set: &Set, position: usize) -> Uuid {
    Uuid::from_fields(
        position as u32 + 1,
        set.number.into(),
        0x4000,
        b"\x9a\x4a\x7c\x1e\x52\x75\x5a\x4d",
    )
}

/// A group has one too, under which its permission sets are granted.
fn security_id(name: &str) -> Uuid {
    let mut names = USERS.iter().map(|it| it.0).chain(MEMBERS.iter().map(|it| it.0));
    names.position(|it| it == name).map_or(Uuid::nil(), |at| id(&PEOPLE, at))
}

fn full_name(user: &str) -> &'static str {
    USERS.iter().find(|it| it.0 == user).map_or("", |it| it.1)
}

fn email(user: &str) -> String {
    format!("{}@larkspur.example", user.to_lowercase())
}

/// Rows of `set`, each with those of its values that the set has a field for.
fn rows(set: &'static Set, all: impl IntoIterator<Item = Values>) -> Vec<Row> {
    let row = |(at, values): (usize, Values)| {
        let mut row = Row::blank(set);
        row.offer("id", id(set, at));
        values.into_iter().for_each(|(field, value)| row.offer(field, value));
        row
    };
    all.into_iter().enumerate().map(row).collect()
}

pub fn users(set: &'static Set) -> Vec<Row> {
    let each = USERS.map(|(user, name, licence, state)| {
        let address = if licence == APPLICATION { String::new() } else { email(user) };
        values! {
            userSecurityId: security_id(user), userName: user, displayName: name, fullName: name,
            state: state, licenseType: licence, authenticationEmail: address.clone(),
            contactEmail: address,
        }
    });
    rows(set, each)
}

pub fn people() -> Vec<Row> {
    users(&PEOPLE).into_iter().filter(|user| user.text("licenseType") != APPLICATION).collect()
}

pub fn groups() -> Vec<Row> {
    let each = MEMBERS.map(|(code, name, _)| {
        values! { code: code, groupName: name, groupUserSecurityId: security_id(code) }
    });
    rows(&GROUPS, each)
}

pub fn members() -> Vec<Row> {
    let each = MEMBERS.into_iter().flat_map(|(code, name, users)| {
        users.iter().map(move |user| {
            values! {
                userSecurityId: security_id(user), securityGroupCode: code, securityGroupName: name,
                userName: *user, userFullName: full_name(user),
            }
        })
    });
    rows(&GROUP_MEMBERS, each)
}

/// The fields that together say which permission set is meant, and its names.
fn role(role: &str) -> Values {
    let (scope, app, app_name) = match role {
        "SUPER" => ("System", Uuid::nil(), ""),
        "D365 READ" => ("System", BASE_APPLICATION, "Base Application"),
        _ => ("Tenant", Uuid::nil(), ""),
    };
    values! {
        roleId: role, roleName: role, displayName: role, scope: scope, appId: app,
        appName: app_name, extensionName: app_name,
    }
}

pub fn grants(set: &'static Set) -> Vec<Row> {
    let each = GRANTS.map(|(holder, name, company)| {
        let own =
            values! { userSecurityId: security_id(holder), userName: holder, company: company };
        [own, role(name)].concat()
    });
    rows(set, each)
}

pub fn permissions() -> Vec<Row> {
    let each = PERMISSIONS.into_iter().flat_map(|(name, rights, tables)| {
        let has = move |letter: char| match () {
            () if rights.contains(letter) => "Yes",
            () if rights.contains(letter.to_ascii_lowercase()) => "Indirect",
            () => " ",
        };
        tables.iter().map(move |table| {
            let own = values! {
                objectType: "Table Data", objectId: *table, readPermission: has('R'),
                insertPermission: has('I'), modifyPermission: has('M'), deletePermission: has('D'),
                executePermission: has('X'),
            };
            [own, role(name)].concat()
        })
    });
    rows(&EXPANDED_PERMISSIONS, each)
}

pub fn approval_limits() -> Vec<Row> {
    let each = LIMITS.map(|(user, approver, substitute, [sales, purchases])| {
        values! {
            userId: user, userFullName: full_name(user), approverId: approver,
            substitute: substitute, email: email(user), approvalAdmin: approver.is_empty(),
            salesAmountApprovalLimit: sales.unwrap_or(0), unlimitedSalesApproval: sales.is_none(),
            purchaseAmountApprovalLimit: purchases.unwrap_or(0),
            unlimitedPurchaseApproval: purchases.is_none(),
            requestApprovalAmountLimit: purchases.unwrap_or(0),
            unlimitedRequestApprovalAmount: purchases.is_none(),
        }
    });
    rows(&APPROVAL_LIMITS, each)
}
