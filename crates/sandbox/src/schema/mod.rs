//! What the sandbox holds and serves, declared once. Storage, `$metadata` and the wire all
//! follow from these declarations.

pub mod analytics;
pub mod documents;
pub mod extension;
pub mod finance;
pub mod ledgers;
pub mod master;
pub mod payments;
pub mod reports_finance;
pub mod routes;
pub mod security;
pub mod services;
mod spec;
pub mod tables;
pub mod trade;

use std::sync::OnceLock;

use countersign_odata::Field;
use countersign_table::Value;
pub use spec::{Choice, Spec, Type};

use crate::business::views::Ask;
use crate::business::{self, Edit};
use crate::data::{Company, Row, Values};
use crate::fault::Outcome;

/// One more than the highest [`Set::number`].
pub const SET_NUMBERS: usize = 200;

/// An entity set, or a table that only the business rules see.
pub struct Set {
    /// Part of every stored id: never change or reuse one.
    pub number: u8,
    pub name: &'static str,
    pub type_name: &'static str,
    /// Runs of fields, so that sets can share them.
    pub specs: &'static [&'static [Spec]],
    pub key: &'static [&'static str],
    pub links: &'static [Link],
    pub actions: &'static [Action],
    pub access: Access,
    pub sortable: bool,
    pub source: Source,
    pub index: Index,
    /// Validates and stores an insert or a change.
    pub save: fn(&mut Company, Edit) -> Outcome<Row>,
    pub remove: fn(&mut Company, &Row) -> Outcome,
    /// Fills in the FlowFields as a row is read.
    pub calculate: fn(&Company, &mut Row),
    /// Whether the set shows a stored row at all.
    pub shows: fn(&Row) -> bool,
    /// The bytes and media type of the set's stream.
    pub content: fn(&Company, &Row) -> (Vec<u8>, &'static str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Modify,
    Full,
}

#[derive(Clone, Copy)]
pub enum Source {
    Stored,
    /// Computed whenever it is read.
    View(fn(&Company, &Ask) -> Vec<Row>),
    /// The rows of stored sets, under other field names.
    Page(&'static [&'static Set]),
    /// A row for each of a stored set, filler included, made as it is read. The function gives
    /// what the stored row lacks, or `None` to leave it out.
    Query(&'static Set, fn(&Company, &Row) -> Option<Values>),
}

/// The field by which rows are looked up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Index {
    None,
    /// Never blank, and never the same in two rows.
    Unique(&'static str),
    Shared(&'static str),
    /// Rows are listed only under this parent, and are deleted with it.
    Parent(&'static str),
}

impl Index {
    pub fn field(self) -> Option<&'static str> {
        match self {
            Self::None => None,
            Self::Unique(field) | Self::Shared(field) | Self::Parent(field) => Some(field),
        }
    }
}

/// A navigation property.
pub struct Link {
    pub name: &'static str,
    pub target: &'static Set,
    pub many: bool,
    /// A field here and the field of the target that equals it.
    pub pairs: &'static [(&'static str, &'static str)],
}

pub struct Action {
    pub name: &'static str,
    pub run: fn(&mut Company, &Row) -> Outcome,
}

/// A procedure of a published codeunit. Its arguments arrive in the order of its parameters.
pub struct Procedure {
    pub name: &'static str,
    pub parameters: &'static [Spec],
    pub returns: Option<Type>,
    pub run: fn(&mut Company, &[Value]) -> Outcome<Value>,
}

/// A set's fields by position: those that it serves, then the internal ones. No streams.
pub struct Layout {
    pub specs: Vec<&'static Spec>,
    pub fields: Vec<Field>,
    pub served: usize,
    /// Positions by the length of the name, which leaves a lookup two or three to compare.
    by_length: Vec<Vec<usize>>,
}

impl Set {
    /// What a declaration leaves unsaid.
    pub const PLAIN: Self = Self {
        number: 0,
        name: "",
        type_name: "",
        specs: &[],
        key: &["id"],
        links: &[],
        actions: &[],
        access: Access::Read,
        sortable: true,
        source: Source::Stored,
        index: Index::None,
        save: |company, edit| Ok(company.put(edit.row)),
        remove: business::remove_with_children,
        calculate: |_, _| (),
        shows: |_| true,
        content: |_, _| (Vec::new(), "application/octet-stream"),
    };

    /// What a declaration of an API query leaves unsaid.
    pub const QUERY: Self = Self { sortable: false, ..Self::PLAIN };

    /// The set whose slots hold this one's rows.
    pub fn table(&self) -> &Self {
        if let Source::Query(table, _) = self.source { table } else { self }
    }

    pub fn all_specs(&self) -> impl Iterator<Item = &'static Spec> + use<> {
        self.specs.iter().copied().flatten()
    }

    pub fn stream(&self) -> Option<&'static str> {
        self.all_specs().find(|spec| matches!(spec.kind, Type::Stream)).map(|spec| spec.name)
    }

    pub fn layout(&self) -> &'static Layout {
        static LAYOUTS: [OnceLock<Layout>; SET_NUMBERS] = [const { OnceLock::new() }; SET_NUMBERS];
        LAYOUTS[usize::from(self.number)].get_or_init(|| {
            let mut specs: Vec<_> =
                self.all_specs().filter(|spec| !matches!(spec.kind, Type::Stream)).collect();
            specs.sort_by_key(|spec| spec.internal);
            let longest = specs.iter().map(|spec| spec.name.len()).max().unwrap_or_default();
            let mut by_length = vec![Vec::new(); longest + 1];
            for (position, spec) in specs.iter().enumerate() {
                by_length[spec.name.len()].push(position);
            }
            let is_page = matches!(self.source, Source::Page(_));
            let field = if is_page { Spec::page_field } else { Spec::field };
            Layout {
                fields: specs.iter().copied().map(field).collect(),
                served: specs.iter().filter(|spec| !spec.internal).count(),
                specs,
                by_length,
            }
        })
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        let layout = self.layout();
        layout.by_length.get(name.len())?.iter().copied().find(|at| layout.specs[*at].name == name)
    }

    /// The position of a field that callers may name.
    pub fn served(&self, name: &str) -> Option<usize> {
        self.position(name).filter(|at| *at < self.layout().served)
    }

    pub fn parent_field(&self) -> Option<&'static str> {
        if let Index::Parent(field) = self.index { Some(field) } else { None }
    }

    pub fn has(&self, name: &str) -> bool {
        self.position(name).is_some()
    }

    pub fn link(&self, name: &str) -> Option<&'static Link> {
        self.links.iter().find(|link| link.name == name)
    }
}

impl PartialEq for Set {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

/// `name: Type.modifier, ...`, with the variants of [`Type`] and the methods of [`Spec`].
macro_rules! fields {
    (
        $($name:ident: $kind:ident $(($detail:expr))? $(.$modifier:ident $(($with:expr))?)*),* $(,)?
    ) => {
        &[$(
            $crate::schema::Spec::new(stringify!($name), $crate::schema::Type::$kind $(($detail))?)
                $(.$modifier($($with)?))*
        ),*]
    };
}

/// `name: one TARGET(here = there), name: many TARGET(here = there), ...`
macro_rules! links {
    (@one) => { false };
    (@many) => { true };
    ($($name:ident: $count:ident $target:ident($($here:ident = $there:ident),+)),* $(,)?) => {
        &[$($crate::schema::Link {
            name: stringify!($name),
            target: &$target,
            many: links!(@$count),
            pairs: &[$((stringify!($here), stringify!($there))),+],
        }),*]
    };
}

/// `name: function, ...`
macro_rules! actions {
    ($($name:ident: $run:expr),* $(,)?) => {
        &[$($crate::schema::Action { name: stringify!($name), run: $run }),*]
    };
}
pub(crate) use {actions, fields, links};

const ID: &[Spec] = fields! { id: Id };
const MODIFIED: &[Spec] = fields! { lastModifiedDateTime: Timestamp.read_only };
