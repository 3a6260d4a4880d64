//! Makes the files that a job asks for: SPIR-V as bytes or as C, reflection, and rules for make.

use std::fmt::Write;

use abreast_source::Includes;

use super::{Job, Product, Unit};
use crate::{Error, Input};

/// What a job made.
#[derive(Clone, Debug)]
pub struct Made {
    /// The contents of each of its outputs.
    pub files: Vec<Vec<u8>>,
    /// The warnings, as text.
    pub warnings: String,
}

impl Job {
    /// Compiles the job's source, whose text the caller has read.
    pub fn run(&self, input: Input<'_>, includes: &mut dyn Includes) -> Result<Made, Error> {
        let only_text = |output: &(String, Product)| {
            matches!(output.1, Product::Preprocessed | Product::Dependencies(_) | Product::DependenciesOf(_))
        };
        let compiles = self.outputs.is_empty() || !self.outputs.iter().all(only_text);
        Unit::run(input, &self.options, includes, |unit| {
            let shader = if compiles { Some(unit.spirv()?) } else { None };
            let wants_debug = self.outputs.iter().any(|output| output.1 == Product::DebugBinary);
            let debug_shader = if wants_debug { Some(unit.debug_spirv()?) } else { None };
            let source = (self.input != "-").then_some(&self.input);
            let prerequisites = || source.into_iter().chain(unit.sources.included_files());
            let make = |(_, product): &(String, Product)| {
                let text = match product {
                    Product::Binary => return Some(shader.as_ref()?.to_bytes()),
                    Product::DebugBinary => return Some(debug_shader.as_ref()?.to_bytes()),
                    Product::Numbers => words(&shader.as_ref()?.words, "\t") + "\n",
                    Product::Initializer => format!("{{{}}}\n", words(&shader.as_ref()?.words, "")),
                    Product::WordArray(name) => {
                        format!(
                            "#pragma once\nconst uint32_t {name}[] = {{\n{}\n}};\n",
                            words(&shader.as_ref()?.words, "\t")
                        )
                    }
                    Product::ByteArray(name) => {
                        let bytes = rows(&shader.as_ref()?.to_bytes(), 12, "  ", |byte| format!("{byte:#04x}"));
                        format!("const unsigned char {name}[] = {{\n{bytes}\n}};\n")
                    }
                    Product::Reflection => shader.as_ref()?.reflection.to_json(),
                    Product::Preprocessed => unit.text(),
                    Product::Dependencies(path) => rule(&escaped(path), prerequisites()),
                    Product::DependenciesOf(targets) => rule(targets, prerequisites()),
                };
                Some(text.into_bytes())
            };
            let files = self.outputs.iter().map(make).collect::<Option<_>>()?;
            Some(Made { files, warnings: unit.diagnostics.render(&unit.sources) })
        })
    }
}

fn words(words: &[u32], indent: &str) -> String {
    rows(words, 8, indent, |word| format!("{word:#010x}"))
}

fn rows<T>(numbers: &[T], width: usize, indent: &str, show: impl Fn(&T) -> String) -> String {
    let row = |row: &[T]| indent.to_owned() + &row.iter().map(&show).collect::<Vec<_>>().join(",");
    numbers.chunks(width).map(row).collect::<Vec<_>>().join(",\n")
}

fn rule<'a>(targets: &str, files: impl Iterator<Item = &'a String>) -> String {
    let mut rule = format!("{targets}:");
    for file in files {
        let _ = write!(rule, " {}", escaped(file));
    }
    rule + "\n"
}

/// A path as make and ninja read it. Neither has a way to write a line break, so one becomes a name of no file.
pub(super) fn escaped(path: &str) -> String {
    let mut text = String::new();
    for character in path.chars() {
        match character {
            // Both know a drive's letter as it is.
            ':' if cfg!(windows) && text.len() == 1 => text.push(character),
            ' ' | '\t' | '#' | ':' => {
                let backslashes = text.len() - text.trim_end_matches('\\').len();
                text.extend(std::iter::repeat_n('\\', backslashes + 1).chain([character]));
            }
            '$' => text.push_str("$$"),
            '\n' | '\r' => text.push('?'),
            _ => text.push(character),
        }
    }
    text
}
