//! What the vectoriser learns about a program before it emits anything.

pub mod labels;
pub mod likely;
mod quotient;
pub mod range;
pub mod shape;
pub mod waiting;
