//! `difflab init`.

use std::fs::File;
use std::io::{self, ErrorKind, Write};

use difflab_algorithms::Registry;
use difflab_experiment::examples::{SHIPPED, STARTER};

use crate::error::Error;

const SCHEMA_FILE: &str = "difflab.schema.json";

pub fn schema(registry: &Registry) -> String {
    format!("{:#}\n", difflab_experiment::schema(registry))
}

/// Writes an experiment file, and the schema if it is not there yet. Nothing is overwritten.
pub fn write(example: Option<&str>, registry: &Registry) -> Result<String, Error> {
    let (name, text) =
        SHIPPED.iter().copied().find(|shipped| Some(shipped.0) == example).unwrap_or(("experiment", STARTER));
    let file = format!("{name}.yaml");
    let failed = |file: &str, error: io::Error| match error.kind() {
        ErrorKind::AlreadyExists => Error::Exists(file.into()),
        _ => Error::CannotWrite(file.into(), error),
    };
    create(&file, &format!("# yaml-language-server: $schema={SCHEMA_FILE}\n{text}"))
        .map_err(|error| failed(&file, error))?;
    match create(SCHEMA_FILE, &schema(registry)) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(failed(SCHEMA_FILE, error)),
        _ => Ok(format!("Wrote {file}. Next: difflab run {file}\n")),
    }
}

fn create(path: &str, text: &str) -> io::Result<()> {
    File::create_new(path)?.write_all(text.as_bytes()).inspect_err(|_| drop(std::fs::remove_file(path)))
}
