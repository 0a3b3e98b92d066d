//! Presenting: figures, the screen, LaTeX and MAT, from the tables alone. Nothing here touches a folder.

pub(crate) mod digest;
mod figure;
mod heat;
mod inset;
mod latex;
mod layout;
mod looks;
mod map;
mod mat;
pub(crate) mod overlay;
mod remarks;
mod screen;
mod spec;
mod typeset;

use std::io::{self, Write};

use indexmap::IndexSet;

pub(crate) use figure::figure;
pub use layout::Layout;
pub(crate) use spec::Format;
pub use spec::{FigureSpec, OutputSpec};

use crate::{Error, Results};

impl Results {
    /// The summary as a readable table, with remarks on whatever diverged or has not settled.
    pub fn report(&self) -> String {
        screen::report(self)
    }

    /// Those remarks alone.
    pub fn remarks(&self) -> Vec<String> {
        remarks::remarks(self)
    }

    /// The figure.
    pub fn svg(&self) -> Result<String, Error> {
        Ok(figure(self, &self.layout()?).svg())
    }

    pub(crate) fn layout(&self) -> Result<Layout, Error> {
        let listed = self.manifest.experiment["algorithms"].as_object().into_iter().flat_map(|map| map.keys());
        let names: IndexSet<String> = listed.chain(self.summary().iter().map(|row| &row.algorithm)).cloned().collect();
        Ok(Layout::new(&self.manifest, &names)?)
    }
}

/// Writes the file of one format. `svg` is the result's figure.
pub(crate) fn write(results: &Results, format: Format, svg: &str, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Svg => out.write_all(svg.as_bytes()),
        Format::Pdf => out.write_all(&difflab_figures::pdf(svg).map_err(io::Error::other)?),
        Format::Png => out.write_all(&difflab_figures::png(svg).map_err(io::Error::other)?),
        Format::Pgf => out.write_all(difflab_figures::pgf(svg, typeset::label).map_err(io::Error::other)?.as_bytes()),
        Format::Tex => out.write_all(latex::table(results).as_bytes()),
        Format::Mat => mat::write(results, out),
    }
}
