//! A line to its cells. Quoted cells follow RFC 4180, and so may hold separators, doubled quotes and line breaks.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

use super::row::Builder;

pub(super) struct Splitter {
    /// A space stands for any run of blanks.
    pub separator: u8,
    quoted: Reader,
    /// What a record with quotes has given so far.
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Splitter {
    pub fn new(separator: u8) -> Self {
        Self {
            separator,
            quoted: ReaderBuilder::new().delimiter(separator).build(),
            text: Vec::new(),
            ends: Vec::new(),
        }
    }

    /// Adds the cells of a line to the open row. `false` means that a quoted cell goes on in the next line.
    pub fn split(&mut self, line: &str, goes_on: bool, row: &mut Builder) -> bool {
        if self.separator == b' ' {
            words(line).for_each(|word| row.cell(&unquoted(word)));
        } else if goes_on || memchr::memchr(b'"', line.as_bytes()).is_some() {
            return self.split_quoted(line, row);
        } else {
            let mut start = 0;
            for end in line.bytes().enumerate().filter(|(_, byte)| *byte == self.separator).map(|(at, _)| at) {
                row.cell(&line[start..end]);
                start = end + 1;
            }
            row.cell(&line[start..]);
        }
        true
    }

    fn split_quoted(&mut self, line: &str, row: &mut Builder) -> bool {
        // A quote opens a cell only at its very start.
        let mark = char::from(self.separator);
        let line = line.replace(&format!("{mark} \""), &format!("{mark}\"")) + "\n";
        let (written, ended) = (self.text.len(), self.ends.len());
        self.text.resize(written + line.len() + 1, 0);
        self.ends.resize(ended + line.len() + 1, 0);
        let (outcome, _, more_text, more_ends) =
            self.quoted.read_record(line.as_bytes(), &mut self.text[written..], &mut self.ends[ended..]);
        self.text.truncate(written + more_text);
        self.ends.truncate(ended + more_ends);
        if outcome != ReadRecordResult::Record {
            return false;
        }
        let (text, mut start) = (String::from_utf8_lossy(&self.text), 0);
        for end in self.ends.drain(..) {
            row.cell(&text[start..end]);
            start = end;
        }
        self.text.clear();
        true
    }
}

/// What blanks separate. Quotes hold a word together, and so do the brackets of a tuple, by which networkx names nodes.
pub(super) fn words(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = line;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let (mut is_quoted, mut depth) = (false, 0_usize);
        let is_held = rest.starts_with(['"', '(']);
        let is_end = |character: char| {
            match character {
                '"' if is_held => is_quoted = !is_quoted,
                '(' if is_held && !is_quoted => depth += 1,
                ')' if !is_quoted => depth = depth.saturating_sub(1),
                _ => {}
            }
            character.is_whitespace() && !is_quoted && depth == 0
        };
        let word;
        (word, rest) = rest.split_at(rest.find(is_end).unwrap_or(rest.len()));
        Some(word).filter(|word| !word.is_empty())
    })
}

fn unquoted(word: &str) -> std::borrow::Cow<'_, str> {
    match word.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) => inner.replace("\"\"", "\"").into(),
        None => word.into(),
    }
}
