//! Nothing is computed twice, and nothing stale is taken.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use difflab_algorithms::Registry;
use difflab_algorithms::adapt::Lms;
use difflab_experiment::{Cache, Dispatch, Document, Error, Mode, Program, Results, RunOptions, Study};

use crate::support::bits;

/// Large enough to be worth keeping.
const TWO: &str = "
runs: 400
iterations: 1000
network: {ring: {nodes: 8}}
signals: {taps: 4, noise: {variance: {file: noise.csv}}}
rules:
  mine: {adapt: w = w + 0.05 * e * u}
  unused: {adapt: w = w}
algorithms:
  a: {adapt: {lms: {mu: 0.1}}}
  b: {adapt: mine, combine: {adaptive: {nu: 0.1}}}
";

struct Home {
    folder: tempfile::TempDir,
    cache: Cache,
}

impl Home {
    fn new(limit: u64) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("noise.csv"), "0.01\n".repeat(8)).unwrap();
        Self { cache: Cache::new(folder.path().join("cache"), limit), folder }
    }

    fn study(&self, settings: &[&str], program: Program) -> Study {
        let mut document = Document::from_yaml("test.yaml", TWO, self.folder.path()).unwrap();
        settings.iter().for_each(|setting| document.set(setting).unwrap());
        Study::new(document, program, Mode::Simulate).unwrap()
    }

    fn files(&self) -> Vec<PathBuf> {
        fs::read_dir(self.folder.path().join("cache"))
            .into_iter()
            .flatten()
            .map(|entry| entry.unwrap().path())
            .collect()
    }

    /// The results, which must be those of a fresh run, and how many files they added.
    fn run(&self, settings: &[&str], program: Program) -> (Results, usize) {
        let (study, before) = (self.study(settings, program), self.files().len());
        let cached = study.run(RunOptions { cache: Some(&self.cache), ..RunOptions::default() }).unwrap();
        let fresh = study.run(RunOptions::default()).unwrap();
        assert!(cached.to_bytes() == fresh.to_bytes(), "{settings:?}");
        (cached, self.files().len().saturating_sub(before))
    }

    fn added(&self, settings: &[&str]) -> usize {
        self.run(settings, Program::default()).1
    }

    /// Whether a study can be run without starting a batch.
    fn has_all(&self, settings: &[&str]) -> bool {
        let options = RunOptions { cache: Some(&self.cache), proceed: &|work| work > 0, ..RunOptions::default() };
        self.study(settings, Program::default()).run(options).is_ok()
    }
}

#[test]
fn only_what_is_new_is_computed() {
    let home = Home::new(1 << 30);
    assert!(!home.has_all(&[]) && home.added(&[]) == 2);
    for same in [
        "baseline=b",
        "algorithms.a.label=Other",
        "reach_db=-20",
        "output.every=7",
        "figure.panels=[{network: {links: weights, algorithm: b}}]",
        "algorithms.a=null",
        "algorithms.copy={adapt: {lms: {mu: 0.1}}}",
        "rules.unused.adapt=w = 2 * w",
    ] {
        assert!(home.has_all(&[same]) && home.added(&[same]) == 0, "{same}");
    }
    for (other, added) in [
        ("algorithms.c={adapt: {lms: {mu: 0.2}}}", 1),
        ("rules.mine.adapt=w = w + 0.06 * e * u", 1),
        ("sweep=[{algorithms.a.adapt.lms.mu: [0.1, 0.03]}]", 1),
        ("seed=2", 2),
        ("runs=408", 2),
        ("steady.from=500", 2),
        ("draws=2", 2),
        ("record={quantities: [msd], nodes: [1]}", 2),
    ] {
        assert_eq!(home.added(&[other]), added, "{other}");
    }
    fs::write(home.folder.path().join("noise.csv"), "0.02\n".repeat(8)).unwrap();
    assert_eq!((home.added(&[]), home.added(&["runs=8"])), (2, 0));
}

#[test]
fn an_interrupted_sweep_and_a_search_go_on_from_what_they_finished() {
    let (home, sweep) = (Home::new(1 << 30), ["sweep=[{seed: [1, 2, 3]}]"]);
    let (proceed, pool) =
        (&|_| home.files().len() < 4, rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap());
    let study = home.study(&sweep, Program::default());
    let stopped = pool.install(|| study.run(RunOptions { cache: Some(&home.cache), proceed, ..RunOptions::default() }));
    assert_eq!((stopped.err(), home.added(&sweep)), (Some(Error::Cancelled), 2));

    let tuned = [
        "algorithms.a={adapt: {lms: {mu: {tune: [0.01, 0.2]}}}, strategy: exact_diffusion, goal: {steady_nmsd_db: -33}}",
    ];
    assert!(home.added(&tuned) > 3 && home.has_all(&tuned));
    let (study, told) = (Arc::new(home.study(&tuned, Program::default())), AtomicU64::new(0));
    let proceed = &|work| told.fetch_add(work, Relaxed) < u64::MAX;
    let local = study.run(RunOptions { cache: Some(&home.cache), proceed, ..RunOptions::default() }).unwrap();
    let mut dispatch = Dispatch::new(study.clone()).with_cache(Some(home.cache));
    assert!(dispatch.next_task().unwrap().is_none() && bits(&dispatch.finish().unwrap()) == bits(&local));
    assert_eq!(told.into_inner(), study.work());
}

#[test]
fn a_program_with_rules_of_its_own_shares_nothing_with_another() {
    let home = Home::new(1 << 30);
    let program = |binary: Option<&Path>| Program {
        binary: binary.map(Into::into),
        ..Registry::default().adapt::<Lms>("own").into()
    };
    let binary = home.folder.path().join("program");
    for (content, added) in [("one", 2), ("one", 0), ("two", 2)] {
        fs::write(&binary, content).unwrap();
        assert_eq!(home.run(&[], program(Some(&binary))).1, added);
    }
    assert_eq!(home.run(&[], program(None)).1, 0);
}

#[test]
fn it_survives_damage_and_keeps_to_its_limit() {
    let home = Home::new(400_000);
    home.added(&[]);
    let [first, second] = <[_; 2]>::try_from(home.files()).unwrap();
    let whole = fs::read(&first).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for damaged in [Vec::new(), whole[..whole.len() / 2].to_vec(), flipped, fs::read(&second).unwrap()] {
        fs::write(&first, damaged).unwrap();
        assert!(!home.has_all(&[]) && home.added(&[]) == 0 && home.has_all(&[]));
    }
    let stranger = home.folder.path().join("cache/notes.txt");
    fs::write(&stranger, "mine").unwrap();
    std::thread::scope(|scope| {
        [2, 2, 3, 4]
            .map(|seed| {
                scope.spawn({
                    let home = &home;
                    move || home.added(&[&format!("seed={seed}")])
                })
            })
            .len()
    });
    home.added(&["seed=5"]);
    assert!(home.files().iter().map(|file| file.metadata().unwrap().len()).sum::<u64>() <= 400_000);
    assert!(home.has_all(&["seed=5"]) && !home.has_all(&[]) && stranger.exists());

    let blocked = Home { cache: Cache::new(stranger, 1 << 30), ..home };
    assert_eq!(blocked.added(&[]), 0);
}
