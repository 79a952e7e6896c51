//! The XML that BC exports for permission sets, versioned or not, in words or in numbers.
//! Anything that is not understood is refused, since it might be what takes a right away.

use countersign_table::unknown;
use roxmltree::{Document, Node};

use super::standard::Object;
use crate::Rights;
use crate::problem::Flaw;
use crate::text::line_at;

pub(super) struct Set {
    pub identity: Identity,
    pub caption: String,
    pub is_assignable: bool,
    /// Where it starts in the file.
    pub offset: usize,
    pub includes: Vec<Identity>,
    pub excludes: Vec<Identity>,
    pub permissions: Vec<Permission>,
}

/// BC tells sets apart by all three; a relation may leave the last two unsaid.
pub(super) struct Identity {
    pub role: String,
    app: Option<String>,
    is_tenant: Option<bool>,
}

impl Identity {
    pub fn names(&self, set: &Set) -> bool {
        let set = &set.identity;
        self.role == set.role
            && (self.app.is_none() || self.app == set.app)
            && (self.is_tenant.is_none() || self.is_tenant == set.is_tenant)
    }
}

pub(super) struct Permission {
    pub object_type: &'static str,
    pub id: u32,
    pub direct: Rights,
    pub indirect: Rights,
    pub is_filtered: bool,
    pub is_exclusion: bool,
}

impl Permission {
    pub fn object(&self) -> Option<Object> {
        match self.object_type {
            "Table Data" => Some(Object::Table(self.id)),
            "Page" => Some(Object::Page(self.id)),
            "Query" => Some(Object::Query(self.id)),
            _ => None,
        }
    }
}

// An option is exported as its name or as its position.
const OBJECT_TYPES: &[&str] = &[
    "Table Data",
    "Table",
    "Form",
    "Report",
    "Dataport",
    "Codeunit",
    "XMLport",
    "MenuSuite",
    "Page",
    "Query",
    "System",
];
const LEVELS: &[&str] = &["No", "Yes", "Indirect"];
const DIRECTIONS: &[&str] = &["Include", "Exclude"];
const SCOPES: &[&str] = &["System", "Tenant"];

const RIGHTS: [(&str, Rights); 5] = [
    ("ReadPermission", Rights::READ),
    ("InsertPermission", Rights::INSERT),
    ("ModifyPermission", Rights::MODIFY),
    ("DeletePermission", Rights::DELETE),
    ("ExecutePermission", Rights::EXECUTE),
];

pub(super) fn parse(xml: &str) -> Result<Vec<Set>, Flaw> {
    let document = Document::parse(xml)
        .map_err(|error| (error.pos().row, format!("This is not valid XML: {error}.")))?;
    let root = document.root_element();
    if !root.has_tag_name("PermissionSets") {
        return Err((line(root), "Expected `PermissionSets` as the root element.".into()));
    }
    if let Some(version) = root.attribute("Version").filter(|it| !matches!(*it, "1.0" | "2.0")) {
        return Err((line(root), unknown("version", version, ["1.0", "2.0"])));
    }
    let sets: Vec<_> =
        root.children().filter(Node::is_element).map(set).collect::<Result<_, _>>()?;
    if sets.is_empty() {
        return Err((line(root), "This file holds no permission set.".into()));
    }
    Ok(sets)
}

fn set(element: Node<'_, '_>) -> Result<Set, Flaw> {
    if kind(element) != "PermissionSet" {
        return Err(unexpected(element, ["PermissionSet", "TenantPermissionSet"]));
    }
    let attribute = |name| element.attribute(name).unwrap_or_default().trim();
    let assignable = attribute("Assignable").to_ascii_lowercase();
    let mut set = Set {
        identity: Identity {
            role: role(element, attribute("RoleID"), "RoleID")?,
            app: Some(app(attribute("AppID"))),
            is_tenant: Some(element.has_tag_name("TenantPermissionSet")),
        },
        caption: attribute("RoleName").to_owned(),
        is_assignable: matches!(assignable.as_str(), "" | "yes" | "true" | "1"),
        offset: element.range().start,
        includes: Vec::new(),
        excludes: Vec::new(),
        permissions: Vec::new(),
    };
    for child in element.children().filter(Node::is_element) {
        match kind(child) {
            "Permission" => set.permissions.push(permission(child)?),
            "PermissionSetRel" => match required_option(child, "ObjectType", DIRECTIONS)? {
                "Include" => set.includes.push(relation(child)?),
                _ => set.excludes.push(relation(child)?),
            },
            _ => return Err(unexpected(child, ["Permission", "PermissionSetRel"])),
        }
    }
    Ok(set)
}

fn relation(element: Node<'_, '_>) -> Result<Identity, Flaw> {
    let key = "ObjectRelatedRoleId";
    Ok(Identity {
        role: role(element, field(element, key).unwrap_or_default(), key)?,
        app: field(element, "ObjectRelatedAppId").map(app),
        is_tenant: option(element, "ObjectRelatedScope", SCOPES)?.map(|scope| scope == "Tenant"),
    })
}

fn permission(element: Node<'_, '_>) -> Result<Permission, Flaw> {
    let id = field(element, "ObjectID").and_then(|id| id.parse().ok());
    let mut permission = Permission {
        object_type: required_option(element, "ObjectType", OBJECT_TYPES)?,
        id: id.ok_or_else(|| missing(element, "ObjectID"))?,
        direct: Rights::NONE,
        indirect: Rights::NONE,
        is_filtered: field(element, "SecurityFilter").is_some(),
        is_exclusion: option(element, "PermissionType", DIRECTIONS)? == Some("Exclude"),
    };
    for (name, right) in RIGHTS {
        match option(element, name, LEVELS)? {
            Some("Yes") => permission.direct = permission.direct | right,
            Some("Indirect") => permission.indirect = permission.indirect | right,
            _ => {}
        }
    }
    Ok(permission)
}

/// A tenant's own sets use the same elements with a prefix.
fn kind<'a>(element: Node<'a, '_>) -> &'a str {
    element.tag_name().name().trim_start_matches("Tenant")
}

/// `None` if absent or blank.
fn field<'a>(element: Node<'a, '_>, name: &str) -> Option<&'a str> {
    let child = element.children().find(|child| child.has_tag_name(name))?;
    let texts = child.descendants().filter(Node::is_text).filter_map(|it| it.text());
    texts.map(str::trim).find(|text| !text.is_empty())
}

type Options = &'static [&'static str];

fn option(element: Node<'_, '_>, name: &str, all: Options) -> Result<Option<&'static str>, Flaw> {
    let Some(text) = field(element, name) else { return Ok(None) };
    let letters = |text: &str| text.replace(' ', "").to_ascii_lowercase();
    let found = match text.parse::<usize>() {
        Ok(position) => all.get(position),
        Err(_) => all.iter().find(|option| letters(option) == letters(text)),
    };
    found.map(|option| Some(*option)).ok_or_else(|| {
        let message = unknown(name, text, all.iter().copied());
        (line(element), message + " Export with the language set to English.")
    })
}

fn required_option(element: Node<'_, '_>, name: &str, all: Options) -> Result<&'static str, Flaw> {
    option(element, name, all)?.ok_or_else(|| missing(element, name))
}

/// A role id is a code, which BC keeps in capitals.
fn role(element: Node<'_, '_>, text: &str, name: &str) -> Result<String, Flaw> {
    if text.is_empty() { Err(missing(element, name)) } else { Ok(text.to_uppercase()) }
}

/// Empty for the null GUID, which is no app.
fn app(guid: &str) -> String {
    let digits = guid.chars().filter(char::is_ascii_hexdigit).skip_while(|digit| *digit == '0');
    digits.collect::<String>().to_ascii_lowercase()
}

fn missing(element: Node<'_, '_>, name: &str) -> Flaw {
    (line(element), format!("`{}` needs a valid `{name}`.", element.tag_name().name()))
}

fn unexpected(element: Node<'_, '_>, expected: [&str; 2]) -> Flaw {
    (line(element), unknown("element", element.tag_name().name(), expected))
}

fn line(element: Node<'_, '_>) -> u32 {
    line_at(element.document().input_text().as_bytes(), element.range().start)
}
