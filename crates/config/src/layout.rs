//! What a file is, by its place and name. A path is relative, with `/` between its parts.

/// The folders of agent files. Each may also be under `.github/`.
const FOLDERS: [&str; 5] = ["agents", "chatmodes", "instructions", "prompts", "skills"];
pub(crate) const BORROWED_SKILLS: &str = ".claude/skills/";
pub(crate) const SKILL: &str = "SKILL.md";
const STANDING: &str = "AGENTS.md";
const COPILOT: &str = "copilot-instructions.md";
/// How many folders down an `AGENTS.md` is looked for, since the folder may be a whole repository.
const DEEPEST: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role<'a> {
    Yaml,
    /// With the name that its path gives it.
    Markdown(Kind, &'a str),
    /// Belongs to the nearest skill above it.
    Resource,
    /// Looks meant as an agent file, but has the wrong name or place.
    Misplaced,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Agent,
    Skill,
    Prompt,
    Instruction,
    /// An instruction that is all text, and covers the folder that it is in.
    Standing,
}

impl<'a> Role<'a> {
    pub fn of(path: &'a str) -> Option<Self> {
        let name = path.rsplit('/').next().filter(|name| !name.starts_with('.'))?;
        let stem = |suffix| without(name, suffix);
        let is_yaml = stem(".yaml").or(stem(".yml")).is_some();
        let markdown = stem(".md").filter(|stem| !stem.eq_ignore_ascii_case("readme"));
        let local = path.strip_prefix(".github/").unwrap_or(path);
        let (kind, name) = match home(path) {
            Some(("skills", rest)) => match rest.rsplit('/').nth(1) {
                Some(folder) if name.eq_ignore_ascii_case(SKILL) => (Kind::Skill, Some(folder)),
                Some(_) => return Some(Self::Resource),
                None => (Kind::Skill, None),
            },
            _ if name == STANDING || local == COPILOT => (Kind::Standing, Some(path)),
            Some(("prompts", _)) => (Kind::Prompt, stem(".prompt.md")),
            Some(("instructions", rest)) => (Kind::Instruction, without(rest, ".instructions.md")),
            Some(_) => (Kind::Agent, stem(".agent.md").or(stem(".chatmode.md")).or(markdown)),
            None if is_yaml && name == path => return Some(Self::Yaml),
            None => {
                let suffixes = [".agent.md", ".chatmode.md", ".prompt.md", ".instructions.md"];
                let is_near = name == path || local != path;
                return suffixes
                    .into_iter()
                    .find_map(stem)
                    .filter(|_| is_near)
                    .map(|_| Self::Misplaced);
            }
        };
        let misplaced = (is_yaml || markdown.is_some()).then_some(Self::Misplaced);
        name.map(|name| Self::Markdown(kind, name)).or(misplaced)
    }
}

impl Kind {
    /// Where the configuration keeps it, and the key of its text.
    pub fn keys(self) -> (&'static str, &'static str) {
        match self {
            Self::Agent => ("agents", "instructions"),
            Self::Skill => ("skills", "body"),
            Self::Prompt => ("prompts", "body"),
            Self::Instruction | Self::Standing => ("instructions", "body"),
        }
    }

    /// Where an export puts the definition of this name.
    pub fn path(self, name: &str) -> String {
        match self {
            Self::Agent => format!("agents/{name}.agent.md"),
            Self::Skill => format!("skills/{name}/{SKILL}"),
            Self::Prompt => format!("prompts/{name}.prompt.md"),
            Self::Instruction => format!("instructions/{name}.instructions.md"),
            Self::Standing => name.to_owned(),
        }
    }
}

/// The files that the standing instructions at `path` cover.
pub(crate) fn covered_by(path: &str) -> String {
    let folder = path.strip_suffix(STANDING).filter(|folder| *folder != ".github/");
    format!("{}**", glob::Pattern::escape(folder.unwrap_or_default()))
}

/// Whether the folder at `path`, which ends in `/`, is one that agent files are kept in.
pub(crate) fn is_home(path: &str) -> bool {
    matches!(path, ".github/" | ".claude/") || home(path).is_some_and(|(_, rest)| rest.is_empty())
}

/// Whether any other folder may hold a file with a role.
pub(crate) fn is_searched(path: &str) -> bool {
    let name = path.rsplit('/').nth(1).unwrap_or_default();
    let is_plain = !name.starts_with('.') && name != "node_modules";
    let is_near = path.matches('/').count() <= DEEPEST && !path.starts_with(".claude/");
    path == ".github/.agents/" || is_plain && (is_near || home(path).is_some())
}

/// Which of the [`FOLDERS`] `path` is in, and the rest of it.
pub(crate) fn home(path: &str) -> Option<(&str, &str)> {
    let borrowed = path.strip_prefix(BORROWED_SKILLS).map(|rest| ("skills", rest));
    let own = path.strip_prefix(".github/").unwrap_or(path).split_once('/');
    borrowed.or(own.filter(|(folder, _)| FOLDERS.contains(folder)))
}

fn without<'a>(name: &'a str, suffix: &str) -> Option<&'a str> {
    let (stem, end) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
    end.eq_ignore_ascii_case(suffix).then_some(stem)
}
