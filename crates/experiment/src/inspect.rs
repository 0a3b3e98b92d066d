//! Looking at an input file before any experiment names it.

use serde_json::Value;

use difflab_readers::Files;

use crate::spec::FileSpec;
use crate::{Error, printable};

/// A few lines on what a file holds, and on how each key would read it. `file` is a path, or `{file, header, …}`.
pub fn inspect(file: &Value) -> Result<Vec<String>, Error> {
    let file = FileSpec::read(file).map_err(|fault| Error::setting("inspect", fault))?;
    let lines = Files::default().inspect(file.request());
    let lines = lines.map_err(|error| Error::document(error.path.display(), &error.cause))?;
    Ok(lines.iter().map(|line| printable(line)).collect())
}
