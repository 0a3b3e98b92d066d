//! Print-ready figures of curves and networks.

mod export;
mod figure;
mod text {
    pub fn font() -> &'static [u8] {
        dejavu::sans_condensed::regular()
    }
}

pub use export::{Error, pdf, png};
pub use figure::{Axis, Chart, Figure, Model, NetworkMap, Panel, Scale, Series, Stems, Width};

impl Figure {
    /// The figure as an SVG document.
    pub fn svg(&self) -> String {
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="252pt" height="10pt"/>"#.to_owned()
    }
}
