//! Hashes the sources that a worker's answer depends on, so that a driver can tell another build from its own.
//!
//! The hash is the same on every machine, and for a checkout and the source package made from it. This crate depends on
//! all the crates that are hashed, so watching them compiles nothing more.

use std::collections::BTreeSet;
use std::error::Error;
use std::fs;
use std::path::Path;

use sha2::{Digest, Sha256};
use toml::{Table, Value};
use walkdir::WalkDir;

const SOURCES: [&str; 8] = [
    "src",
    "../algorithms/src",
    "../algorithms/rules",
    "../formula/src",
    "../results/src",
    "../settings/src",
    "../theory/src",
    "../topology/src",
];
const LOCK: &str = "../../Cargo.lock";

fn main() -> Result<(), Box<dyn Error>> {
    let mut hash = Sha256::new();
    // `cargo vendor` takes the crates out of their workspace, and then only this one's sources are found.
    for directory in SOURCES.into_iter().filter(|directory| Path::new(directory).exists()) {
        println!("cargo::rerun-if-changed={directory}");
        for entry in WalkDir::new(directory).sort_by_file_name() {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy();
            // Editors and file managers leave hidden files and backups.
            if (name.ends_with(".rs") || name.ends_with(".yaml")) && !name.starts_with('.') {
                let text = fs::read_to_string(entry.path())?.replace("\r\n", "\n");
                hash.update(format!("{name}\0{text}\0"));
            }
        }
    }
    if Path::new(LOCK).exists() {
        println!("cargo::rerun-if-changed={LOCK}");
        for library in libraries(&fs::read_to_string(LOCK)?.parse()?) {
            hash.update(library + "\0");
        }
    }
    println!("cargo::rustc-env=DIFFLAB_SOURCES={}", hex::encode(&hash.finalize()[..8]));
    Ok(())
}

/// The name and version of all that this crate depends on. The rest of the lock file differs in a source package.
fn libraries(lock: &Table) -> BTreeSet<String> {
    let packages = lock["package"].as_array().expect("a lock file lists packages");
    let (mut found, mut wanted) = (BTreeSet::new(), vec![env!("CARGO_PKG_NAME")]);
    while let Some(dependency) = wanted.pop() {
        for package in packages {
            let [name, version] = ["name", "version"].map(|key| package[key].as_str().expect("it is text"));
            // A dependency is a name, and a version too where there are several.
            let is_meant = dependency.split(' ').zip([name, version]).all(|(asked, found)| asked == found);
            if is_meant && found.insert(format!("{name} {version}")) {
                let dependencies = package.get("dependencies").and_then(Value::as_array).into_iter().flatten();
                wanted.extend(dependencies.filter_map(Value::as_str));
            }
        }
    }
    found
}
