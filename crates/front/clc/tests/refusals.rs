//! Each file in `refused/` marks with `// error: TEXT` or `// warning: TEXT` exactly the lines that get a diagnostic.

use crate::{build, files_in};
use abreast_clc::{Options, Roots};
use abreast_source::{Diagnostics, NoIncludes, Severity, Sources};

#[test]
fn diagnostics_are_on_the_marked_lines() {
    for (path, text) in files_in("tests/refused") {
        let (mut sources, mut diagnostics) = (Sources::new(), Diagnostics::new());
        let file = sources.add(&path, &text);
        assert!(
            abreast_clc::compile(
                &mut sources,
                file,
                &Options::default(),
                &mut NoIncludes,
                Roots::KERNELS,
                &mut diagnostics
            )
            .is_none()
        );
        let mut marks: Vec<Option<&str>> = text.lines().map(|line| Some(line.split_once(" // ")?.1)).collect();
        for diagnostic in diagnostics.iter() {
            let prefix = if diagnostic.severity == Severity::Error { "error: " } else { "warning: " };
            let mark = marks[sources.location(diagnostic.span).unwrap().line as usize - 1].take();
            let words = mark.and_then(|mark| mark.strip_prefix(prefix));
            assert!(words.is_some_and(|words| diagnostic.message.contains(words)), "{}", diagnostic.render(&sources));
        }
        assert_eq!(marks.into_iter().flatten().collect::<Vec<_>>(), [""; 0], "{path}");
    }
}

#[test]
fn a_call_without_an_overload_shows_the_nearest() {
    let log = build("float4 f(float4 a, int4 b) {\n    return pow(a, b);\n}", "").unwrap_err();
    let lines: Vec<&str> = log.lines().map(str::trim).collect();
    assert_eq!(lines[..2], ["error: no overload of `pow` takes (float4, int4)", "--> test.cl:2:12"]);
    assert_eq!(lines[6], "= note: there is `float4 pow(float4, float4)`");
}

#[test]
fn a_slip_in_a_name_gets_a_suggestion() {
    assert!(build("int f(int total) { return totla; }", "").unwrap_err().contains("did you mean `total`?"));
    assert!(build("int f() { return get_gloabl_id(0); }", "").unwrap_err().contains("did you mean `get_global_id`?"));
}

#[test]
fn the_absent_parts_of_version_2_are_named_where_they_are_used() {
    for (text, words) in [
        ("kernel void k(read_only pipe int p) {}", "pipes are not supported"),
        ("kernel void k() { int (^block)(void); }", "blocks are not supported"),
        ("kernel void k() { enqueue_kernel(0); }", "device-side enqueue are not supported"),
    ] {
        assert!(build(text, "-cl-std=CL2.0").unwrap_err().contains(words), "{text}");
    }
    assert!(build("kernel void k(global int *pipe) { *pipe = __OPENCL_C_VERSION__; }", "-cl-std=CL2.0").is_ok());
}

#[test]
fn warnings_obey_their_options() {
    let text = "#pragma OPENCL EXTENSION cl_none : enable\nkernel void k() {}";
    assert!(build(text, "").is_ok() && build(text, "-w -Werror").is_ok());
    assert!(build(text, "-Werror").unwrap_err().starts_with("error: the extension `cl_none` is not supported"));
}
