//! The text form: `Display` prints it and `FromStr` reads it back, so that a pass can be tested on IR.
//!
//! ```text
//! global @table {space: constant, size: 2, align: 1} = "\01\02"
//!
//! function @sum(%out: *global, %count: i32) {
//!   slot $scratch {size: 16, align: 4}
//!   %total: i32 = ^again loop (%i = 0:i32, %sum = 0:i32) {
//!     %done: bool = equal %i, %count
//!     if %done { break ^again %sum }        // A second arm that only breaks is left out.
//!     %more: i32 = add %sum, %i
//!     %next: i32 = add %i, 1:i32
//!     continue ^again %next, %more
//!   }
//!   store(4) %out, %total
//!   return
//! }
//!
//! kernel @sum                               // Without details, its parameters are derived from the function's.
//! ```
//!
//! An instruction ends with its line or at `;`. An operation is spelled as its variant in snake case, with its
//! payload in parentheses; see `spelling.rs`. `break` without a label names the innermost construct, and `continue`
//! the innermost loop. Values are numbered afresh in the order of the text; `{:#}` shows their ids instead.
//! Spans are not kept. A [`Program`](crate::Program) is its module, then `program {...}`.

mod lexer;
mod parse;
mod print;
mod shaders;
mod spelling;
mod term;

pub use lexer::ParseError;
pub(crate) use print::excerpt;
