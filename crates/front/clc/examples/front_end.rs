//! Runs the front end alone on each file, verifies the IR and prints the time of each stage.
//!
//! `cargo run --release -p abreast-clc --example front_end -- 'BUILD OPTIONS' FILE...`

use abreast_clc::{Options, Roots};
use abreast_source::{Sources, decode};
use std::error::Error;
use std::time::Instant;

/// The stack that the deepest nesting allowed needs, with room to spare.
const STACK_BYTES: usize = 64 << 20;

fn build(path: &str, options: &Options) -> Result<(), Box<dyn Error>> {
    let (mut sources, mut diagnostics, start) = (Sources::new(), options.diagnostics(), Instant::now());
    let file = sources.add(path, &decode(&std::fs::read(path)?));
    let mut read = |path: &str| std::fs::read(path);
    let tokens = abreast_clc::preprocess(&mut sources, file, options, &[], &mut read, &mut diagnostics);
    let (count, preprocessed) = (tokens.len(), start.elapsed());
    let unit = abreast_clc::check(&sources, tokens, options, &mut diagnostics);
    let checked = start.elapsed();
    let module = unit.and_then(|unit| abreast_clc::lower(&[&unit], &sources, Roots::KERNELS, &mut diagnostics));
    let (check, lower) = (checked - preprocessed, start.elapsed() - checked);
    eprint!("{}", diagnostics.render(&sources));
    module.ok_or("refused")?.verify()?;
    println!("{path}: {count} tokens, preprocess {preprocessed:.1?}, check {check:.1?}, lower {lower:.1?}");
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let options = Options::parse(arguments.first().ok_or("expected build options, and then files")?)?;
    let fails = move |path: &&String| build(path, &options).inspect_err(|error| println!("{path}: {error}")).is_err();
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES);
    match worker.spawn(move || arguments[1..].iter().filter(fails).count())?.join() {
        Ok(0) => Ok(()),
        _ => Err("not every file was built".into()),
    }
}
