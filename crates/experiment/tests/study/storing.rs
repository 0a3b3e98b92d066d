//! Result folders: nothing is lost, nothing is stale, and everything reads back.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use difflab_experiment::{Document, Error, Folder, Results, RunOptions, redraw};

use crate::support::{SMALL, bits, contents, run, run_with, save, study};

fn names(path: &Path) -> Vec<String> {
    contents(path).into_iter().map(|file| file.0).collect()
}

#[test]
fn a_new_result_replaces_all_of_the_old_one_and_nothing_else() {
    for foreign in [None, Some("notes.txt"), Some("mine/notes.txt")] {
        let scratch = tempfile::tempdir().unwrap();
        let out = scratch.path().join("out");
        save(&run(SMALL, &["record={quantities: [msd]}", "output=null"]), &out).unwrap();
        assert!(
            ["nodes.csv", "figure.pdf", "figure.png", "curves.mat", "summary.tex"]
                .iter()
                .all(|name| out.join(name).exists())
        );
        for path in foreign.iter().map(|name| out.join(name)) {
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, "mine")).unwrap();
        }

        save(&run(SMALL, &["seed=2"]), &out).unwrap();
        let mut expected =
            vec!["curves.csv", "estimates.csv", "figure.svg", "manifest.json", "node_summary.csv", "summary.csv"];
        expected.extend(foreign);
        expected.sort_unstable();
        assert_eq!(names(&out), expected);
        assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 1);
        assert!(bits(&Results::load(&out).unwrap()) == bits(&run(SMALL, &["seed=2"])));
    }
}

#[test]
fn a_file_that_difflab_did_not_write_or_that_was_edited_is_left_alone() {
    for (earlier_run, name) in [(false, "summary.csv"), (false, "manifest.json"), (true, "figure.svg")] {
        let out = tempfile::tempdir().unwrap();
        if earlier_run {
            save(&run(SMALL, &[]), out.path()).unwrap();
        }
        fs::write(out.path().join(name), "mine").unwrap();
        let before = contents(out.path());
        let error = save(&run(SMALL, &["seed=2"]), out.path()).unwrap_err();
        assert!(error.to_string().contains(name) && contents(out.path()) == before, "{error}");
        assert_eq!(error == Error::Results(difflab_results::Error::Edited(out.path().join(name))), earlier_run);
    }
}

#[test]
fn a_result_that_is_an_input_is_not_replaced() {
    let out = tempfile::tempdir().unwrap();
    save(&run(SMALL, &[]), out.path()).unwrap();
    let system = format!(
        "signals={{system: {{file: '{}', variable: w1}}, noise: {{variance: 1}}}}",
        out.path().join("estimates.csv").display()
    );
    assert!(save(&run(SMALL, &[&system]), out.path()).unwrap_err().to_string().contains("estimates.csv is an input"));
}

#[test]
fn a_manifest_cannot_point_outside_its_folder() {
    let out = tempfile::tempdir().unwrap();
    save(&run(SMALL, &[]), out.path()).unwrap();
    let manifest = out.path().join("manifest.json");
    fs::write(&manifest, fs::read_to_string(&manifest).unwrap().replace("\"curves.csv\"", "\"../curves.csv\""))
        .unwrap();
    assert!(save(&run(SMALL, &[]), out.path()).unwrap_err().to_string().contains("not a file in its own folder"));
}

#[test]
fn a_move_that_the_first_release_left_half_done_is_completed() {
    let scratch = tempfile::tempdir().unwrap();
    let [out, new] = ["out", "new"].map(|name| scratch.path().join(name));
    save(&run(SMALL, &["record={quantities: [msd]}"]), &out).unwrap();
    save(&run(SMALL, &["seed=2"]), &new).unwrap();
    let expected = contents(&new);
    // The state after the old manifest was set aside and one old file removed.
    fs::create_dir(out.join(".difflab")).unwrap();
    fs::rename(&new, out.join(".difflab/ready")).unwrap();
    fs::rename(out.join("manifest.json"), out.join(".difflab/old.json")).unwrap();
    fs::remove_file(out.join("curves.csv")).unwrap();
    Results::load(&out).unwrap();
    assert!(contents(&out) == expected);
}

/// A result in `out`, and another that is committed but has not begun to move in. Returns the renames that are to come.
fn commit_without_moving(out: &Path) -> Vec<[PathBuf; 2]> {
    let (work, new) = (out.join(".difflab"), out.with_file_name("new"));
    save(&run(SMALL, &["record={quantities: [msd]}"]), out).unwrap();
    save(&run(SMALL, &["output.formats=[tex]"]), &new).unwrap();
    let data = |folder: &Path| names(folder).into_iter().filter(|name| name != "manifest.json");
    let mut renames = vec![[out.join("manifest.json"), work.join("old.json")]];
    renames.extend(data(out).map(|name| [out.join(&name), work.join("old").join(name)]));
    renames.extend(
        data(&new).chain(["manifest.json".into()]).map(|name| [work.join("ready").join(&name), out.join(name)]),
    );
    fs::create_dir_all(work.join("old")).and_then(|()| fs::rename(new, work.join("ready"))).unwrap();
    renames
}

#[test]
fn a_move_is_completed_from_any_point_even_if_a_power_cut_undid_one_file() {
    for undone in ["nothing", "curves.csv", "nodes.csv", "summary.tex", "manifest.json"] {
        for done in 0.. {
            let scratch = tempfile::tempdir().unwrap();
            let out = scratch.path().join("out");
            let renames = commit_without_moving(&out);
            let Some(renames) = renames.get(..done) else { break };
            let expected = contents(&out.join(".difflab/ready"));
            for [from, to] in renames.iter().filter(|[from, _]| !from.ends_with(undone)) {
                fs::rename(from, to).unwrap();
            }
            Folder::open(&out, &[]).unwrap();
            assert!(contents(&out) == expected, "{done} renames, without {undone}: {:?}", names(&out));
        }
    }
}

#[test]
fn completing_a_move_spares_a_file_that_was_edited_since() {
    let scratch = tempfile::tempdir().unwrap();
    let out = scratch.path().join("out");
    commit_without_moving(&out);
    fs::write(out.join("figure.svg"), "mine").unwrap();
    assert!(Results::load(&out).unwrap_err().to_string().contains("figure.svg has changed"));
    fs::rename(out.join("figure.svg"), out.join("mine.svg")).unwrap();
    Results::load(&out).unwrap();
    assert!(out.join("summary.tex").exists() && fs::read(out.join("mine.svg")).unwrap() == b"mine");
}

#[test]
#[cfg(unix)]
fn the_folder_itself_stays_and_reading_does_not_write_to_it() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};

    let out = tempfile::tempdir().unwrap();
    let set_mode = |mode| fs::set_permissions(out.path(), fs::Permissions::from_mode(mode)).unwrap();
    let metadata = || out.path().metadata().unwrap();
    set_mode(0o2750);
    let before = metadata();
    for seed in ["seed=1", "seed=2"] {
        save(&run(SMALL, &[seed]), out.path()).unwrap();
        assert_eq!((metadata().ino(), metadata().mode()), (before.ino(), before.mode()));
    }
    set_mode(0o550);
    // Permissions do not stop the superuser, but any write would show in the time.
    fs::File::open(out.path()).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    Results::load(out.path()).unwrap();
    Document::open(&out.path().join("manifest.json")).unwrap();
    assert_eq!(metadata().mtime(), 0);
    set_mode(0o750);
}

#[test]
fn the_lock_has_one_holder_while_its_directories_come_and_go() {
    let scratch = tempfile::tempdir().unwrap();
    let (out, holders) = (scratch.path().join("a/b"), AtomicUsize::new(0));
    let contend = || {
        for _ in 0..3000 {
            match Folder::open(&out, &[]) {
                Ok(_held) => {
                    assert_eq!(holders.fetch_add(1, SeqCst), 0);
                    std::thread::yield_now();
                    holders.fetch_sub(1, SeqCst);
                }
                Err(error) => assert!(error.to_string().contains("another difflab"), "{error}"),
            }
        }
    };
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(contend))));
}

#[test]
fn a_reader_gets_one_whole_result_while_a_writer_holds_the_folder() {
    let out = tempfile::tempdir().unwrap();
    let results = ["seed=1", "seed=2"].map(|seed| run(SMALL, &[seed, "iterations=20"]));
    let parts = |results: &Results| (bits(results), results.summary()[0].window_nmsd_db);
    let (expected, folder) = (results.each_ref().map(parts), Folder::open(out.path(), &[]).unwrap());
    results[0].save(&folder).unwrap();
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| results.iter().cycle().take(100).for_each(|next| next.save(&folder).unwrap()));
        while !writer.is_finished() {
            assert!(expected.contains(&parts(&Results::load(out.path()).unwrap())));
        }
    });
}

#[test]
fn a_plot_holds_the_folder_throughout_and_keeps_the_points_of_an_interrupted_sweep() {
    let out = tempfile::tempdir().unwrap();
    save(&run(SMALL, &[]), out.path()).unwrap();
    let point = out.path().join(".difflab/points/first");
    fs::create_dir_all(point.parent().unwrap()).and_then(|()| fs::write(&point, "")).unwrap();
    let edit = |_: &mut Document| {
        assert!(save(&run(SMALL, &["seed=2"]), out.path()).unwrap_err().to_string().contains("another difflab"));
        Ok(())
    };
    redraw(out.path(), edit).unwrap();
    assert!(point.exists());
}

#[test]
fn one_folder_takes_one_writer_and_an_unused_one_disappears() {
    let scratch = tempfile::tempdir().unwrap();
    let out = scratch.path().join("a/b");
    let first = Folder::open(&out, &[]).unwrap();
    assert!(Folder::open(&out, &[]).err().unwrap().to_string().contains("another difflab"));
    drop(first);
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 0);
}

#[test]
fn a_manifest_makes_the_same_bytes_again() {
    let edges: &[(&str, &[u8])] = &[("e.csv", b"1,2\n2,3\n")];
    for settings in [
        &[
            "network={edges: e.csv}",
            "output=null",
            "algorithms.b={adapt: rls}",
            "algorithms.c={adapt: {nlms: {mu: 1}}}",
        ][..],
        &["sweep=[{algorithms.a.strategy: [atc, centralized]}]"],
    ] {
        let (first, second) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        save(&run_with(SMALL, settings, edges).unwrap(), first.path()).unwrap();
        let again = study(Document::open(&first.path().join("manifest.json")).unwrap()).unwrap();
        save(&again.run(RunOptions::default()).unwrap(), second.path()).unwrap();
        assert!(again.changes().is_empty() && contents(first.path()) == contents(second.path()), "{settings:?}");
    }
}

#[test]
fn redrawing_gives_the_figure_that_a_run_would() {
    let wild = "algorithms.wild={adapt: {lms: {mu: 2}}, models: [mean_square]}";
    for sweep in ["sweep=null", "sweep=[{seed: [1, 2]}, {algorithms.a.combine: [none, uniform]}]"] {
        let looks = [
            "figure={width: page, panels: [network, {y: nmsd}, {y: steady_nmsd}]}",
            "algorithms.a.label=New",
            "output.formats=[tex, mat]",
        ];
        let (redrawn, direct) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        save(&run(SMALL, &[wild, sweep]), redrawn.path()).unwrap();
        redraw(redrawn.path(), |document| looks.iter().try_for_each(|look| document.set(look))).unwrap();
        save(&run(SMALL, &[&[wild, sweep], &looks[..]].concat()), direct.path()).unwrap();
        for (a, b) in
            contents(redrawn.path()).into_iter().zip(contents(direct.path())).filter(|(a, _)| a.0 != "manifest.json")
        {
            assert!(a == b, "{} differs", a.0);
        }
        let refused = redraw(redrawn.path(), |document| document.set("runs=9")).unwrap_err();
        assert!(refused.to_string().contains("runs: changing this needs a new run"));
    }
}

#[test]
fn labels_stay_text() {
    let (out, label) = (tempfile::tempdir().unwrap(), r#"=SUM(A1) <μ> & 5% a_b, "q""#);
    let settings = [&format!("algorithms.a.label={label}"), "output.formats=[tex]", "network={edges: [['@x', '-1']]}"];
    save(&run(SMALL, &settings), out.path()).unwrap();
    let read = |name: &str| fs::read_to_string(out.path().join(name)).unwrap();
    assert!(read("summary.csv").contains(r#","'=SUM(A1) <μ> & 5% a_b, ""q""""#));
    assert!(read("estimates.csv").contains("\na,'@x,") && read("estimates.csv").contains("\na,-1,"));
    assert!(read("summary.tex").contains(r"=SUM(A1) $<$$\mu$$>$ \& 5\% a\_b, \texttt{\char34}q\texttt{\char34} &"));
    assert!(read("figure.svg").contains("=SUM(A1) &lt;μ&gt; &amp; 5% a_b,"));
    assert_eq!(Results::load(out.path()).unwrap().summary()[0].label, label);
}
