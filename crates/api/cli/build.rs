//! Links the command so that it starts quickly. Loading it takes longer than compiling most shaders.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = var("TARGET").unwrap_or_default();
    if !target.ends_with("-linux-gnu") {
        return;
    }
    // At a fixed address it needs no relocations, of which it would have ten thousand, on fifty pages.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // With GCC's unwinder inside, there is no libgcc_s to load. Another toolchain's linker may not have it.
    if var("HOST") == Ok(target) && var("RUSTC_LINKER").is_err() {
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}
