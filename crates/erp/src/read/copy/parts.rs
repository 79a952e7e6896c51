//! A file in parts, each of which can be read without the others. It begins with the length of their
//! list, and that list. Each has a checksum, so what a power cut damages is noticed.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use serde::{Deserialize, Serialize};

/// No more is set aside for a part before its checksum has been seen.
const USUAL_PART: u64 = 1 << 20;
/// A part is compressed if that makes it so many times smaller. What shrinks less is slow to unpack.
const LEAST_GAIN: usize = 4;

#[derive(Serialize, Deserialize)]
struct Place {
    /// From the end of the list.
    start: u64,
    bytes: u64,
    checksum: u32,
    is_packed: bool,
}

/// Returns the file's size.
pub fn write(path: &Path, parts: impl Iterator<Item = impl Serialize>) -> io::Result<u64> {
    let (mut places, mut body) = (Vec::new(), Vec::new());
    for part in parts {
        let plain = postcard::to_stdvec(&part).map_err(io::Error::other)?;
        let packed = lz4_flex::compress_prepend_size(&plain);
        let is_packed = packed.len() * LEAST_GAIN <= plain.len();
        let own = if is_packed { packed } else { plain };
        let (start, bytes) = (body.len() as u64, own.len() as u64);
        places.push(Place { start, bytes, checksum: crc32fast::hash(&own), is_packed });
        body.extend(own);
    }
    let list = postcard::to_stdvec(&places).map_err(io::Error::other)?;
    let file = [&(list.len() as u64).to_le_bytes()[..], &list, &body].concat();
    fs::write(path, &file)?;
    Ok(file.len() as u64)
}

/// Some of a file's.
pub struct Parts(HashMap<usize, Vec<u8>>);

impl Parts {
    pub fn read(path: &Path, wanted: &[usize]) -> io::Result<Self> {
        let (mut file, mut length) = (File::open(path)?, [0; 8]);
        file.read_exact(&mut length)?;
        let list = next(&file, u64::from_le_bytes(length))?;
        let places: Vec<Place> = postcard::from_bytes(&list).map_err(io::Error::other)?;
        let body = (length.len() + list.len()) as u64;
        let part = |&at: &usize| {
            let place = places.get(at).ok_or(io::ErrorKind::InvalidData)?;
            file.seek(SeekFrom::Start(place.start.saturating_add(body)))?;
            let mut bytes = next(&file, place.bytes)?;
            if crc32fast::hash(&bytes) != place.checksum {
                return Err(io::ErrorKind::InvalidData.into());
            }
            if place.is_packed {
                bytes = lz4_flex::decompress_size_prepended(&bytes).map_err(io::Error::other)?;
            }
            Ok((at, bytes))
        };
        wanted.iter().map(part).collect::<io::Result<_>>().map(Self)
    }

    pub fn get<'a, T: Deserialize<'a>>(&'a self, at: usize) -> io::Result<T> {
        let bytes = self.0.get(&at).ok_or(io::ErrorKind::NotFound)?;
        postcard::from_bytes(bytes).map_err(io::Error::other)
    }
}

fn next(mut file: &File, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length.min(USUAL_PART) as usize];
    file.read_exact(&mut bytes)?;
    file.take(length.saturating_sub(USUAL_PART)).read_to_end(&mut bytes)?;
    Ok(bytes)
}
