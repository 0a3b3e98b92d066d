//! The text of a table to batches of rows.

use std::io::Read;

use super::dialect;
use super::lines::Lines;
use super::row::{Batch, Builder};
use super::sheet::{Reach, RowLimit};
use super::split::Splitter;
use crate::{Header, Request, limits};

/// The text in a batch of a table that is not read whole. The first decides the layout.
const BATCH_BYTES: u64 = 1 << 20;
/// So many comments of a batch are looked at.
const COMMENTS: usize = 1000;

pub struct Scanner {
    lines: Lines,
    splitter: Splitter,
    request: Request,
}

impl Scanner {
    /// `text` must be UTF-8.
    pub fn new(text: Box<dyn Read>, request: &Request, reach: Reach) -> Result<Self, String> {
        let mut lines = Lines::new(text);
        lines.load(if reach.is_whole { u64::MAX } else { BATCH_BYTES })?;
        if let (Some(Header::Line(line)), false) = (request.header, request.transpose) {
            (1..line).take_while(|_| lines.next().is_some()).for_each(drop);
        }
        reach.most_rows.filter(|_| !request.transpose).map_or(Ok(()), |limit| check_rows(lines.ahead(), limit))?;
        let splitter = Splitter::new(dialect::separator(lines.ahead(), reach.may_be_one_column)?);
        Ok(Self { lines, splitter, request: request.clone() })
    }

    pub fn separator(&self) -> u8 {
        self.splitter.separator
    }

    /// The next batch, or `None` at the end.
    pub fn batch(&mut self) -> Result<Option<Batch>, String> {
        if self.lines.ahead().is_empty() {
            self.lines.load(BATCH_BYTES)?;
        }
        if self.lines.ahead().is_empty() {
            return Ok(None);
        }
        let (mut table, separator) = (Builder::new(&self.request), self.separator());
        while let Some((line, content)) = self.lines.next() {
            if content.len() >= limits::LINE_CELLS
                && content
                    .split([char::from(separator), '\t'])
                    .filter(|cell| separator != b' ' || !cell.is_empty())
                    .nth(limits::LINE_CELLS)
                    .is_some()
            {
                return Err(format!("line {line} has more than {} cells, which is the limit", limits::LINE_CELLS));
            }
            if dialect::is_comment(content) {
                let text = content.trim_start_matches([' ', '#', '%', '/']);
                if table.comments() < COMMENTS
                    && Splitter::new(separator).split(dialect::without_attributes(text).0, false, &mut table)
                {
                    table.end_comment(line);
                }
            } else if content.trim_matches(' ').is_empty() || (separator != b'\t' && content.trim().is_empty()) {
                table.batch.blanks.push(line);
            } else {
                let (content, attributes) = dialect::without_attributes(content);
                table.batch.weightless.extend(dialect::has_no_weight(attributes).then_some(line));
                let is_quoted = content.starts_with('"');
                if !self.splitter.split(content, false, &mut table) {
                    self.finish_quoted(line, &mut table)?;
                }
                table.end_row(line, is_quoted);
            }
        }
        Ok(Some(table.finish()))
    }

    /// Reads on to the end of a quoted cell that began on `line`.
    fn finish_quoted(&mut self, line: usize, table: &mut Builder) -> Result<(), String> {
        loop {
            if self.lines.ahead().is_empty() {
                self.lines.load(1)?;
            }
            let open = || format!("line {line}: a quote opens a cell here, and none closes it");
            if self.splitter.split(self.lines.next().ok_or_else(open)?.1, true, table) {
                return Ok(());
            }
        }
    }
}

/// Refuses a file with far more rows than can be of use, before its cells are stored.
fn check_rows(text: &str, RowLimit { rows, limit, unit }: RowLimit) -> Result<(), String> {
    /// Room for titles and headers.
    const ABOVE_DATA: usize = 1000;
    let mut data = text.lines().filter(|line| line.contains(char::is_alphanumeric) && !dialect::is_comment(line));
    match data.nth(rows + ABOVE_DATA) {
        Some(_) => Err(format!("found more than {rows} rows, and the limit is {limit} {unit}")),
        None => Ok(()),
    }
}
