//! What a file is expected to hold. Each content is read from a matrix or from a table.

mod edges;
mod positions;
mod series;
mod square;
mod vector;

use difflab_topology::Network;

pub use positions::Positions;
pub use series::Series;
pub use square::Square;

use crate::formats::graphml;
use crate::{Error, InputFile};

impl InputFile<'_> {
    /// The network of an edge list.
    pub fn edges(&self) -> Result<Network, Error> {
        edges::read(self).map_err(|cause| self.error(cause))
    }

    /// The network of a GraphML document.
    pub fn graphml(&self) -> Result<Network, Error> {
        self.text().and_then(|text| graphml::read(&text)).map_err(|cause| self.error(cause))
    }

    /// The name and the place of each node.
    pub fn positions(&self) -> Result<Positions, Error> {
        positions::read(self).map_err(|cause| self.error(cause))
    }

    /// A square matrix. `labels` are the nodes that it may name, if they are known yet.
    pub fn square(&self, labels: &[String]) -> Result<Square, Error> {
        square::read(self, labels).map_err(|cause| self.error(cause))
    }

    /// A column or a row of numbers. With `labels` there is one for each node, matched by name where the file has names.
    pub fn vector(&self, labels: Option<&[String]>) -> Result<Vec<f64>, Error> {
        vector::read(self, labels).map_err(|cause| self.error(cause))
    }

    /// A recording of these nodes.
    pub fn series(&self, labels: &[String]) -> Result<Series, Error> {
        series::read(self, labels).map_err(|cause| self.error(cause))
    }
}
