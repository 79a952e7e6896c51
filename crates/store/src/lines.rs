//! JSON lines with a running digest, which a last line can state or sign.

use std::io::{self, BufRead, Write};

use aws_lc_rs::digest::{Context, SHA256};
use serde::Serialize;

use crate::Digest;

pub(crate) struct Writer<W> {
    out: W,
    written: Context,
    line: Vec<u8>,
}

impl<W: Write> Writer<W> {
    pub fn new(out: W) -> Self {
        Self { out, written: Context::new(&SHA256), line: Vec::new() }
    }

    pub fn write(&mut self, line: &impl Serialize) -> io::Result<()> {
        self.line.clear();
        serde_json::to_writer(&mut self.line, line)?;
        self.line.push(b'\n');
        self.written.update(&self.line);
        self.out.write_all(&self.line)
    }

    /// Writes the line that `last` makes from the digest of all the others.
    pub fn finish<T: Serialize>(mut self, last: impl FnOnce(Digest) -> T) -> io::Result<()> {
        self.write(&last(Digest::finish(self.written.clone())))?;
        self.out.flush()
    }
}

pub(crate) struct Reader<R> {
    file: R,
    before: Context,
    line: Vec<u8>,
    /// Of the line that was last asked for, from 1.
    pub number: u64,
}

impl<R: BufRead> Reader<R> {
    pub fn new(file: R) -> Self {
        Self { file, before: Context::new(&SHA256), line: Vec::new(), number: 0 }
    }

    pub fn next(&mut self) -> io::Result<Option<&[u8]>> {
        self.before.update(&self.line);
        self.line.clear();
        self.number += 1;
        let length = self.file.read_until(b'\n', &mut self.line)?;
        Ok((length > 0).then_some(&self.line))
    }

    /// Of the lines before the one that was last read.
    pub fn digest(&self) -> Digest {
        Digest::finish(self.before.clone())
    }
}
