//! Results as files and as text on a screen.

mod checkpoints;
pub(crate) mod csv;
mod figure;
mod folder;
mod journal;
mod latex;
mod layout;
mod lock;
mod mat;
pub(crate) mod overlay;
mod reading;
pub(crate) mod screen;
mod typeset;

use rayon::prelude::*;

pub(crate) use checkpoints::Checkpoints;
pub(crate) use figure::figure;
pub use folder::Folder;
pub(crate) use folder::Staging;
pub(crate) use layout::Layout;
pub(crate) use reading::read_whole;

use crate::spec::Format;
use crate::{Error, Results};

/// The files that present a result, and can be made again from its tables.
fn presentation(formats: &[Format]) -> Vec<(Format, &'static str)> {
    let all = [
        (Format::Svg, "figure.svg"),
        (Format::Pdf, "figure.pdf"),
        (Format::Png, "figure.png"),
        (Format::Tex, "summary.tex"),
        (Format::Mat, "curves.mat"),
    ];
    all.into_iter().filter(|(format, _)| *format == Format::Svg || formats.contains(format)).collect()
}

pub(crate) fn presentation_files(layout: &Layout) -> impl Iterator<Item = String> {
    presentation(&layout.formats).into_iter().map(|(_, name)| name.into())
}

/// Writes the figure, and whichever other formats are asked for.
pub(crate) fn present(results: &Results, layout: &Layout, staging: &Staging) -> Result<(), Error> {
    let svg = figure(results, layout).svg();
    presentation(&layout.formats).into_par_iter().try_for_each(|(format, name)| {
        staging.write(name, |out| match format {
            Format::Svg => out.write_all(svg.as_bytes()),
            Format::Pdf => out.write_all(&difflab_figures::pdf(&svg).map_err(std::io::Error::other)?),
            Format::Png => out.write_all(&difflab_figures::png(&svg).map_err(std::io::Error::other)?),
            Format::Tex => out.write_all(latex::table(results).as_bytes()),
            Format::Mat => mat::write(results, out),
        })
    })
}
