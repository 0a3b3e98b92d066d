//! The tables of a result, and the view of one by its columns' names that files and Python take.

use std::borrow::Cow;
use std::path::Path;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use difflab_algorithms::Blame;

use crate::rows::{
    Curve, Estimates, ExportedLink, ExportedRun, ExportedSignals, ExportedSystem, ExportedWeights, LinkSummary,
    NodeModel, NodeSummary, Summary, Trajectory,
};
use crate::store::csv;
use crate::{Error, Row, Sweep, Tuned, Unit, Values};

/// The column that counts a sweep's points from 1. One for each swept key follows it.
pub(crate) const POINT: &str = "point";

/// What the name of a tuned parameter's column starts with.
pub(crate) const TUNED: &str = "tuned.";

macro_rules! tables {
    ($($table:ident: $row:ty),+) => {
        /// The tables of one point, or of a whole study.
        #[derive(Debug, Clone, Default, Serialize, Deserialize)]
        pub struct Tables {
            /// The files of those that this result has, even if without a row.
            pub(crate) files: IndexSet<String>,
            /// Where formulas made NaN.
            pub blames: Vec<Blame>,
            /// What tuning found.
            pub tuned: Vec<Tuned>,
            $(#[doc = concat!("The rows of [`", stringify!($row), "`].")] pub $table: Vec<$row>,)+
        }

        impl Tables {
            /// Adds the tables of a point.
            pub fn append(&mut self, point: usize, other: Self) {
                self.files.extend(other.files);
                self.blames.extend(other.blames);
                self.tuned.extend(other.tuned);
                $(self.$table.extend(other.$table.into_iter().map(|mut row| {
                    row.point = point;
                    row
                }));)+
            }

            /// Reads the table of that file from a folder.
            pub(crate) fn read(&mut self, file: &str, folder: &Path) -> Result<(), Error> {
                $(if file == <$row>::FILE {
                    self.$table = csv::read(folder)?;
                })+
                self.files.insert(file.into());
                Ok(())
            }

            /// The table of that file, if this result has it.
            pub(crate) fn view<'a>(&'a self, file: &str, sweep: &'a Sweep) -> Option<Table<'a>> {
                match file {
                    _ if !self.files.contains(file) => None,
                    $(<$row>::FILE => Some(Table::new(&self.$table, sweep)),)+
                    _ => None,
                }
            }
        }
    };
}

tables! {
    curves: Curve, summary: Summary, node_summary: NodeSummary, node_models: NodeModel, links: LinkSummary, estimates: Estimates,
    trajectories: Trajectory,
    exported_signals: ExportedSignals, exported_runs: ExportedRun, exported_weights: ExportedWeights,
    exported_system: ExportedSystem, exported_links: ExportedLink
}

impl Tables {
    /// Puts what tuning found in the rows of its algorithm, if it has any.
    pub fn add_tuned(&mut self, tuned: Tuned) {
        for row in self.summary.iter_mut().filter(|row| row.algorithm == tuned.algorithm) {
            row.tuned.0 = tuned.values.iter().map(|(key, value)| (format!("{TUNED}{key}"), vec![*value])).collect();
            row.goal_missed.clone_from(&tuned.missed);
        }
        if self.summary.iter().any(|row| row.algorithm == tuned.algorithm) {
            self.tuned.push(tuned);
        }
    }
}

/// A table as its file has it: with columns by name, and with those of the sweep.
#[derive(Default)]
pub struct Table<'a> {
    /// The names of the columns in order.
    pub header: IndexSet<String>,
    /// One for each row.
    pub blocks: Vec<Block<'a>>,
    indices: Vec<&'static str>,
}

/// The lines of one row.
pub struct Block<'a> {
    /// How many they are.
    pub lines: usize,
    /// One for each column of the header.
    pub values: Vec<Values<'a>>,
}

impl<'a> Table<'a> {
    pub(crate) fn new<R: Row>(rows: &'a [R], sweep: &'a Sweep) -> Self {
        let mut header: IndexSet<String> = IndexSet::new();
        // Rows may have columns of their own, and those of the sweep come after all of them.
        for (name, _) in rows.iter().chain(rows.is_empty().then_some(&R::default())).flat_map(R::named_values) {
            if !header.contains(&*name) {
                header.insert(name.into());
            }
        }
        let block = |row: &'a R| {
            let point = (!sweep.is_empty()).then(|| (POINT.into(), Values::Number((row.point() + 1) as f64)));
            let swept = sweep.keys().map(|key| (Cow::from(key), sweep.cell(key, row.point())));
            let mut values = vec![Values::Empty; header.len()];
            for (name, own) in row.named_values().into_iter().chain(point).chain(swept) {
                match header.get_index_of(&*name) {
                    Some(place) => values[place] = own,
                    None => {
                        header.insert(name.into());
                        values.push(own);
                    }
                }
            }
            Block { lines: row.lines(), values }
        };
        let mut blocks: Vec<Block> = rows.iter().map(block).collect();
        blocks.iter_mut().for_each(|block| block.values.resize(header.len(), Values::Empty));
        let indices = R::COLUMNS.iter().filter(|column| column.unit == Unit::Index).map(|column| column.name);
        Self { header, blocks, indices: indices.chain([POINT]).collect() }
    }

    /// Whether the column at this place numbers instants or points, and so is whole and never undefined.
    pub fn is_index(&self, place: usize) -> bool {
        self.indices.contains(&self.header[place].as_str())
    }
}
