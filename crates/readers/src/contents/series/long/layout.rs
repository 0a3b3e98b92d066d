//! Whether a table is in long format, and which of its columns holds what.

use std::collections::HashSet;

use crate::Request;
use crate::names::{Nodes, node_name};
use crate::table::dialect::is_text;
use crate::table::header::{column_named, is_time_heading, name_column};
use crate::table::row::Row;

/// A column that names one node in so many rows running is no measurement.
const LONG_RUN: usize = 1000;

pub(crate) struct Layout {
    /// Several if the date and the hour stand apart. Without any, each node's rows are its instants.
    pub times: Vec<usize>,
    pub node: usize,
    pub value: usize,
}

/// The first rows of a table.
pub(crate) struct Glance<'a> {
    /// One for each column, or none at all.
    pub headings: &'a [String],
    pub body: &'a [Row],
    pub width: usize,
    pub nodes: Nodes<'a>,
}

impl Glance<'_> {
    /// `None` if the table is not in long format.
    pub fn layout(&self, request: &Request) -> Result<Option<Layout>, String> {
        let stated = |key: &str, name: &String| column_named(self.headings, self.width, key, name);
        let node = request.node_column.as_ref().map(|name| stated("node_column", name)).transpose()?;
        let Some(node) = node.or_else(|| self.node_column()) else { return Ok(None) };
        let picked = request.variable.as_ref().and_then(|name| stated("variable", name).ok());

        // pandas' count of the rows has no heading.
        let is_headed = |column: &usize| self.width == 3 || self.heading(*column).is_none_or(|text| !text.is_empty());
        let others: Vec<usize> =
            (0..self.width).filter(is_headed).filter(|&c| c != node && Some(c) != picked).collect();
        let times = match &request.time_column {
            Some(name) => vec![stated("time_column", name)?],
            None => self.time_columns(&others, node, picked.is_some()),
        };
        if request.node_column.is_none() && !self.is_long(node, &times) {
            return Ok(None);
        }
        let has_numbers = |column: &usize| !self.cells(*column).all(is_text);
        let values: Vec<usize> =
            others.into_iter().filter(|column| !times.contains(column)).filter(has_numbers).collect();
        match (picked, &values[..]) {
            (Some(value), _) => Ok(Some(Layout { times, node, value })),
            (None, &[value]) if request.variable.is_none() => Ok(Some(Layout { times, node, value })),
            _ => {
                let names: Vec<String> = values.iter().map(|&column| self.name(column)).collect();
                let advice = format!("pick the column of values with `variable`: [{}]", names.join(", "));
                Err(format!("it has a row for each node and instant; {advice}"))
            }
        }
    }

    /// What a message calls a column.
    pub fn name(&self, column: usize) -> String {
        self.heading(column).filter(|text| !text.is_empty()).map_or_else(|| (column + 1).to_string(), String::from)
    }

    pub fn heading(&self, column: usize) -> Option<&str> {
        self.headings.get(column).map(String::as_str)
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.body.iter().map(move |row| row.cell(column))
    }

    fn distinct(&self, columns: &[usize]) -> usize {
        let rows = self.body.iter().map(|row| columns.iter().map(|&column| row.cell(column)).collect::<Vec<_>>());
        rows.collect::<HashSet<_>>().len()
    }

    fn repeats(&self, columns: &[usize]) -> bool {
        self.distinct(columns) < self.body.len()
    }

    fn is_words(&self, column: usize) -> bool {
        self.cells(column).all(|cell| is_text(cell) && !cell.starts_with(|c: char| c.is_ascii_digit()))
    }

    /// Words may name other things too, but numbers must all be nodes.
    fn names_nodes(&self, column: usize) -> bool {
        let is_node = self.nodes.recogniser();
        let mut named = self.cells(column).map(|cell| is_node(&node_name(cell)));
        if self.is_words(column) { self.nodes.count() == 0 || named.any(|is| is) } else { named.all(|is| is) }
    }

    /// The column that is headed as one of names, or else that with the fewest names of nodes.
    fn node_column(&self) -> Option<usize> {
        let heads_nodes = self.nodes.count() > 0 && matches!(self.nodes.find(self.headings, &|_| ()), Ok(Some(_)));
        if heads_nodes || self.body.len() < 2 || self.width < 2 || (self.headings.is_empty() && self.width != 3) {
            return None;
        }
        // Without a header, the last column of three is the value.
        let candidates = (0..if self.headings.is_empty() { 2 } else { self.width })
            .filter(|&column| !self.heading(column).is_some_and(is_time_heading));
        let by_content = candidates
            .filter(|&column| self.repeats(&[column]) && self.names_nodes(column))
            .min_by_key(|&column| (!self.is_words(column), self.distinct(&[column])));
        let is_likely = |&column: &usize| self.repeats(&[column]) && (by_content.is_none() || self.names_nodes(column));
        name_column(self.headings).filter(is_likely).or(by_content)
    }

    /// Those of the `others` that are headed as times, or else the first that holds dates or tells a node's rows apart.
    fn time_columns(&self, others: &[usize], node: usize, has_value: bool) -> Vec<usize> {
        let headed: Vec<usize> =
            others.iter().copied().filter(|&c| self.heading(c).is_some_and(is_time_heading)).collect();
        let spare = others.len() + usize::from(has_value);
        if !headed.is_empty() || spare < 2 {
            return headed;
        }
        let is_dates = |&column: &usize| self.cells(column).all(is_text) && !self.is_words(column);
        let is_shared = |&column: &usize| self.repeats(&[column]) || self.distinct(&[node]) == 1;
        let is_key = |column: &usize| is_shared(column) && !self.repeats(&[*column, node]);
        let first = |test: &dyn Fn(&usize) -> bool| others.iter().copied().find(test);
        first(&is_dates).or(first(&|column| spare == 2 || is_key(column))).into_iter().collect()
    }

    /// Whole numbers in a wide table can look like nodes, but then a time and a node would meet twice.
    fn is_long(&self, node: usize, times: &[usize]) -> bool {
        let (rows, is_headed) = (self.body.len(), name_column(self.headings) == Some(node));
        if self.names_nodes(node) && (self.is_words(node) || is_headed) {
            return true;
        } else if times.is_empty() {
            return false;
        }
        let meets_once = !self.repeats(&[times, &[node]].concat());
        let is_grid = 2 * self.distinct(times) <= rows + 1 || rows >= LONG_RUN * self.distinct(&[node]);
        let cannot_be_wide = self.width != self.nodes.count() || rows >= 3 * self.nodes.count();
        let is_clock = times.len() > 1
            || self.body.iter().take(3).all(|row| !row.cell(times[0]).contains('.'))
            || self.repeats(times);
        (is_headed && self.repeats(times)) || (is_grid && meets_once && cannot_be_wide && is_clock)
    }
}
