//! A rule written as its equations: text in, a checked program out. This crate knows nothing of engines or files.
//!
//! A [`Definition`] is a rule as the user wrote it. [`Rule::check`] turns each of its bodies into a [`Program`], a list
//! of values without loops, or says what the [`Mistake`] is. An [`Evaluator`] computes a program one number at a time.
//!
//! ```
//! use difflab_formula::{Body, Definition, Rule};
//!
//! let written = r#"{"parameters": {"mu": "required"}, "adapt": "w = w + mu * e * u"}"#;
//! let definition: Definition = serde_json::from_str(written)?;
//! let rule = Rule::check(&definition).expect("it is right");
//! let charge = rule.body(Body::Adapt).expect("it has one").charges[0];
//! assert_eq!((charge.per_tap, charge.plain), (1, 1)); // M + 1 multiplications
//!
//! let misspelt = Definition { adapt: Some("w = w + muu * e * u".into()), ..definition };
//! assert_eq!(Rule::check(&misspelt).unwrap_err().advice, "did you mean `mu`?");
//! # Ok::<(), serde_json::Error>(())
//! ```

mod body;
mod builder;
mod check;
mod cost;
mod definition;
mod evaluate;
mod form;
mod functions;
mod habits;
pub mod limits;
mod mistake;
mod operation;
mod program;
mod rule;
mod slips;
mod syntax;
mod token;

pub use body::Body;
pub use builder::Builder;
pub use definition::Definition;
pub use evaluate::{At, Evaluator, Inputs};
pub use form::Form;
pub use mistake::{Mistake, Span, nearest};
pub use operation::{Binary, Input, Operation, OverLinks, OverTaps, Part, Unary};
pub use program::{Charge, Id, Output, Program, Shape, Value};
pub use rule::{Fallback, Parameter, Requirement, Rule, State};
pub use token::normal_name;
