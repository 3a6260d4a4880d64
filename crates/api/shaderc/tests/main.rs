//! Installs the library, and builds and runs `engine.c` against it as its users would.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

/// What a shell prints for a line that succeeds, in a prefix that has the library.
fn shell(prefix: &Path, line: &str) -> String {
    let mut command = Command::new("sh");
    command.args(["-ec", line]).current_dir(prefix).env("CRATE", CRATE);
    let output = command.env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig")).output().unwrap();
    assert!(output.status.success(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn installed() -> TempDir {
    // Cargo builds the libraries beside the test.
    let (prefix, test) = (TempDir::new().unwrap(), std::env::current_exe().unwrap());
    let mut install = Command::new(format!("{CRATE}/../../../scripts/install-shaderc"));
    assert!(install.arg(prefix.path()).arg(test.parent().unwrap()).status().unwrap().success());
    prefix
}

const BUILD: &str = "cc -std=c11 -Wall -Wextra -pedantic -Werror -pthread \"$CRATE/tests/engine.c\" -o engine";

fn assert_runs(prefix: &Path, run: &str) {
    let listing = shell(prefix, &format!("{run} sky.spv; spirv-val --target-env vulkan1.2 sky.spv; spirv-dis sky.spv"));
    let listing = listing.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in
        ["Version: 1.4", "\"shade\"", "%sky Binding 11", "%smooth Binding 20", "%ground DescriptorSet 3", " 0.25"]
    {
        assert!(listing.contains(part), "`{part}` is not in {listing}");
    }
}

#[test]
fn an_engine_links_the_shared_library() {
    let prefix = installed();
    shell(prefix.path(), &format!("{BUILD} $(pkg-config --cflags --libs abreast-shaderc)"));
    assert_runs(prefix.path(), "LD_LIBRARY_PATH=lib timeout 120 ./engine");

    // Each function in the header is in the library, and the other way round.
    let declared = "grep -o 'shaderc_[a-z0-9_]*(' include/abreast/shaderc/shaderc.h | tr -d '(' | sort";
    let exported = "nm --dynamic --defined-only --format=just-symbols lib/libabreast_shaderc.so | sort";
    assert_eq!(shell(prefix.path(), declared), shell(prefix.path(), exported));
}

#[test]
fn an_engine_links_the_static_library() {
    let prefix = installed();
    let flags = "$(pkg-config --static --cflags --libs abreast-shaderc)";
    shell(prefix.path(), &format!("rm lib/libabreast_shaderc.so; {BUILD} {flags}"));
    assert_runs(prefix.path(), "timeout 120 ./engine");
}
