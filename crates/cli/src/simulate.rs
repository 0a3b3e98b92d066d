//! `difflab run` and `difflab predict`.

use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};

use difflab_experiment::{Cache, Document, Folder, Mode, Program, RunOptions, Study};

use crate::arguments::StudyArguments;
use crate::error::Error;

/// A bar for [`Study::work`] on standard error, which shows only on a terminal.
pub fn progress_bar(work: u64) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{wide_bar} {percent:>3}%  {elapsed}, {eta} left").expect("it is well formed");
    ProgressBar::new(work).with_style(style)
}

/// Without a `mode`, a manifest is computed as it was before, and anything else is simulated.
pub fn run(arguments: &StudyArguments, program: Program, mode: Option<Mode>) -> Result<String, Error> {
    let mut document = Document::open(&arguments.file)?;
    arguments.set.iter().try_for_each(|assignment| document.set(assignment))?;
    let original = document.original_mode();
    let mode = mode.or(original).unwrap_or(Mode::Simulate);
    let study = Study::new(document, program, mode)?;
    study.readings().iter().for_each(|reading| eprintln!("read {reading}"));
    study.notes().iter().for_each(|note| eprintln!("note: {note}"));

    let home = original.map(|_| Path::new(".").join(&arguments.file).with_file_name(""));
    let out = arguments.out.clone().or(home.clone()).unwrap_or_else(|| default_folder(&arguments.file, mode));
    let mut differences = study.changes();
    differences.iter().for_each(|change| eprintln!("warning: {change}"));
    differences.extend(
        (!arguments.set.is_empty() || original.map(|was| was == Mode::Predict) != Some(mode == Mode::Predict))
            .then(|| "the settings differ".into()),
    );
    if let (Some(difference), Some(_)) = (differences.first(), home.filter(|_| arguments.out.is_none())) {
        return Err(Error::WouldReplace { file: arguments.file.clone(), difference: difference.clone() });
    }

    let pool = rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.map_or(0, usize::from)).build()?;
    let (folder, bar) = (Folder::open(&out, study.files())?, progress_bar(study.work()));
    let proceed = &|work| {
        bar.inc(work);
        true
    };
    let cache = Cache::of_user().filter(|_| !arguments.no_cache);
    let options = RunOptions {
        instructions: arguments.simd.unwrap_or_default(),
        proceed,
        folder: Some(&folder),
        cache: cache.as_ref(),
    };
    let saved = pool.install(|| study.run(options).and_then(|results| Ok(results.save(&folder).map(|()| results)?)));
    bar.finish_and_clear();
    Ok(format!("{}\nWrote {}: {}\n", saved?.report(), out.display(), study.files().join(", ")))
}

fn default_folder(file: &Path, mode: Mode) -> PathBuf {
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    Path::new("results").join(if mode == Mode::Predict { format!("{name}-predicted") } else { name.into() })
}
