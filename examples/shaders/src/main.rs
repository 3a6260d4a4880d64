//! Writes the shader that was compiled into this program to standard output.

use std::io::Write;

const SKY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/sky.spv"));

fn main() -> std::io::Result<()> {
    std::io::stdout().write_all(SKY)
}
