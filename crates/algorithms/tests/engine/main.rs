//! The engine and all built-in parts against a scalar transcription, identities and closed forms.

mod bench;
mod conformance;
mod exchange;
mod formulas;
mod identities;
mod oracle;
mod recovery;
mod shortcuts;
mod signals;
mod sources;
