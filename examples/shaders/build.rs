//! Compiles a shader, and again when it or a file that it includes changes.

use std::error::Error;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=sky.hlsl");
    let shader = abreast::Source::open("sky.hlsl")?.profile("ps_6_0").spirv().map_err(|error| error.to_string())?;
    for file in &shader.included_files {
        println!("cargo::rerun-if-changed={file}");
    }
    let bytes: Vec<u8> = shader.words.iter().flat_map(|word| word.to_le_bytes()).collect();
    Ok(std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("sky.spv"), bytes)?)
}
