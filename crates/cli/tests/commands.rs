//! The `difflab` program, run as a user runs it.

use std::fs;
use std::path::Path;
use std::process::{Command, Output, Stdio};

const DIFFLAB: &str = env!("CARGO_BIN_EXE_difflab");

fn difflab(folder: &Path, arguments: &str) -> Output {
    Command::new(DIFFLAB).env("DIFFLAB_CACHE", "off").args(arguments.split(' ')).current_dir(folder).output().unwrap()
}

fn succeeds(folder: &Path, arguments: &str) -> String {
    let output = difflab(folder, arguments);
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn fails(folder: &Path, arguments: &str, code: i32) -> String {
    let output = difflab(folder, arguments);
    assert_eq!(output.status.code(), Some(code), "{arguments}");
    String::from_utf8(output.stderr).unwrap()
}

/// The visible files of a result.
fn files(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> =
        entries.filter_map(|e| Some((e.file_name().into_string().ok()?, fs::read(e.path()).ok()?))).collect();
    files.sort();
    files
}

/// An empty folder in which `difflab init fig2` has been run.
fn with_fig2() -> tempfile::TempDir {
    let home = tempfile::tempdir().unwrap();
    succeeds(home.path(), "init fig2");
    home
}

#[test]
fn the_starter_runs_and_init_overwrites_nothing() {
    let home = tempfile::tempdir().unwrap();
    succeeds(home.path(), "init");
    assert!(succeeds(home.path(), "run experiment.yaml").contains("Diffusion LMS"));
    assert!(succeeds(home.path(), "predict experiment.yaml").contains("results/experiment-predicted"));
    assert!(fs::read(home.path().join("results/experiment/figure.pdf")).unwrap().starts_with(b"%PDF"));
    fs::write(home.path().join("experiment.yaml"), "mine").unwrap();
    assert!(fails(home.path(), "init", 1).contains("already exists"));
    assert_eq!(fs::read(home.path().join("experiment.yaml")).unwrap(), b"mine");
}

#[test]
fn threads_and_instruction_sets_change_no_byte() {
    let home = with_fig2();
    succeeds(home.path(), "run fig2.yaml --set runs=23 --threads 1 --out reference");
    let curves = |name: &str| fs::read(home.path().join(name).join("curves.csv")).unwrap();
    for (index, (set, _)) in difflab_algorithms::InstructionSet::available().into_iter().enumerate() {
        succeeds(
            home.path(),
            &format!("run fig2.yaml --set runs=23 --threads {} --simd {set} --out other", 2 + 5 * index),
        );
        assert!(curves("other") == curves("reference"), "{set}");
    }
}

#[test]
fn bad_input_leaves_earlier_results_untouched() {
    let home = with_fig2();
    succeeds(home.path(), "run fig2.yaml --set runs=1");
    let before = files(&home.path().join("results/fig2"));
    let message = fails(home.path(), "run fig2.yaml --set algorithms.dtras.sampling.dtras.gamma=1", 2);
    assert_eq!(message, "error: fig2.yaml: algorithms.dtras.sampling.dtras.gamma: found 1, but it must be above 1\n");
    assert!(files(&home.path().join("results/fig2")) == before);
}

#[test]
fn a_manifest_says_when_an_input_has_changed() {
    let home = with_fig2();
    fs::write(home.path().join("links.csv"), "1,2\n2,3\n").unwrap();
    succeeds(home.path(), "run fig2.yaml --set runs=2 --set network.edges=links.csv");
    let before = files(&home.path().join("results/fig2"));
    succeeds(&home.path().join("results/fig2"), "run manifest.json");
    assert!(files(&home.path().join("results/fig2")) == before);

    fs::write(home.path().join("links.csv"), "1,2\n2,3\n3,1\n").unwrap();
    assert!(fails(home.path(), "run results/fig2/manifest.json", 2).contains("links.csv has changed"));
    let elsewhere = difflab(home.path(), "run results/fig2/manifest.json --out again");
    assert!(elsewhere.status.success() && String::from_utf8_lossy(&elsewhere.stderr).contains("links.csv has changed"));
    assert!(files(&home.path().join("results/fig2")) == before);
}

#[test]
fn a_killed_sweep_leaves_the_old_result_and_resumes_to_the_same_bytes() {
    let home = with_fig2();
    let sweep = format!(
        "run fig2.yaml --threads 1 --set output.every=50 --set sweep=[{{seed:\t{}}}]",
        format!("{:?}", Vec::from_iter(1..=12)).replace(' ', "")
    );
    succeeds(home.path(), &format!("{sweep} --out whole"));
    succeeds(home.path(), "run fig2.yaml --set runs=1 --out killed");
    let (out, old) = (home.path().join("killed"), files(&home.path().join("killed")));

    // The first is the cache folder on Linux, and the second leads to that on macOS.
    let cached = |more: &[&str]| {
        let mut command = Command::new(DIFFLAB);
        command
            .env_remove("DIFFLAB_CACHE")
            .env("XDG_CACHE_HOME", home.path().join("Library/Caches"))
            .env("HOME", home.path());
        command.args(sweep.split(' ')).args(more).current_dir(&home).stdout(Stdio::null()).spawn().unwrap()
    };
    let (mut child, cache) = (cached(&["--out", "killed"]), home.path().join("Library/Caches/difflab"));
    while files(&cache).len() < 6 {
        assert!(child.try_wait().unwrap().is_none(), "it ended before it could be killed");
        std::thread::yield_now();
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(files(&out) == old);
    let kept = files(&cache);
    succeeds(home.path(), "plot killed");
    assert!(
        cached(&["--out", "other", "--no-cache", "--set", "runs=101"]).wait().unwrap().success()
            && files(&cache) == kept
    );
    assert!(cached(&["--out", "killed"]).wait().unwrap().success());
    assert!(files(&out) == files(&home.path().join("whole")) && !out.join(".difflab").exists());
}

/// Runs a shell script in which `difflab` is the program under test.
#[cfg(unix)]
fn shell(folder: &Path, script: &str) -> Output {
    let path = format!("{}:{}", Path::new(DIFFLAB).parent().unwrap().display(), std::env::var("PATH").unwrap());
    Command::new("sh")
        .args(["-ec", script])
        .env("PATH", path)
        .env("DIFFLAB_CACHE", "off")
        .current_dir(folder)
        .output()
        .unwrap()
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_leaves_the_old_result() {
    let home = with_fig2();
    succeeds(home.path(), "run fig2.yaml --set runs=1");
    let out = home.path().join("results/fig2");
    let before = files(&out);
    // A limit on the size of files stands in for a full disk.
    let output = shell(home.path(), "trap '' XFSZ; ulimit -f 500; difflab run fig2.yaml --set runs=2");
    assert!(
        output.status.code() == Some(1)
            && String::from_utf8_lossy(&output.stderr).contains("cannot write results/fig2/curves.csv")
    );
    assert!(files(&out) == before && !out.join(".difflab").exists());
}

#[test]
#[cfg(unix)]
fn the_tutorial_works() {
    let (home, tutorial) = (tempfile::tempdir().unwrap(), include_str!("../../../docs/tutorial.md"));
    let mut screen = String::new();
    // A block whose first line is a comment with a file's name is that file. Shell blocks are run, but for the install.
    for (language, body) in tutorial.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
        if language == "sh" && !body.contains("cargo install") {
            let output = shell(home.path(), body);
            assert!(output.status.success(), "{body}{}", String::from_utf8_lossy(&output.stderr));
            screen += &String::from_utf8_lossy(&output.stdout);
        } else if let Some(name) = body.lines().next().and_then(|line| line.strip_prefix("# ")) {
            fs::write(home.path().join(name), body).unwrap();
        } else if language == "text" {
            assert!(
                body.lines().all(|line| screen.contains(line.trim_end())),
                "the tutorial shows\n{body}\nbut got\n{screen}"
            );
        }
    }
    assert!(home.path().join("results/study/figure.pdf").exists() && screen.contains("Verdict"));
}

#[test]
fn inspect_and_run_say_what_they_read() {
    let home = tempfile::tempdir().unwrap();
    let rows: String = (0..9).map(|n| format!("{n}.5,{}\n", if n % 4 == 1 { -200 } else { n })).collect();
    fs::write(home.path().join("air.csv"), format!("roof,hall\n{rows}")).unwrap();
    assert!(succeeds(home.path(), "inspect air.csv").contains("`missing: -200`"));
    let reading = "9 instants of 2 nodes (roof, hall), 2 missing values";
    assert!(succeeds(home.path(), "inspect air.csv --missing -200").contains(&reading.replace("nodes", "columns")));
    assert!(fails(home.path(), "inspect none.csv", 2).contains("cannot read it"));

    let signals = "signals: {taps: 1, recorded: {series: {file: air.csv, missing: -200}}}";
    let experiment =
        format!("network: {{edges: [[roof, hall]]}}\n{signals}\nalgorithms: {{a: {{adapt: {{nlms: {{mu: 1}}}}}}}}");
    fs::write(home.path().join("air.yaml"), experiment).unwrap();
    let said = String::from_utf8(difflab(home.path(), "run air.yaml").stderr).unwrap();
    assert_eq!(said, format!("read air.csv: {reading}\n"));
}
