//! `summary.tex`, through pdfLaTeX itself.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use difflab_experiment::{Document, Folder, Mode, Program, RunOptions, Study};
use serde_json::json;

const EXPERIMENT: &str = "
runs: 1
iterations: 2
network: {line: {nodes: 1}}
signals: {taps: 1, noise: {variance: 0.01}}
output: {formats: [tex]}
";

/// The `summary.tex` of one algorithm for each label.
fn table(labels: &[String]) -> String {
    let mut document = Document::from_yaml("labels", EXPERIMENT, "".as_ref()).unwrap();
    let algorithm = |(index, label)| (format!("a{index}"), json!({"label": label, "adapt": {"lms": {"mu": 0.1}}}));
    document.set_value("algorithms", labels.iter().enumerate().map(algorithm).collect()).unwrap();
    let results = Study::new(document, Program::default(), Mode::Simulate).unwrap().run(RunOptions::default()).unwrap();
    let out = tempfile::tempdir().unwrap();
    results.save(&Folder::open(out.path(), &[]).unwrap()).unwrap();
    fs::read_to_string(out.path().join("summary.tex")).unwrap()
}

#[test]
fn labels_are_typeset_or_visibly_replaced() {
    for (label, source) in [
        ("ℓ₁", r"$\ell$${}_{\mathrm{1}}$"),
        ("μ̂ ∈ ℝ", r"$\hat{\mu}$ $\in$ $\mathbb{R}$"),
        ("e\u{301}í", r"\'{e}\'{\i}"),
        ("a--b ''c !`", r"a-{}-b '{}'c !{\`{}}"),
        ("中", r"{\fboxsep=1pt\fbox{\tiny U+4E2D}}"),
    ] {
        let table = table(&[label.into()]);
        assert!(table.contains(&format!("\n  {source} &")), "{table}");
    }
}

/// Every character of the blocks that hold anything that is typeset, a sample of all others, and each accent on each
/// kind of character.
fn hard_labels() -> Vec<String> {
    let blocks = ('\0'..='\u{4ff}').chain('\u{1d00}'..='\u{2bff}').chain('\u{fb00}'..='\u{fb06}');
    let blocks = blocks.chain('\u{ff00}'..='\u{ff60}').chain('𝐀'..='𝟿').chain(('\u{500}'..=char::MAX).step_by(997));
    let mut pieces: Vec<String> = blocks.map(|c| format!("{c} ")).collect();
    for base in "aiJß%_[\\\"' -<μΓℓ₁²𝐰𝒘ℝð€ﬁ⅓∑→Ж😀".chars() {
        for mark in ('\u{300}'..='\u{338}').chain(['\u{20d7}']) {
            pieces.push(format!("{base}{mark} {base}{mark}\u{302} {base}\u{323}{mark} "));
        }
    }
    let mut labels: Vec<String> = pieces.chunks(24).map(<[String]>::concat).collect();
    labels.extend(["[1]", "*", r"\end{tabular}", "^^M", "x²³₁₂′″", "👩‍🔬"].map(String::from));
    labels.extend(["中".repeat(20_000), format!("a{}", "\u{302}".repeat(300))]);
    labels
}

#[test]
fn any_label_compiles() {
    let has_latex = Command::new("kpsewhich").arg("booktabs.sty").output().is_ok_and(|found| found.status.success());
    if !has_latex {
        // The test harness would hide what `eprintln!` says.
        return writeln!(std::io::stderr(), "Skipped compiling summary.tex: pdfLaTeX with booktabs is missing.")
            .unwrap();
    }
    let tables: Vec<String> = hard_labels().chunks(40).map(table).collect();
    let packages = tables[0].lines().next().and_then(|line| line.strip_prefix("% Needs ")?.strip_suffix('.')).unwrap();
    for encoding in ["OT1", "T1"] {
        let (home, body) = (tempfile::tempdir().unwrap(), tables.join("\\newpage\n"));
        let preamble = format!(r"\documentclass{{article}} \usepackage[{encoding}]{{fontenc}} {packages}");
        fs::write(home.path().join("paper.tex"), format!("{preamble}\n\\begin{{document}}\n{body}\\end{{document}}\n"))
            .unwrap();
        let mut latex = Command::new("pdflatex");
        latex.args(["-halt-on-error", "paper.tex"]).current_dir(home.path()).stdin(Stdio::null());
        let status = latex.output().unwrap().status;
        let log = String::from_utf8_lossy(&fs::read(home.path().join("paper.log")).unwrap()).into_owned();
        let is_fault = |line: &&str| line.starts_with('!') || line.starts_with("Missing character");
        let faults: Vec<&str> = log.lines().skip_while(|line| !is_fault(line)).take(20).collect();
        assert!(status.success() && faults.is_empty(), "{encoding}:\n{}", faults.join("\n"));
    }
}
