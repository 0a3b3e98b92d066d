//! What released versions stored still opens, redraws and runs again.

use std::fs;
use std::path::{Path, PathBuf};

use difflab_experiment::{Document, Program, Results, RunOptions, Study, compare, redraw};
use difflab_results::rows::Curve;

use crate::support::{contents, drawn};

/// A scratch copy of each released version's files, and the result folders in it.
fn released_results() -> (tempfile::TempDir, Vec<PathBuf>) {
    let scratch = tempfile::tempdir().unwrap();
    let mut folders = Vec::new();
    for (name, bytes) in contents(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../released")) {
        let path = scratch.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, bytes)).unwrap();
        folders.extend(path.ends_with("manifest.json").then(|| path.with_file_name("")));
    }
    assert!(folders.len() >= 4);
    (scratch, folders)
}

#[test]
fn a_released_result_opens_and_redraws_without_losing_a_value() {
    let (_scratch, folders) = released_results();
    for folder in folders {
        let (before, files) = (Results::load(&folder).unwrap(), contents(&folder));
        redraw(&folder, |document| document.set("title=Redrawn")).unwrap();
        let after = Results::load(&folder).unwrap();
        assert!(after.report().replace("Redrawn\n", "") == before.report().replace("Four sensors\n", ""));
        assert!(fs::read_to_string(folder.join("figure.svg")).unwrap().contains("Redrawn"));

        let lines = fs::read_to_string(folder.join("summary.csv")).unwrap().lines().count();
        assert_eq!([before.summary().len(), after.summary().len()], [lines - 1; 2]);
        assert_eq!(before.summary(), after.summary());
        assert!(before.summary().iter().any(|row| !row.window_nmse_db.is_nan()));
        for (name, bytes) in files.iter().filter(|(name, _)| name.ends_with(".csv") && name != "summary.csv") {
            assert!(fs::read(folder.join(name)).unwrap() == *bytes, "{name}");
        }
    }
}

#[test]
fn a_released_result_runs_again_to_the_same_draws_and_curves() {
    let (_scratch, folders) = released_results();
    for folder in folders {
        let document = Document::open(&folder.join("manifest.json")).unwrap();
        let mode = document.original_mode().unwrap();
        let study = Study::new(document, Program::default(), mode).unwrap();
        assert!(matches!(&study.changes()[..], [only] if only.contains("was made by difflab")));

        let (old, new) = (Results::load(&folder).unwrap(), study.run(RunOptions::default()).unwrap());
        assert!(drawn(&old) == drawn(&new) && old.curves().len() == new.curves().len());
        for (old, new) in old.curves().iter().zip(new.curves()) {
            assert!(old.n.len() == new.n.len() && !old.nmse_db.is_empty());
            for column in [Curve::nmsd_db, Curve::nmse_db, Curve::sampled, Curve::multiplications, Curve::transmissions]
            {
                let (name, old, new) = (column.name, column.numbers(old), column.numbers(new));
                let close = |(a, b): (&f64, &f64)| (a - b).abs() < 1e-6 || (a.is_nan() && b.is_nan());
                assert!(old.len() == new.len(), "{folder:?}: {name}");
                assert!(old.iter().zip(new).all(close), "{folder:?}: {name}");
            }
        }
        assert!(!compare(&old, &new).moved(), "{}", compare(&old, &new).report());
    }
}
