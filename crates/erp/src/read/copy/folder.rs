//! Where copies are kept. Several processes may share a node's folder, so all that they must agree on
//! is in files: one lock for whoever changes a copy, and one that keeps replaced files for its readers.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use aws_lc_rs::digest::{SHA256, digest};
use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::parts::{self, Parts};
use super::segment::Segment;
use crate::connection::Connection;

/// Part of each folder's name, so that a release never reads another's files.
const FORMAT: u32 = 1;
const MANIFEST: &str = "manifest";
const KEPT_UNUSED: Duration = Duration::from_hours(30 * 24);

/// The folder of one connection's copies.
pub struct Shelf {
    path: PathBuf,
    most_bytes: u64,
}

/// The folder of one copy.
#[derive(Clone)]
pub struct Folder {
    pub path: Arc<Path>,
    pub most_bytes: u64,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Manifest {
    pub segments: BTreeMap<i64, Segment>,
    /// Changes up to this time are in the copy. Later ones are read again each time.
    pub settled: Timestamp,
    /// When the last look began that found it whole. `None` while it is first read.
    pub checked: Option<Timestamp>,
    pub rows_to_be: u64,
    /// The days on which closing entries were looked for.
    pub year_ends: BTreeSet<Date>,
    pub set_aside: Option<SetAside>,
}

/// Keeps each question from trying what has just failed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SetAside {
    pub until: Timestamp,
    /// Or until the limit is another.
    pub most_bytes: u64,
    pub why: String,
}

impl Manifest {
    pub fn rows(&self) -> u64 {
        self.segments.values().map(|segment| segment.rows as u64).sum()
    }

    pub fn bytes(&self) -> u64 {
        self.segments.values().map(|segment| segment.bytes).sum()
    }

    /// One that is missing or damaged is of no entries.
    fn read(folder: &Path) -> Self {
        Parts::read(&folder.join(MANIFEST), &[0]).and_then(|it| it.get(0)).unwrap_or_default()
    }
}

impl Shelf {
    /// `None` if the connection keeps no copies.
    pub fn of(connection: &Connection) -> Option<Self> {
        let most_bytes = u64::from(connection.settings.ledger_copy_mib) << 20;
        let path = connection.copies.as_ref()?.join(name(&connection.identity_of_server()));
        (most_bytes > 0).then_some(Self { path, most_bytes })
    }

    pub(super) fn exists(&self) -> bool {
        self.path.exists()
    }

    pub(super) fn folder(&self, identity: &str) -> Folder {
        Folder { path: self.path.join(name(identity)).into(), most_bytes: self.most_bytes }
    }

    /// Removes from `root` all but the `kept` shelves, and from those what has long been unused.
    pub fn tidy(root: &Path, kept: &[Self]) {
        for shelf in within(root) {
            match kept.iter().any(|it| it.path == shelf) {
                true => remove_unused(&shelf),
                false => drop(fs::remove_dir_all(shelf)),
            }
        }
    }
}

fn name(identity: &str) -> String {
    hex::encode(&digest(&SHA256, format!("{FORMAT} {identity}").as_bytes()).as_ref()[..16])
}

fn within(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn remove_unused(shelf: &Path) {
    let idle = |folder: &PathBuf| folder.metadata().ok()?.modified().ok()?.elapsed().ok();
    for folder in within(shelf).filter(|it| idle(it).is_some_and(|time| time > KEPT_UNUSED)) {
        drop(fs::remove_dir_all(folder));
    }
}

impl Folder {
    /// Does `work` with its path, where it holds up no other task.
    pub async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        let path = self.path.clone();
        tokio::task::spawn_blocking(move || work(&path)).await?
    }

    pub async fn manifest(&self) -> Manifest {
        self.with(|path| Ok(Manifest::read(path))).await.unwrap_or_default()
    }

    pub fn is_set_aside(&self, manifest: &Manifest) -> bool {
        let holds = |it: &SetAside| it.until > Timestamp::now() && it.most_bytes == self.most_bytes;
        manifest.set_aside.as_ref().is_some_and(holds)
    }

    /// The manifest, and a lock that keeps its files while it is held.
    pub async fn reader(&self) -> io::Result<(Manifest, File)> {
        self.with(|path| {
            let lock = lock_file(path, "readers")?;
            lock.lock_shared()?;
            Ok((Manifest::read(path), lock))
        })
        .await
    }

    /// `None` while there is another.
    pub async fn writer(&self) -> io::Result<Option<Writer>> {
        let folder = self.clone();
        self.with(move |path| {
            let mut builder = fs::DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
            builder.recursive(true).create(path)?;
            let Some(lock) = exclusive(lock_file(path, "writer")?)? else { return Ok(None) };
            let mut manifest = Manifest::read(path);
            let present: HashSet<Uuid> = within(path).filter_map(|it| segment_name(&it)).collect();
            manifest.segments.retain(|_, segment| present.contains(&segment.file));
            Ok(Some(Writer { folder, manifest, _lock: lock }))
        })
        .await
    }
}

fn lock_file(folder: &Path, name: &str) -> io::Result<File> {
    File::options().create(true).truncate(false).read(true).write(true).open(folder.join(name))
}

fn exclusive(file: File) -> io::Result<Option<File>> {
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

fn segment_name(path: &Path) -> Option<Uuid> {
    path.file_name()?.to_str()?.parse().ok()
}

/// The one that may change a copy.
pub struct Writer {
    pub folder: Folder,
    pub manifest: Manifest,
    _lock: File,
}

impl Writer {
    pub async fn save(&self) -> io::Result<()> {
        let manifest = self.manifest.clone();
        let save = move |path: &Path| {
            let draft = path.join("draft");
            parts::write(&draft, [manifest].into_iter())?;
            fs::rename(draft, path.join(MANIFEST))
        };
        self.folder.with(save).await
    }

    /// Removes the files that the manifest no longer names, unless someone may still read them.
    pub async fn sweep(&self) -> io::Result<()> {
        let used: HashSet<Uuid> = self.manifest.segments.values().map(|it| it.file).collect();
        let sweep = move |path: &Path| {
            let Some(_alone) = exclusive(lock_file(path, "readers")?)? else { return Ok(()) };
            let is_unused =
                |file: &PathBuf| segment_name(file).is_some_and(|it| !used.contains(&it));
            within(path).filter(is_unused).try_for_each(fs::remove_file)
        };
        self.folder.with(sweep).await
    }

    /// What the connection's other copies leave of its limit.
    pub async fn room(&self) -> io::Result<u64> {
        let taken = self.folder.with(|path| {
            let shelf = path.parent().unwrap_or(path);
            remove_unused(shelf);
            Ok(within(shelf).filter(|it| it != path).map(|it| Manifest::read(&it).bytes()).sum())
        });
        Ok(self.folder.most_bytes.saturating_sub(taken.await?))
    }
}
