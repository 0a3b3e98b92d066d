//! Seeded property tests: whatever a file holds, the answer is a result or an error, never a panic or a hang.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use difflab_experiment::examples::{SHIPPED, STARTER};
use difflab_experiment::{Error, RunOptions};

use crate::files::variants;
use crate::support::{SMALL, document, drawn, run, run_with, save, study};

const SCRAPS: [&str; 30] = [
    ",", ";", "\t", " ", "\n", "\r", "\"", "#", "0", "1", "-1", "1e308", "1e-320", "NaN", "inf", "0,5", "x", "é",
    "\u{feff}", "{", "}", "[", "]", ": ", "&a ", "*a", "<<: ", "- ", "null", ".",
];

fn mutate(text: &str, random: &mut ChaCha8Rng) -> String {
    let mut pieces: Vec<&str> = text.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
    for _ in 0..random.random_range(1..5) {
        let (at, scrap) = (random.random_range(0..=pieces.len()), SCRAPS[random.random_range(0..SCRAPS.len())]);
        match (random.random_range(0..8), at < pieces.len()) {
            (0, _) => pieces.truncate(at),
            (1 | 2, true) => drop(pieces.remove(at)),
            (3 | 4, true) => pieces[at] = scrap,
            _ => pieces.insert(at, scrap),
        }
    }
    pieces.concat()
}

#[test]
fn damaged_tables_give_a_result_or_an_error_that_names_the_file() {
    let (random, mut accepted) = (&mut ChaCha8Rng::seed_from_u64(1), 0);
    let graphml = r#"<graphml><graph><node id="a"/><node id="b"/><edge source="a" target="b"/></graph></graphml>"#;
    for (setting, clean) in [
        ("network={edges: f}", "source,target\n1,2\n2,3\n"),
        ("network={adjacency: f}", ",a,b\na,0,1\nb,1,0\n"),
        ("network={positions: {file: f, nearest: 2}}", "id,x,y\n1,0.5,1\n2,3,4\n3,1,1\n"),
        ("network={graphml: f}", graphml),
        ("signals.noise.variance={file: f}", "node,v\n1,0.1\n2,0.1\n3,0.2\n4,0.1\n5,1\n"),
        ("signals.system={file: f}", "1,2.5,3\n"),
        ("algorithms.a.combine={matrix: f}", "1,0,0,0,0\n0,1,0,0,0\n0,0,1,0,0\n0,0,0,1,0\n0,0,0,0,1\n"),
        ("signals={taps: 1, recorded: {series: f}}", "1,2,3,4,5\n0.5,1,,2,3\n1,2.5,3,4,5\n"),
    ] {
        let starts: Vec<String> = variants(clean).iter().map(|bytes| String::from_utf8_lossy(bytes).into()).collect();
        for start in starts.iter().cycle().take(1500) {
            let text = mutate(start, random);
            match run_with(SMALL, &[setting, "runs=1", "iterations=1"], &[("f", text.as_bytes())]) {
                Ok(_) => accepted += 1,
                Err(error) => {
                    assert!(matches!(&error, Error::Setting { document, .. } if document == "test.yaml"), "{error}")
                }
            }
        }
    }
    assert!((1000..11_000).contains(&accepted), "{accepted} were accepted, so the damage tests little");
}

#[test]
fn damaged_mat_files_give_a_result_or_an_error() {
    let (out, random) = (tempfile::tempdir().unwrap(), &mut ChaCha8Rng::seed_from_u64(4));
    save(&run(SMALL, &["iterations=3", "output.formats=[mat]"]), out.path()).unwrap();
    let whole = std::fs::read(out.path().join("curves.mat")).unwrap();
    let read = |bytes: &[u8]| {
        run_with(SMALL, &["signals.system={file: f.mat, variable: n}", "iterations=1"], &[("f.mat", bytes)])
    };
    assert_eq!(drawn(&read(&whole).unwrap())["system"], serde_json::json!([1.0, 2.0, 3.0]));
    let damaged = (0..3000).map(|_| {
        let mut bytes = whole[..random.random_range(120..400)].to_vec();
        for _ in 0..random.random_range(0..4) {
            let at = random.random_range(119..bytes.len());
            bytes[at] = [0, 1, 2, 5, 14, 15, 255, random.random()][random.random_range(0..8)];
        }
        read(&bytes)
    });
    assert!((500..2500).contains(&damaged.filter(Result::is_ok).count()));
}

#[test]
fn any_numbers_survive_any_way_of_saving_them() {
    let random = &mut ChaCha8Rng::seed_from_u64(2);
    for _ in 0..40 {
        let number =
            |random: &mut ChaCha8Rng| (random.random::<f64>() - 0.5) * libm::exp10(random.random_range(-8.0..8.0));
        let points: Vec<[f64; 2]> = (0..random.random_range(2..9)).map(|_| [number(random), number(random)]).collect();
        for bytes in variants(&points.iter().map(|[x, y]| format!("{x:?},{y:e}\n")).collect::<String>()) {
            let settings = ["network={positions: {file: f, nearest: 1}}", "runs=1", "iterations=1"];
            let results = run_with(SMALL, &settings, &[("f", &bytes)]).unwrap();
            assert_eq!(drawn(&results)["positions"], serde_json::json!(points));
        }
    }
}

#[test]
fn damaged_experiment_files_give_a_result_or_an_error() {
    let (random, mut accepted) = (&mut ChaCha8Rng::seed_from_u64(3), 0);
    for text in SHIPPED.iter().map(|example| example.1).chain([STARTER, SMALL]).cycle().take(3000) {
        let small = document(&mutate(text, random), &["sweep=null", "runs=2", "iterations=5"]);
        if let Ok(study) = small.and_then(study) {
            let results = study.run(RunOptions::default()).unwrap();
            assert!(results.svg().unwrap().starts_with('<') && !results.report().contains("NaN dB"));
            accepted += 1;
        }
    }
    assert!((200..2500).contains(&accepted), "{accepted} were accepted, so the damage tests little");
}
