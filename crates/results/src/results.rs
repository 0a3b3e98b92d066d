//! The results of a study, in memory.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;

use difflab_algorithms::Level;

use crate::error::Fault;
use crate::rows::{Curve, Summary};
use crate::{Manifest, Sweep, Table, Tables};

/// The tables of a study, with what made them.
#[derive(Debug, Clone)]
pub struct Results {
    pub(crate) manifest: Manifest,
    pub(crate) sweep: Sweep,
    pub(crate) tables: Tables,
    pub(crate) attachments: IndexMap<String, Arc<[u8]>>,
    pub(crate) input_folder: PathBuf,
    /// What the remarks add about formulas that made NaN.
    pub(crate) explanations: Vec<String>,
}

impl Results {
    /// `attachments` are the inputs that came from memory, and the paths of the others start at `input_folder`.
    pub fn new(
        manifest: Manifest,
        tables: Tables,
        attachments: IndexMap<String, Arc<[u8]>>,
        input_folder: PathBuf,
    ) -> Result<Self, Fault> {
        let (sweep, explanations) = (Sweep::of(&manifest.experiment)?, Vec::new());
        Ok(Self { sweep, manifest, tables, attachments, input_folder, explanations })
    }

    /// The same, with remarks that end in these paragraphs.
    pub fn explained(self, explanations: Vec<String>) -> Self {
        Self { explanations, ..self }
    }

    /// A row for each algorithm and source.
    pub fn summary(&self) -> &[Summary] {
        &self.tables.summary
    }

    /// A curve for each of those.
    pub fn curves(&self) -> &[Curve] {
        &self.tables.curves
    }

    /// All tables. Results that were loaded from a folder have only the two above.
    pub fn tables(&self) -> &Tables {
        &self.tables
    }

    /// A table as the file of that name has it. It is empty if the result has none.
    pub fn table(&self, file: &str) -> Table<'_> {
        self.tables.view(file, &self.sweep).unwrap_or_default()
    }

    /// What made the results.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The experiment's sweep.
    pub fn sweep(&self) -> &Sweep {
        &self.sweep
    }

    /// The experiment's title, or nothing.
    pub fn title(&self) -> &str {
        self.manifest.experiment["title"].as_str().unwrap_or_default()
    }

    pub(crate) fn level(&self) -> Level {
        self.manifest.level()
    }
}
