//! `summary.tex` and `figure.pgf`, through pdfLaTeX itself.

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
    written(document, "summary.tex")
}

/// One of the files that an experiment writes.
fn written(document: Document, file: &str) -> String {
    let results = Study::new(document, Program::default(), Mode::Simulate).unwrap().run(RunOptions::default()).unwrap();
    let out = tempfile::tempdir().unwrap();
    results.save(&Folder::open(out.path(), &[]).unwrap()).unwrap();
    fs::read_to_string(out.path().join(file)).unwrap()
}

#[test]
fn labels_are_typeset_or_visibly_replaced() {
    for (label, source) in [
        ("ℓ₁", r"$\ell$${}_{\mathrm{1}}$"),
        ("μ̂ ∈ ℝ", r"$\hat{\mu}$ $\in$ $\mathbb{R}$"),
        ("e\u{301}í", r"\'{e}\'{\i}"),
        ("a--b ''c !`", r"a-{}-b '{}'c !{\`{}}"),
        (r"$\sigma_v^2$, $\Delta n$", r"$\sigma _{v}^{2}$, $\Delta n$"),
        ("costs $5 or $6", r"costs \$5 or \$6"),
        (r"$\input{x}$", r"\${\textbackslash}input\{x\}\$"),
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

/// Every three in a row of the parts that formulas are made of, whether they make one or not.
fn hard_formulas() -> Vec<String> {
    let parts = [
        "x",
        "'",
        "_",
        "^",
        "^2",
        "{}",
        r"\hat",
        r"{\bar x^a}",
        r"\mathbf",
        r"\max",
        r"\sum",
        r"\,",
        r"\text{a-b c}",
        "μ",
    ];
    let pairs = parts.iter().flat_map(|first| parts.map(|second| format!("{first} {second}")));
    let formulas: Vec<String> = pairs.flat_map(|pair| parts.map(|third| format!("${pair} {third}$ "))).collect();
    formulas.chunks(8).map(<[String]>::concat).collect()
}

#[test]
fn any_label_compiles() {
    let tables: Vec<String> = [hard_labels(), hard_formulas()].concat().chunks(40).map(table).collect();
    compile(&tables, "booktabs.sty");
}

const FIGURE: &str = r"
runs: 4
iterations: 20000
network: {ring: {nodes: 4}}
signals: {taps: 2, noise: {variance: 0.01}}
algorithms:
  a: {label: '$\mu_k$ & $\input{x}$ 5% #1 $5', adapt: {lms: {mu: 0.1}}, models: [mean_square]}
sweep:
  - algorithms.a.adapt.lms.mu: {from: 1e-6, to: 10, steps: 8, scale: log}
  - signals.taps: [2, 3]
figure:
  width: page
  panels:
    - {y: nmsd, y_label: '$\sigma_v^2$', inset: {x_range: [1, 500]}, title: '\end{pgfpicture} 中'}
    - {x: algorithms.a.adapt.lms.mu, y: signals.taps, color: nmsd}
    - {network: {color: degree}}
    - noise
output: {formats: [pgf]}
";

#[test]
fn a_figure_of_every_kind_of_panel_compiles() {
    let picture = written(Document::from_yaml("figure", FIGURE, "".as_ref()).unwrap(), "figure.pgf");
    assert!(picture.contains(r"$\mu _{k}$ \& \${\textbackslash}input") && picture.contains(r"{$\sigma _{v}^{2}$}"));
    assert!(!picture.contains(r"\input{") && picture.matches(r"\end{pgfpicture}").count() == 1);
    compile(&[picture], "pgf.sty");
}

/// Compiles a page for each file, with the packages that its first line names, unless `needed` is not installed.
fn compile(files: &[String], needed: &str) {
    let has_latex = Command::new("kpsewhich").arg(needed).output().is_ok_and(|found| found.status.success());
    if !has_latex {
        // The test harness would hide what `eprintln!` says.
        let note = format!("Skipped compiling: pdfLaTeX with {needed} is missing.\n");
        return std::io::stderr().write_all(note.as_bytes()).unwrap();
    }
    let packages = files[0].lines().next().and_then(|line| line.strip_prefix("% Needs ")?.strip_suffix('.')).unwrap();
    for encoding in ["OT1", "T1"] {
        let (home, body) = (tempfile::tempdir().unwrap(), files.join("\\newpage\n"));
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
