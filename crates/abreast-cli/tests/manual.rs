//! Runs the `abreast` commands that the README and the manual show on the files in `examples/`.

use std::path::Path;

use crate::command::{Folder, abreast, tests};

tests! {
    the_commands_shown_work,
}

fn the_commands_shown_work() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folder = Folder::with("");
    std::os::unix::fs::symlink(root.join("examples"), folder.path("examples")).unwrap();
    let pages = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut ran = 0;
    for page in pages.chain([root.join("README.md")]).filter(|page| page.extension().is_some_and(|end| end == "md")) {
        let text = std::fs::read_to_string(&page).unwrap();
        for (line, next) in text.lines().zip(text.lines().skip(1)).filter(|(line, _)| line.contains(" examples/")) {
            let Some(command) = line.strip_prefix("    abreast ").or(line.strip_prefix("    cargo run --release -- "))
            else {
                continue;
            };
            let outcome = abreast(&folder.path("."), command.split_whitespace().take_while(|word| *word != "#"));
            assert_eq!(outcome.status, Some(0), "{}: {line}\n{}", page.display(), outcome.stderr);
            // A line of numbers after a command is its output.
            if next.starts_with("    ") && next.trim().starts_with(|first: char| first.is_ascii_digit()) {
                assert_eq!(outcome.stdout.trim(), next.trim(), "{}: {line}", page.display());
            }
            ran += 1;
        }
    }
    assert!(ran >= 6, "only {ran} commands were found");
    assert!(folder.read("mandelbrot.png").starts_with(b"\x89PNG"));
}
