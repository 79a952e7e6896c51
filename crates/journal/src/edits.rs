//! What an approver's edits make of a proposal.
//!
//! A path that ends in a field's name gives that field a value. One that ends in a number adds or
//! removes a row or a line. All paths go by the card that the person saw, so they are numbered anew here.

use std::collections::HashSet;

use indexmap::IndexMap;

use crate::{Change, Child, Operation, Proposal, Values};

const ROWS: &str = "rows.";

/// The value of a path such as `rows.3` or `salesQuoteLines.2`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineEdit {
    /// `remove`
    Remove,
    /// `new`, under a number that is not in use: an empty line at the end.
    New,
    /// `copy 2`, under such a number: that line again, right after it.
    Copy(usize),
}

impl LineEdit {
    /// With the path of its list, such as `rows.`, and its number there.
    pub fn of<'a>(path: &'a str, text: &str) -> Option<(&'a str, usize, Self)> {
        let (list, digits) = path.split_at(path.rfind('.')? + 1);
        let number = digits.parse().ok().filter(|it: &usize| it.to_string() == digits)?;
        let edit = match text {
            "remove" => Self::Remove,
            "new" => Self::New,
            _ => Self::Copy(text.strip_prefix("copy ")?.parse().ok()?),
        };
        Some((list, number, edit))
    }
}

#[derive(Debug)]
pub struct Edited {
    pub proposal: Proposal,
    /// By the path of each edit of a field, the path that the field has now.
    pub paths: Values,
    /// For each row, its place before, unless it is new.
    pub origins: Vec<Option<usize>>,
    /// The paths of edits that fit no row or line.
    pub strays: Vec<String>,
}

impl Edited {
    /// Once a row has been sent, the rest keep their numbers.
    pub(crate) fn new(proposal: &Proposal, edits: &Values, may_rearrange: bool) -> Self {
        let mut edited = Self {
            proposal: proposal.clone(),
            paths: edits.keys().map(|it| (it.clone(), it.clone())).collect(),
            origins: (0..proposal.changes.len()).map(Some).collect(),
            strays: Vec::new(),
        };
        if may_rearrange && edits.iter().any(|(path, text)| LineEdit::of(path, text).is_some()) {
            edited.rearrange(proposal, edits);
        } else {
            edited.proposal.entered.extend(edits.clone());
        }
        edited
    }

    fn rearrange(&mut self, old: &Proposal, edits: &Values) {
        let mut mover = Mover::new(&old.entered, edits);
        let changes = &old.changes;
        let is_plain = |it: &Change| {
            it.operation == Operation::Create && it.reverses.is_none() && it.undoes.is_none()
        };
        let model = changes.iter().rfind(|it| is_plain(it));
        let places = mover.places(ROWS, changes.len(), |source| match source {
            Some(at) => is_plain(&changes[at]),
            None => model.is_some(),
        });
        let places = with_reversals(places, changes);
        let row = |count: usize, number: usize| match (count, number) {
            (1, 1) => String::new(),
            _ => format!("{ROWS}{number}."),
        };
        let rows = places.iter().enumerate().filter_map(|(at, (place, reverses))| {
            let empty = |it: &Change| Change {
                values: Values::new(),
                children: IndexMap::new(),
                ..it.clone()
            };
            let mut change =
                place.source.map(|at| changes[at].clone()).or_else(|| model.map(empty))?;
            let paths = Paths {
                source: place.source.map(|at| row(changes.len(), at + 1)),
                edited: row(changes.len(), place.number),
                now: row(places.len(), at + 1),
            };
            mover.record(&mut change.children, &paths);
            Some(Change { reverses: *reverses, ..change })
        });
        self.proposal.changes = rows.collect();
        self.origins = places.iter().map(|(place, _)| place.origin()).collect();
        let is_known = |at: &usize| {
            self.origins[*at].is_some_and(|it| old.known_repeats.binary_search(&it).is_ok())
        };
        self.proposal.known_repeats = (0..places.len()).filter(is_known).collect();
        self.strays =
            edits.keys().filter(|it| !mover.taken.contains(it.as_str())).cloned().collect();
        self.proposal.entered = mover.entered;
        self.paths = mover.paths;
    }
}

/// One row or line of the result.
#[derive(Clone, Copy)]
struct Place {
    /// The position of the one that it is, or is a copy of.
    source: Option<usize>,
    /// By which edits name it.
    number: usize,
    is_added: bool,
}

impl Place {
    fn origin(self) -> Option<usize> {
        self.source.filter(|_| !self.is_added)
    }
}

/// A reversal goes with its line and is copied with it. Each place comes with that of its line.
fn with_reversals(places: Vec<Place>, changes: &[Change]) -> Vec<(Place, Option<usize>)> {
    let mut all = Vec::new();
    let mut now = vec![None; changes.len()];
    let mut copies = vec![Vec::new(); changes.len()];
    for place in places {
        let Some(line) = place.source.and_then(|at| changes[at].reverses) else {
            match (place.origin(), place.source) {
                (Some(origin), _) => now[origin] = Some(all.len()),
                (None, Some(source)) => copies[source].push(all.len()),
                (None, None) => {}
            }
            all.push((place, None));
            continue;
        };
        all.extend(now[line].map(|at| (place, Some(at))));
        all.extend(copies[line].iter().map(|at| (Place { is_added: true, ..place }, Some(*at))));
    }
    all
}

/// What comes before a field's name in the paths of one row or line.
struct Paths {
    source: Option<String>,
    edited: String,
    now: String,
}

/// Moves people's entries to the paths that their rows and lines have now.
struct Mover<'a> {
    earlier: &'a Values,
    edits: &'a Values,
    taken: HashSet<&'a str>,
    entered: Values,
    paths: Values,
}

impl<'a> Mover<'a> {
    fn new(earlier: &'a Values, edits: &'a Values) -> Self {
        Self { earlier, edits, taken: HashSet::new(), entered: Values::new(), paths: Values::new() }
    }

    /// `may_add` says whether that position can be copied, or with none whether a line can be new.
    fn places(
        &mut self,
        list: &str,
        count: usize,
        may_add: impl Fn(Option<usize>) -> bool,
    ) -> Vec<Place> {
        let mut removed = HashSet::new();
        let mut added = Vec::new();
        let exists = |number: usize| (1..=count).contains(&number);
        for (path, text) in self.edits {
            let Some((_, number, edit)) = LineEdit::of(path, text).filter(|it| it.0 == list) else {
                continue;
            };
            let number_is_free = number > count;
            match edit {
                LineEdit::Remove if exists(number) => drop(removed.insert(number)),
                LineEdit::New if number_is_free && may_add(None) => {
                    added.push(Place { source: None, number, is_added: true })
                }
                LineEdit::Copy(of) if number_is_free && exists(of) && may_add(Some(of - 1)) => {
                    added.push(Place { source: Some(of - 1), number, is_added: true })
                }
                _ => continue,
            }
            self.taken.insert(path);
        }
        let is_of_removed = |path: &&String| {
            let number = path.strip_prefix(list).and_then(|it| it.split_once('.')?.0.parse().ok());
            number.is_some_and(|it| removed.contains(&it))
        };
        self.taken.extend(self.edits.keys().filter(is_of_removed).map(String::as_str));
        let kept = (1..=count).filter(|number| !removed.contains(number));
        added.extend(kept.map(|number| Place {
            source: Some(number - 1),
            number,
            is_added: false,
        }));
        added.sort_by_key(|it| (it.source.unwrap_or(count), it.number));
        added
    }

    fn record(&mut self, children: &mut IndexMap<String, Vec<Child>>, paths: &Paths) {
        let fields = |values: &'a Values, prefix: Option<String>| {
            values.iter().filter_map(move |(path, text)| {
                let name = path.strip_prefix(prefix.as_deref()?).filter(|it| !it.contains('.'))?;
                Some((path, format!("{}{name}", paths.now), text.clone()))
            })
        };
        self.entered
            .extend(fields(self.earlier, paths.source.clone()).map(|(_, now, text)| (now, text)));
        for (path, now, text) in fields(self.edits, Some(paths.edited.clone())) {
            self.taken.insert(path);
            self.paths.insert(path.clone(), now.clone());
            self.entered.insert(now, text);
        }
        for (name, lines) in children {
            let under = |prefix: &String, number: usize| format!("{prefix}{name}.{number}.");
            let places = self.places(&format!("{}{name}.", paths.edited), lines.len(), |_| true);
            let moved = places.iter().enumerate().map(|(at, place)| {
                let mut line = place.source.map(|at| lines[at].clone()).unwrap_or_default();
                let paths = Paths {
                    source: paths
                        .source
                        .as_ref()
                        .zip(place.source)
                        .map(|(it, at)| under(it, at + 1)),
                    edited: under(&paths.edited, place.number),
                    now: under(&paths.now, at + 1),
                };
                self.record(&mut line.children, &paths);
                line
            });
            *lines = moved.collect();
        }
    }
}
