//! Users, their permissions and their approval limits. All are fictional, and none can be changed.

use super::routes::Route;
use super::{ID, Index, Set, Source, fields, links, master};
use crate::business::security;

pub const ROUTE: Route = Route {
    path: "api/microsoft/automation/v2.0",
    companies: &master::COMPANIES,
    sets: &[
        &USERS,
        &USER_PERMISSIONS,
        &GROUPS,
        &GROUP_MEMBERS,
        &PEOPLE,
        &ACCESS_CONTROLS,
        &EXPANDED_PERMISSIONS,
    ],
    codeunits: &[],
};

pub static USERS: Set = Set {
    number: 150,
    name: "users",
    type_name: "user",
    specs: &[fields! {
        userSecurityId: Guid.required, userName: Code(50), displayName: Text(80), state: Memo,
        expiryDate: Timestamp, contactEmail: Text(250),
    }],
    key: &["userSecurityId"],
    links: links! {
        securityGroupMembers: many GROUP_MEMBERS(userSecurityId = userSecurityId),
        userPermissions: many USER_PERMISSIONS(userSecurityId = userSecurityId),
    },
    source: Source::View(|_, _| security::users(&USERS)),
    ..Set::PLAIN
};

/// People only, with the address that each signs in with. It came with version 28.
pub static PEOPLE: Set = Set {
    number: 151,
    name: "usersPermissions",
    type_name: "usersPermission",
    specs: &[
        ID,
        fields! {
            userSecurityId: Guid, userName: Code(50), fullName: Text(80), state: Memo,
            expiryDate: Timestamp, licenseType: Memo, authenticationEmail: Text(250),
            contactEmail: Text(250),
        },
    ],
    source: Source::View(|_, _| security::people()),
    ..Set::PLAIN
};

pub static USER_PERMISSIONS: Set = Set {
    number: 152,
    name: "userPermissions",
    type_name: "userPermission",
    specs: &[
        ID,
        fields! {
            userSecurityId: Guid, roleId: Code(20), displayName: Text(30), company: Text(30),
            appId: Guid, extensionName: Text(250), scope: Memo,
        },
    ],
    index: Index::Parent("userSecurityId"),
    source: Source::View(|_, _| security::grants(&USER_PERMISSIONS)),
    ..Set::PLAIN
};

/// The grants of all users and groups. It came with version 28.
pub static ACCESS_CONTROLS: Set = Set {
    number: 153,
    name: "accessControls",
    type_name: "accessControl",
    specs: &[
        ID,
        fields! {
            userSecurityId: Guid, roleId: Code(20), roleName: Text(30), company: Text(30),
            userName: Code(50), scope: Memo, appId: Guid, appName: Text(250),
        },
    ],
    source: Source::View(|_, _| security::grants(&ACCESS_CONTROLS)),
    ..Set::PLAIN
};

/// It came with version 28.
pub static EXPANDED_PERMISSIONS: Set = Set {
    number: 154,
    name: "expandedPermissionSets",
    type_name: "expandedPermissionSet",
    specs: &[
        ID,
        fields! {
            appId: Guid, roleId: Code(20), roleName: Text(30), objectType: Memo, objectId: Integer,
            readPermission: Memo, insertPermission: Memo, modifyPermission: Memo,
            deletePermission: Memo, executePermission: Memo, scope: Memo,
        },
    ],
    source: Source::View(|_, _| security::permissions()),
    ..Set::PLAIN
};

pub static GROUPS: Set = Set {
    number: 155,
    name: "securityGroups",
    type_name: "securityGroup",
    specs: &[ID, fields! { code: Code(20), groupName: Text(250), groupUserSecurityId: Guid }],
    links: links! {
        securityGroupMembers: many GROUP_MEMBERS(code = securityGroupCode),
        userPermissions: many USER_PERMISSIONS(groupUserSecurityId = userSecurityId),
    },
    source: Source::View(|_, _| security::groups()),
    ..Set::PLAIN
};

pub static GROUP_MEMBERS: Set = Set {
    number: 156,
    name: "securityGroupMembers",
    type_name: "securityGroupMember",
    specs: &[fields! {
        userSecurityId: Guid.required, securityGroupCode: Code(20).required,
        securityGroupName: Text(250), userName: Code(50), userFullName: Text(80),
    }],
    key: &["securityGroupCode", "userSecurityId"],
    source: Source::View(|_, _| security::members()),
    ..Set::PLAIN
};

/// It came with version 28. Limits are in local currency, and 0 is no authority.
pub static APPROVAL_LIMITS: Set = Set {
    number: 157,
    name: "approvalUserSetups",
    type_name: "approvalUserSetup",
    specs: &[
        ID,
        fields! {
            userId: Code(50), userFullName: Variable, approverId: Code(50),
            salesAmountApprovalLimit: Integer, unlimitedSalesApproval: Boolean,
            purchaseAmountApprovalLimit: Integer, unlimitedPurchaseApproval: Boolean,
            requestApprovalAmountLimit: Integer, unlimitedRequestApprovalAmount: Boolean,
            substitute: Code(50), email: Text(100), approvalAdmin: Boolean,
        },
    ],
    source: Source::View(|_, _| security::approval_limits()),
    ..Set::PLAIN
};
