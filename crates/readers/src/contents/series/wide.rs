//! A recording with a row for each instant and a column for each node.

use std::sync::Arc;

use super::{Read, Series, Times, check_size, note_order, value, wrong_width};
use crate::InputFile;
use crate::contents::count;
use crate::names::{Nodes, counts_from, some_of};
use crate::table::dialect::{self, is_text};
use crate::table::header::{column_named, is_index_heading, is_time_heading};
use crate::table::row::{Batch, Row};
use crate::table::sheet::Sheet;

/// The `headings` are on `line`, and the data start at the sheet's row `start`.
pub(super) fn read(
    mut sheet: Sheet,
    (headings, line, start): (Vec<String>, usize, usize),
    nodes: Nodes,
    file: &InputFile,
) -> Result<Read, String> {
    // pandas' `pivot` gives the name of the index a row of its own.
    let names_index = |row: &&Row| !headings.is_empty() && row.filled() == 1 && is_time_heading(row.cell(0));
    let start = start + usize::from(sheet.rows().get(start).filter(names_index).is_some());
    let body = &sheet.rows()[start..];
    if let ([row], true, 0 | 1) = (body, headings.is_empty(), nodes.count()) {
        let values = (0..sheet.width).map(|column| value(row, column)).collect::<Result<_, _>>()?;
        if sheet.more()?.is_none_or(|batch| batch.rows.is_empty()) {
            return Ok(Read {
                series: Series { values: Arc::new(values), nodes: 1, ..Series::default() },
                names: None,
                layout: String::new(),
            });
        }
        return Err(wrong_width(2, sheet.width, 1, file));
    }
    let (places, unmatched) = columns(&sheet, (&headings, line), body, nodes, file)?;
    let names = (!headings.is_empty()).then(|| places.iter().map(|&place| headings[place].clone()).collect());

    // Empty rows below the header are instants. So are those at the very top, unless they set a title apart.
    let above = if headings.is_empty() { sheet.titles.last().map_or(0, |_| body[0].line) } else { line };
    let first_line = body.first().map_or(0, |row| row.line);
    let has_times = !places.contains(&0) && headings.first().is_some_and(|first| is_time_heading(first));
    let mut rows = Rows {
        times: has_times.then(Times::default),
        places,
        values: Vec::new(),
        empty: Vec::new(),
        last_line: above,
        is_one_column: sheet.width == 1,
        first_empty: None,
    };
    let blank_at_start =
        sheet.batch.blanks.iter().filter(|&&blank| rows.is_one_column && above < blank && blank < first_line).count();
    rows.add(&sheet.batch, start)?;
    while let Some(batch) = sheet.more()? {
        sheet.note_comments(&batch, line, &|note| file.note(note));
        rows.add(&batch, 0)?;
    }

    if let Some(line) = rows.first_empty {
        file.note(format!(
            "a row of empty cells, as on line {line}, counts as an instant at which no node has a sample"
        ));
    }
    let own: Vec<&String> = headings.iter().filter(|heading| !is_index_heading(heading)).collect();
    let numbered_columns = (0..=1).any(|first| counts_from(&own, first)).then_some(own.len());
    let empty_at_end = rows.empty.iter().filter(|(_, is_blank)| !is_blank).count();
    let (values, nodes, times) = (Arc::new(rows.values), rows.places.len(), rows.times.unwrap_or_default());
    Ok(Read {
        series: Series { values, nodes, empty_at_end, blank_at_start, rate: None, numbered_columns, unmatched, times },
        names,
        layout: String::new(),
    })
}

/// The column of each node, and the headings if they are not the nodes' names.
fn columns(
    sheet: &Sheet,
    (headings, line): (&[String], usize),
    body: &[Row],
    nodes: Nodes,
    file: &InputFile,
) -> Result<(Vec<usize>, Option<Vec<String>>), String> {
    let (is_node, note) = (nodes.recogniser(), |note| file.note(note));
    let is_index = |&column: &usize| {
        let is_headed_so = headings.get(column).is_some_and(|heading| is_index_heading(heading) && !is_node(heading));
        is_headed_so || (!body.is_empty() && body.iter().all(|row| is_text(row.cell(column))))
    };
    let mut skip = (0..sheet.width - 1).take_while(is_index).count();
    let names = |skip: usize| headings.get(skip..).filter(|names| !names.is_empty());

    if let Some(wanted) = &file.request.variable {
        if nodes.count() > 1 {
            return Err(format!("`variable: {wanted}` picks one column, and there are {} nodes", nodes.count()));
        }
        return Ok((vec![column_named(headings, sheet.width, "variable", wanted)?], None));
    }
    if let Some(places) = names(skip)
        .filter(|_| nodes.count() > 0)
        .map(|names| nodes.find(names, &note))
        .transpose()
        .map_err(|cause| format!("line {line}: {}", with_transposing(cause, body, nodes)))?
        .flatten()
    {
        let others: Vec<_> = (0..sheet.width - skip)
            .filter(|place| !places.contains(place))
            .map(|place| headings[skip + place].clone())
            .collect();
        if !others.is_empty() {
            note(format!("columns that name no node were left out: {}", some_of(&others)));
        }
        check_direction(body, skip, file);
        return Ok((places.into_iter().map(|place| skip + place).collect(), None));
    }

    let clock = is_clock(body, 0).then_some(body.len());
    if skip == 0 && sheet.width == nodes.count() + 1 && clock.is_some() && nodes.count() > 0 {
        note("column 1 rises at every row, and is taken for the time".into());
        skip = 1;
    } else if skip == 0
        && sheet.width > 1
        && clock >= Some(10)
        && (0..=1).any(|first| counts_from(body.iter().map(|row| row.cell(0)), first))
    {
        note("column 1 counts the rows, but is read as a node's values".into());
    }
    if nodes.count() > 0 && sheet.width != nodes.count() + skip {
        let rows = if body.len() == nodes.count() + 1 { nodes.count() } else { body.len() };
        return Err(wrong_width(rows, sheet.width - skip, nodes.count(), file));
    }
    if headings.is_empty() {
        sheet.check_first_row(body, skip..sheet.width)?;
        sheet.note_lone_zero(body, &note);
    }
    note_order(nodes, names(skip).is_some(), file);
    check_direction(body, skip, file);
    Ok(((skip..sheet.width).collect(), names(skip).map(Vec::from)))
}

fn with_transposing(cause: String, body: &[Row], nodes: Nodes) -> String {
    let is_node = nodes.recogniser();
    let named = body.iter().filter(|row| is_node(row.cell(0))).count();
    let has_row_for_each = named == nodes.count() && (body.len() == named || is_text(body[0].cell(0)));
    if has_row_for_each {
        format!("its rows are named after the {}; add `transpose: true`", count(nodes.count(), "node"))
    } else {
        cause
    }
}

/// Whether a column of at least three numbers rises at every row.
fn is_clock(body: &[Row], column: usize) -> bool {
    let times = body.iter().map(|row| dialect::number(row.cell(column)).unwrap_or(f64::NAN));
    body.len() >= 3 && times.is_sorted_by(|earlier, later| earlier < later)
}

fn check_direction(body: &[Row], skip: usize, file: &InputFile) {
    let falls = |pair: &[Row]| {
        let [earlier, later] = [0, 1].map(|at| pair[at].cell(0));
        dialect::number(earlier)
            .zip(dialect::number(later))
            .map_or(dialect::is_iso_date(earlier) && earlier > later, |(a, b)| a > b)
    };
    if skip > 0 && body.len() >= 3 && body.windows(2).all(falls) {
        file.note("its times run backwards, but its rows are read from the top; sort them".into());
    }
}

/// The values of the rows so far.
struct Rows {
    places: Vec<usize>,
    times: Option<Times>,
    values: Vec<f64>,
    /// The empty lines since the last row, and whether each has not even separators.
    empty: Vec<(usize, bool)>,
    /// The line of that row, or the one below which the data start.
    last_line: usize,
    is_one_column: bool,
    first_empty: Option<usize>,
}

impl Rows {
    fn add(&mut self, batch: &Batch, start: usize) -> Result<(), String> {
        let blanks = batch.blanks.iter().filter(|_| self.is_one_column).map(|&line| (line, true));
        self.empty.extend(
            batch.hollow.iter().map(|&line| (line, false)).chain(blanks).filter(|(line, _)| *line > self.last_line),
        );
        self.empty.sort_unstable();
        let (nodes, mut passed) = (self.places.len(), 0);
        check_size(self.values.len() / nodes + self.empty.len() + batch.rows.len() - start, nodes)?;
        for row in &batch.rows[start..] {
            while let Some(&(line, is_blank)) = self.empty.get(passed).filter(|(line, _)| *line < row.line) {
                passed += 1;
                if is_blank && !self.values.is_empty() {
                    let advice = "which in a single column could be a missing value; write NaN, or delete the line";
                    return Err(format!("line {line} is blank, {advice}"));
                } else if !is_blank {
                    self.first_empty.get_or_insert(line);
                    self.values.extend(std::iter::repeat_n(f64::NAN, nodes));
                }
            }
            self.times.iter_mut().for_each(|times| times.add(self.values.len() / nodes, row.cell(0)));
            for &place in &self.places {
                self.values.push(value(row, place)?);
            }
            self.last_line = row.line;
        }
        self.empty.drain(..passed);
        Ok(())
    }
}
