//! `difflab inspect`.

use serde_json::json;

use crate::arguments::FileArguments;
use crate::error::Error;

/// What a file holds, when it is read with the keys that an experiment would give.
pub fn describe(arguments: FileArguments) -> Result<String, Error> {
    let FileArguments {
        file,
        variable,
        sheet,
        header,
        node_column,
        time_column,
        transpose,
        missing,
        symmetrize,
        directed,
    } = arguments;
    let header = header.map(|text| text.parse().unwrap_or(json!(text)));
    let missing =
        (!missing.is_empty()).then(|| missing.into_iter().filter(|marker| marker != "[]").collect::<Vec<_>>());
    let keys = json!({
        "file": file, "variable": variable, "sheet": sheet, "header": header,
        "node_column": node_column, "time_column": time_column,
        "transpose": transpose, "missing": missing, "symmetrize": symmetrize, "directed": directed,
    });
    Ok(difflab_experiment::inspect(&keys)?.into_iter().map(|line| line + "\n").collect())
}
