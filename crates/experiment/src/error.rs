//! Why an experiment did not run.

use difflab_results::printable;

/// A wrong setting, before it is known in which document.
pub(crate) type Fault = difflab_algorithms::Error;

/// Why an experiment did not run.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A setting is wrong, or an input file that it names.
    #[error("{}", printable(&format!("{document}: {fault}")))]
    Setting {
        /// The experiment's file, or whatever else gave the setting.
        document: String,
        /// The key and the cause.
        fault: Fault,
    },
    /// A formula is wrong.
    #[error("{}\n{}", printable(&format!("{document}: {fault}")), excerpt.lines().map(printable).collect::<Vec<_>>().join("\n"))]
    Formula {
        /// The file that has it.
        document: String,
        /// The key and the cause.
        fault: Fault,
        /// The line, with a caret under the cause, and what would work.
        excerpt: String,
    },
    /// Results could not be read, drawn or stored.
    #[error(transparent)]
    Results(#[from] difflab_results::Error),
    /// A worker would compute other bits than its driver.
    #[error("a worker has difflab {worker} and the driver has {driver}; install both from the same source")]
    OtherBuild {
        /// The worker's version and sources.
        worker: String,
        /// The driver's.
        driver: String,
    },
    /// What a worker was sent is no task.
    #[error("a worker's task is damaged")]
    DamagedTask,
    /// What a worker sent back answers no task.
    #[error("a worker's answer is damaged, or was not asked for")]
    DamagedAnswer,
    /// The caller asked to stop.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    /// Whether the fault lies in what was asked for, and not in the place that was to be written to.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Setting { .. } | Self::Formula { .. } => true,
            Self::OtherBuild { .. } | Self::DamagedTask | Self::DamagedAnswer => true,
            Self::Results(error) => error.is_bad_input(),
            Self::Cancelled => false,
        }
    }

    pub(crate) fn setting(document: impl std::fmt::Display, fault: Fault) -> Self {
        Self::Setting { document: document.to_string(), fault }
    }

    /// The fault lies with a document as a whole.
    pub(crate) fn document(document: impl std::fmt::Display, cause: impl std::fmt::Display) -> Self {
        Self::setting(document, Fault::new("", cause))
    }
}

pub(crate) trait Context<T> {
    /// Places a failure under the setting `key`.
    fn at(self, key: &str) -> Result<T, Fault>;
}

impl<T> Context<T> for Result<T, Fault> {
    fn at(self, key: &str) -> Result<T, Fault> {
        self.map_err(|fault| fault.within(key))
    }
}

impl<T> Context<T> for Result<T, String> {
    fn at(self, key: &str) -> Result<T, Fault> {
        self.map_err(|message| Fault::new(key, message))
    }
}

impl<T> Context<T> for Result<T, difflab_topology::Error> {
    fn at(self, key: &str) -> Result<T, Fault> {
        self.map_err(|error| Fault::new(key, error))
    }
}

impl<T> Context<T> for Result<T, difflab_readers::Error> {
    fn at(self, key: &str) -> Result<T, Fault> {
        self.map_err(|error| Fault::new(key, error))
    }
}
