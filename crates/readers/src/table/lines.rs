//! The lines of a text, read a piece at a time.

use std::io::{BufRead, BufReader, Read};

use crate::limits;
use crate::text::{cannot_read, check};

pub(super) struct Lines {
    reader: BufReader<Box<dyn Read>>,
    /// Whole lines, with plain ends and blanks.
    piece: String,
    place: usize,
    /// The number of the line that was given last.
    pub number: usize,
}

impl Lines {
    /// `text` must be UTF-8.
    pub fn new(text: Box<dyn Read>) -> Self {
        Self { reader: BufReader::with_capacity(1 << 16, text), piece: String::new(), place: 0, number: 0 }
    }

    /// Reads the next piece, of at least so many bytes if there are as many.
    pub fn load(&mut self, bytes: u64) -> Result<(), String> {
        let mut piece = Vec::new();
        self.reader.by_ref().take(bytes).read_to_end(&mut piece).map_err(cannot_read)?;
        self.reader.read_until(b'\n', &mut piece).map_err(cannot_read)?;
        (self.piece, self.place) = (String::from_utf8(piece).expect("it was decoded, and ends with a line"), 0);
        for (found, plain) in [("\r\n", "\n"), ("\r", "\n"), ("\u{a0}", " ")] {
            if self.piece.contains(found) {
                self.piece = self.piece.replace(found, plain);
            }
        }
        if self.number + memchr::memchr_iter(b'\n', self.piece.as_bytes()).count() > limits::TABLE_LINES {
            return Err(format!("the table has more than {} lines, which is the limit", limits::TABLE_LINES));
        }
        // A batch counts its text in 32 bits. Only a table from memory can be this large.
        if self.piece.len() >= u32::MAX as usize {
            return Err("the table is larger than the limit of 4 GiB".into());
        }
        check(&self.piece, self.number + 1)
    }

    /// What is left of the piece.
    pub fn ahead(&self) -> &str {
        &self.piece[self.place..]
    }

    /// The next line of the piece, and its number.
    pub fn next(&mut self) -> Option<(usize, &str)> {
        let rest = self.piece.get(self.place..).filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len());
        (self.place, self.number) = ((self.place + length + 1).min(self.piece.len()), self.number + 1);
        Some((self.number, &rest[..length]))
    }
}
