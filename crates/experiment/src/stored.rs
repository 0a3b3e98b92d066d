//! What is done with stored results and needs to understand their experiment.

use std::path::Path;

use crate::document::resolved;
use crate::{Comparison, Document, Error, Results};

/// Sets two results side by side. A default counts as the same setting whether it was written out or not.
pub fn compare<'a>(old: &'a Results, new: &'a Results) -> Comparison<'a> {
    Comparison::new([old, new], [old, new].map(|results| resolved(&results.manifest().experiment)))
}

/// Draws the result in `path` again without simulating. `edit` may change the experiment's `figure`, `title`,
/// `output.formats` and labels, and nothing that would need a new run.
pub fn redraw(path: &Path, edit: impl FnOnce(&mut Document) -> Result<(), Error>) -> Result<Results, Error> {
    Results::redraw(path, |experiment| {
        let mut document = Document::from_tree(&path.display().to_string(), experiment.clone(), path)?;
        edit(&mut document)?;
        Ok(document.tree)
    })
}
