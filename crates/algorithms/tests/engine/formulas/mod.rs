//! Formulas against the built-in rules, against counts made on paper, and against a plain interpreter.

mod counts;
mod generate;
mod interpret;
mod random_programs;
mod twins;
