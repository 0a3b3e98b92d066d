use difflab_figures::{Axis, Figure, Font, Piece, pdf, pieces};

use crate::chart;
use crate::samples::axis;

fn with_label(label: &str) -> String {
    chart(axis(label), Axis::default(), Vec::new()).svg()
}

#[test]
fn formulas_are_written_anew_for_latex() {
    for (label, expected) in [
        (r"$\mu_k$", r"\mu _{k}"),
        (r"$\sigma_v^2$", r"\sigma _{v}^{2}"),
        (r"$\Delta n$", r"\Delta n"),
        ("$μ ≤ 10^{-3}$", r"\mu \leq 10^{-3}"),
        (r"$\hat{\mathbf w}_\text{a b}$", r"{\hat{\mathbf{w}}}_{\mathrm{a\ b}}"),
    ] {
        assert!(
            matches!(&pieces(label)[..], [Piece::Maths(formula)] if formula.latex() == expected),
            "{:?}",
            pieces(label)
        );
    }
}

#[test]
fn all_else_stays_text() {
    let deep = format!("${}x{}$", "{".repeat(50), "}".repeat(50));
    let prices = ["costs $5 or $6", "$5-$6", "5$ or 6$", "$", "$$"];
    let unknown =
        [r"$\input{x}$", r"$\mu\def$", r"$\text{\input x}$", "$^^5cinput$", "$a%b$", "$a#$", "$a&b$", r"$\é$"];
    let broken = ["$x^a^b$", "$x_$", "${x$", "$x}$", r"$\hat$", r"$x\$", &deep];
    for label in [&prices[..], &unknown, &broken].concat() {
        assert_eq!(pieces(label), [Piece::Text(label)]);
    }
    assert!(matches!(pieces(r"$5 for $\mu$")[..], [Piece::Text("$5 for "), Piece::Maths(_)]));
}

#[test]
fn scripts_are_smaller_and_one_over_the_other() {
    let svg = with_label(r"$\sigma_v^2$ in dB");
    let document = roxmltree::Document::parse(&svg).unwrap();
    let runs: Vec<_> = document.descendants().filter(|node| node.has_tag_name("tspan")).collect();
    let number = |run: usize, name| runs[run].attribute(name).map_or(0, |value| value.parse::<i32>().unwrap());
    assert_eq!(runs.iter().map(|run| run.text().unwrap()).collect::<Vec<_>>(), ["σ", "v", "2", " in dB"]);
    assert!(number(1, "dy") > 0 && number(1, "dy") + number(2, "dy") < 0 && number(2, "dx") < 0);
    assert_eq!(number(1, "dy") + number(2, "dy") + number(3, "dy"), 0);
    assert!((100..160).contains(&number(1, "font-size")));
}

#[test]
fn lines_break_between_formulas_and_never_within_one() {
    let svg = with_label(&r"$\mu_k = 0.1 + a$ ".repeat(12));
    assert!(svg.matches("aria-label").count() > 1);
    assert_eq!(svg.matches(">μ</tspan>").count(), 12);
}

#[test]
fn an_export_keeps_the_letters_beside_an_accent() {
    let figure = chart(axis(r"$\|\tilde{\mathbf w}_k\|$"), Axis::default(), Vec::new());
    let bytes = pdf(&Figure { font: Font::Serif, ..figure }.svg()).unwrap();
    // A face is embedded only if some letter is drawn in it, and only `k` is italic.
    assert!(String::from_utf8_lossy(&bytes).contains("DejaVuSerifCondensed-Italic"));
}
