//! Which files an instruction applies to.

use glob::{MatchOptions, Pattern};

use crate::Instruction;

/// Each pair of braces multiplies them.
const MOST_ALTERNATIVES: usize = 256;

impl Instruction {
    /// Whether it is given from the start, rather than with a file.
    pub fn is_always(&self) -> bool {
        self.apply_to.iter().any(|glob| matches!(glob.as_str(), "**" | "**/*" | "*"))
    }

    /// `path` has `/` between its parts. Case does not count.
    pub fn applies_to(&self, path: &str) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::default() };
        let mut patterns = self.apply_to.iter().filter_map(|glob| patterns(glob)).flatten();
        self.is_always() || patterns.any(|it| it.matches_with(from_root(path), options))
    }
}

/// What `glob` stands for once its braces are multiplied out; `None` if it is not a glob.
pub(crate) fn patterns(glob: &str) -> Option<Vec<Pattern>> {
    let (mut pending, mut patterns) = (vec![from_root(glob).to_owned()], Vec::new());
    while let Some(glob) = pending.pop() {
        let Some((before, rest)) = glob.rsplit_once('{') else {
            // Editors take `**.al` for `**/*.al`.
            patterns.push(Pattern::new(&glob.replace("**.", "**/*.")).ok()?);
            continue;
        };
        let (choices, after) = rest.split_once('}')?;
        for choice in choices.split(',') {
            pending.push([before, choice.trim(), after].concat());
            if pending.len() + patterns.len() > MOST_ALTERNATIVES {
                return None;
            }
        }
    }
    Some(patterns)
}

fn from_root(path: &str) -> &str {
    path.trim_start_matches("./").trim_start_matches('/')
}
