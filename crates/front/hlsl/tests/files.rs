//! Compiles each file under `shaders` and `diagnostics` as a library.
//!
//! A line that ends in `// error: TEXT` or `// warning: TEXT` must get such a diagnostic, and no other line may get
//! one. A file whose name starts with `glslang` is read in that dialect.

use std::path::Path;

use abreast_hlsl::{Dialect, Options};

use crate::compile;

/// The name, text and options of each file in a folder.
pub fn read(folder: &str) -> Vec<(String, String, Options)> {
    let entries = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder)).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    assert!(!paths.is_empty());
    let read = |path: std::path::PathBuf| {
        let name = path.file_name().unwrap().to_string_lossy().into_owned();
        let dialect = if name.starts_with("glslang") { Dialect::Glslang } else { Dialect::Dxc };
        (name, std::fs::read_to_string(path).unwrap(), Options { stage: None, dialect, ..Options::default() })
    };
    paths.into_iter().map(read).collect()
}

#[test]
fn each_line_gets_the_diagnostic_that_it_names() {
    let mut faults = Vec::new();
    for (name, text, options) in read("shaders").into_iter().chain(read("diagnostics")) {
        let mut messages = compile(&text, &options).messages;
        for (line, number) in text.lines().zip(1..) {
            let Some((severity, part)) = line.split_once("// ").and_then(|(_, comment)| comment.split_once(": "))
            else {
                continue;
            };
            let fits = |(at, said): &(u32, String)| *at == number && said.starts_with(severity) && said.contains(part);
            match messages.iter().position(fits) {
                Some(found) => drop(messages.remove(found)),
                None if matches!(severity, "error" | "warning") => faults.push(format!("{name}:{number}: no `{part}`")),
                None => {}
            }
        }
        faults.extend(messages.iter().map(|(line, message)| format!("{name}:{line}: unexpected {message}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_tree_shows_types_and_conversions() {
    let outcome = compile("float2 scale(float2 v, int n) { return v * n; }", &Options::default());
    let expected = "\
Function scale: float2
  Parameter v: float2
  Parameter n: int
  Body
    Return
      Multiply: float2
        Variable v: float2
        Convert: float2
          Variable n: int
";
    assert_eq!(outcome.program.unwrap().to_string(), expected);
}
