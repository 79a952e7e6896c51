//! What entries name by digest rather than hold: files, and the prefixes of prompts.

use std::collections::HashSet;
use std::sync::{MutexGuard, PoisonError};

use countersign_journal::{File, FileId, Prefix};

use crate::chain::json;
use crate::sql::{Row, sql};
use crate::writer::Update;
use crate::{Digest, Result, Store, StoreError};

const REMEMBERED_PREFIXES: usize = 4096;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StoredFile {
    pub file: File,
    pub owner: String,
    pub bytes: Vec<u8>,
}

impl Store {
    pub async fn save_file(&self, owner: &str, name: &str, bytes: Vec<u8>) -> Result<File> {
        let id = FileId::fresh();
        let digest = Digest::of(&bytes);
        let insert = sql!(
            "INSERT INTO files (id, user_name, at, name, digest, content)
             VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING",
            id,
            owner,
            self.now(),
            name.as_bytes().to_vec(),
            digest,
            bytes
        );
        self.writer.execute(insert).await?;
        Ok(File { id, name: name.to_owned(), digest: digest.to_string() })
    }

    /// A file that its owner has handed in before, and that reads the same, is not stored again.
    pub async fn save_upload(
        &self,
        owner: &str,
        name: &str,
        bytes: Vec<u8>,
        reading: Vec<u8>,
    ) -> Result<File> {
        let alike = sql!(
            "SELECT id, name, digest, user_name FROM files WHERE digest = $1 AND user_name = $2 AND name = $3",
            Digest::of(&bytes),
            owner,
            name.as_bytes().to_vec()
        );
        for (file, _) in self.readers.all(alike, info).await? {
            // Retention counts its age from now.
            let renew = sql!("UPDATE files SET at = $1 WHERE id = $2", self.now(), file.id);
            if self.reading(file.id).await?.as_ref() == Some(&reading)
                && self.writer.apply(Update::guarded(renew)).await?
            {
                return Ok(file);
            }
        }
        let file = self.save_file(owner, name, bytes).await?;
        self.save_reading(file.id, reading).await?;
        Ok(file)
    }

    pub async fn file(&self, id: FileId) -> Result<Option<StoredFile>> {
        let query =
            sql!("SELECT id, name, digest, user_name, content FROM files WHERE id = $1", id);
        let found = self.readers.first(query, |row| {
            let (file, owner) = info(row)?;
            Ok(StoredFile { file, owner, bytes: row.get(4)? })
        });
        found.await
    }

    /// A file and its owner, without the bytes.
    pub async fn file_info(&self, id: FileId) -> Result<Option<(File, String)>> {
        let query = sql!("SELECT id, name, digest, user_name FROM files WHERE id = $1", id);
        self.readers.first(query, info).await
    }

    /// Keeps what was read from an upload, so that it is read once and always reads the same.
    pub async fn save_reading(&self, file: FileId, reading: Vec<u8>) -> Result<()> {
        let insert = sql!(
            "INSERT INTO readings (file, content) VALUES ($1, $2) ON CONFLICT DO NOTHING",
            file,
            reading
        );
        self.writer.execute(insert).await
    }

    pub async fn reading(&self, file: FileId) -> Result<Option<Vec<u8>>> {
        self.readers.value(sql!("SELECT content FROM readings WHERE file = $1", file)).await
    }

    /// In bytes.
    pub async fn reading_length(&self, file: FileId) -> Result<Option<usize>> {
        let query =
            sql!("SELECT CAST(length(content) AS BIGINT) FROM readings WHERE file = $1", file);
        Ok(self.readers.value::<u32>(query).await?.map(|length| length as usize))
    }

    /// Returns its digest. The database is not asked about one that this node has saved.
    pub async fn save_prefix(&self, prefix: &Prefix) -> Result<String> {
        let body = json(prefix);
        let digest = Digest::of(&body);
        let name = digest.to_string();
        if !self.saved_prefixes().contains(&digest) {
            let insert = sql!(
                "INSERT INTO prefixes (digest, body) VALUES ($1, $2) ON CONFLICT DO NOTHING",
                &*name,
                &*body
            );
            self.writer.execute(insert).await?;
            let mut saved = self.saved_prefixes();
            if saved.len() >= REMEMBERED_PREFIXES {
                saved.clear();
            }
            saved.insert(digest);
        }
        Ok(name)
    }

    pub async fn prefix(&self, digest: &str) -> Result<Option<Prefix>> {
        let body = self.prefix_body(digest).await?;
        body.map(|body| serde_json::from_str(&body).map_err(StoreError::damaged)).transpose()
    }

    pub(crate) async fn prefix_body(&self, digest: &str) -> Result<Option<String>> {
        self.readers.value(sql!("SELECT body FROM prefixes WHERE digest = $1", digest)).await
    }

    fn saved_prefixes(&self) -> MutexGuard<'_, HashSet<Digest>> {
        self.saved_prefixes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn info(row: &Row) -> Result<(File, String)> {
    let digest = row.get::<Digest>(2)?.to_string();
    Ok((File { id: row.get(0)?, name: row.exact_text(1)?, digest }, row.get(3)?))
}
