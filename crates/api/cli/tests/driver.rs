//! `exec`, `register` and `unregister`, with an empty file for a driver. `scripts/check-driver` tries real loaders.

use std::process::Command;

use crate::command::{Folder, tests};

tests! {
    exec_finds_the_driver_of_each_layout,
    exec_needs_no_cache,
    exec_says_what_is_missing,
    register_writes_a_file_that_unregister_removes,
}

/// A copy of the command at `bin/abreast`, and these files.
fn installed(files: &[&str]) -> Folder {
    let folder = Folder::with("");
    for file in files.iter().chain(&["bin/abreast"]) {
        std::fs::create_dir_all(folder.path(file).parent().unwrap()).unwrap();
        folder.write(file, "");
    }
    // A file that this process had open for writing could be busy in another test's child.
    let mut copy = Command::new("install");
    assert!(copy.arg(env!("CARGO_BIN_EXE_abreast")).arg(folder.path("bin/abreast")).status().unwrap().success());
    folder
}

/// The status, and all that is printed.
fn run(folder: &Folder, words: &[&str]) -> (Option<i32>, String) {
    let mut command = Command::new(folder.path("bin/abreast"));
    command.env("XDG_CACHE_HOME", folder.path("cache")).env("OCL_ICD_FILENAMES", "another.so");
    let output = command.args(words).current_dir(folder.path("")).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn exec_finds_the_driver_of_each_layout() {
    let debian = format!("lib/{}-linux-gnu", std::env::consts::ARCH);
    for place in ["bin", "lib/python3.12/site-packages/abreast.libs", "abreast.libs", &debian] {
        let driver = format!("{place}/libabreast_opencl.so");
        let folder = installed(&[&driver]);
        let driver = folder.path(&driver).canonicalize().unwrap().display().to_string();
        let script = "echo $(cat $OCL_ICD_VENDORS*) $OCL_ICD_FILENAMES $0 $1; exit 7";
        let expected = (Some(7), format!("{driver} --help --\n"));
        assert_eq!(run(&folder, &["exec", "sh", "-c", script, "--help", "--"]), expected);
    }
}

fn exec_needs_no_cache() {
    let folder = installed(&["bin/libabreast_opencl.so", "cache"]);
    let driver = folder.path("bin/libabreast_opencl.so").canonicalize().unwrap().display().to_string();
    let printed = run(&folder, &["exec", "printenv", "OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"]);
    assert_eq!(printed, (Some(0), format!("{driver}\n{driver}\n")));
}

fn exec_says_what_is_missing() {
    let (status, printed) = run(&installed(&[]), &["exec", "true"]);
    assert!(status == Some(1) && printed.contains("there is no libabreast_opencl.so"), "{printed}");
    let folder = installed(&["bin/libabreast_opencl.so"]);
    let (status, printed) = run(&folder, &["exec", "./absent"]);
    assert!(status == Some(1) && printed.contains("cannot run `./absent`"), "{printed}");
    assert_eq!(run(&folder, &["exec"]).0, Some(2));
}

fn register_writes_a_file_that_unregister_removes() {
    let folder = installed(&["bin/libabreast_opencl.so"]);
    let driver = folder.path("bin/libabreast_opencl.so").canonicalize().unwrap();
    assert_eq!(run(&folder, &["register", "--folder", "vendors"]), (Some(0), String::new()));
    assert_eq!(folder.read("vendors/abreast.icd"), format!("{}\n", driver.display()).as_bytes());
    for _ in 0..2 {
        assert_eq!(run(&folder, &["unregister", "--folder", "vendors"]), (Some(0), String::new()));
        assert!(!folder.path("vendors/abreast.icd").exists());
    }
    assert!(run(&folder, &["register", "--folder", "k.cl"]).1.contains("cannot change k.cl/abreast.icd"));
}
