//! The files of a folder, in the order that they are loaded, each skill with its resources.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use super::Loader;
use super::markdown::Resources;
use crate::layout::{BORROWED_SKILLS, Kind, Role};
use crate::text::text;
use crate::{Code, Problem, folder};

/// A model reads a resource whole.
const MOST_RESOURCE_KILOBYTES: usize = 256;

impl Loader {
    pub(super) fn add_folder(&mut self, root: &Path) -> Result<(), Problem> {
        let mut files = Vec::new();
        for path in folder::list(root)? {
            let file = root.join(&path);
            match Role::of(&path) {
                Some(Role::Misplaced) => files.push((path, Vec::new())),
                Some(Role::Resource)
                    if !fs::symlink_metadata(&file).is_ok_and(|it| it.is_file()) =>
                {
                    let message = "A link in a skill is not followed.";
                    self.loaded.warnings.push(Problem::new(
                        Code::LeftOut,
                        Some(&file),
                        None,
                        message,
                    ));
                }
                Some(Role::Markdown(..)) if let Err(link) = folder::inside(root, &file) => {
                    self.lose(link)
                }
                _ => match folder::read(&file) {
                    Ok(bytes) => files.push((path, bytes)),
                    Err(error) => self.lose(folder::failed(&file, "read the file", &error)),
                },
            }
        }
        self.add_files(root, &files);
        Ok(())
    }

    pub(super) fn add_files(&mut self, root: &Path, files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) {
        let mut files: Vec<_> = files
            .iter()
            .filter_map(|(path, bytes)| Some((path.as_ref(), Role::of(path.as_ref())?, bytes)))
            .collect();
        files.sort_by_key(|(path, ..)| (path.starts_with(BORROWED_SKILLS), *path));
        let skills = files.iter().filter(|it| matches!(it.1, Role::Markdown(Kind::Skill, _)));
        let mut skills: HashMap<_, _> = skills.map(|it| (parent(it.0), Resources::new())).collect();
        for &(path, _, bytes) in files.iter().filter(|(_, role, _)| *role == Role::Resource) {
            let mut splits = path.rmatch_indices('/').map(|(at, _)| (&path[..at], &path[at + 1..]));
            if let Some((owner, relative)) = splits.find(|(folder, _)| skills.contains_key(folder))
                && let Some(text) = self.resource(&root.join(path), bytes.as_ref())
            {
                skills.entry(owner).or_default().insert(relative.to_owned(), text);
            }
        }
        for (path, role, bytes) in files.into_iter().filter(|it| it.1 != Role::Resource) {
            let resources = skills.remove(parent(path)).unwrap_or_default();
            self.add(Some(&root.join(path)), role, bytes.as_ref(), resources);
        }
    }

    fn resource(&mut self, file: &Path, bytes: &[u8]) -> Option<String> {
        let fits = bytes.len() <= MOST_RESOURCE_KILOBYTES << 10;
        let text = fits.then(|| text(None, bytes).ok()).flatten();
        if text.is_none() {
            let message = format!(
                "This file is left out of its skill, which takes UTF-8 text of up to \
                 {MOST_RESOURCE_KILOBYTES} KB."
            );
            self.loaded.warnings.push(Problem::new(Code::LeftOut, Some(file), None, message));
        }
        text
    }
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}
