//! Build options, kernel descriptions, linking, stored source and the printed AST.

use crate::{build, run};
use abreast_clc::{Options, Roots, Unit, Version};
use abreast_ir::{ImageAccess, ImageShape, Module, ParameterKind, Qualifiers};
use abreast_source::{Diagnostics, NoIncludes, Sources, print_tokens};

#[test]
fn options_split_as_hosts_write_them() {
    let options =
        Options::parse(r#" -D A -DB="1 + 2" -D "F(x)=#x" -DC='c' -DS=\"s\" -I "a b" -Ic\ d -I 'e f' -cl-std=CL3.0 "#)
            .unwrap();
    assert_eq!(options.defines, ["A", "B=1 + 2", "F(x)=#x", "C='c'", "S=\"s\""]);
    assert_eq!(options.include_dirs, ["a b", "c d", "e f"]);
    assert_eq!(options.version, Version::V3_0);
    for (text, words) in
        [("-D", "needs a value"), ("-cl-std=CL2.1", "not supported"), ("-fast", "`-fast`"), ("-I \"a", "never closed")]
    {
        assert!(Options::parse(text).unwrap_err().contains(words), "{text}");
    }
}

#[test]
fn options_reach_the_program() {
    let text = "kernel void k(global int *r) {
        r[0] = sizeof(1.0); r[1] = __OPENCL_C_VERSION__;
        #if defined __FAST_RELAXED_MATH__ && __opencl_c_fp64
        r[2] = N;
        #endif
    }";
    for (options, expected) in
        [("", [8, 120, 0]), ("-cl-single-precision-constant -cl-std=CL3.0 -cl-fast-relaxed-math -DN=7", [4, 300, 7])]
    {
        let mut buffer = [0; 3];
        run(&build(text, options).unwrap(), &mut buffer, 1);
        assert_eq!(buffer, expected);
    }
}

#[test]
fn the_manual_has_the_table_of_features() {
    let rows: String = abreast_clc::FEATURES.iter().map(|it| format!("| `{}` | {} |\n", it.name, it.summary)).collect();
    assert!(include_str!("../../../../docs/reference/extensions.md").contains(&rows), "it should have:\n{rows}");
}

#[test]
fn kernels_describe_their_parameters() {
    let text = "typedef struct { int a; float3 b; } Pair; typedef float real;
        __attribute__((reqd_work_group_size(4, 2 + 1, 1), vec_type_hint(float4)))
        kernel void k(global const unsigned int *restrict a, local volatile real *b, constant float3 c[], Pair d,
                      write_only image3d_t e, sampler_t f) {}";
    let kernel = &build(text, "").unwrap().kernels[0];
    assert_eq!(kernel.required_local_size, Some([4, 3, 1]));
    assert_eq!(kernel.attributes, "reqd_work_group_size(4,3,1) vec_type_hint(float4)");
    let names: Vec<String> = kernel.parameters.iter().map(|p| format!("{} {}", p.type_name, p.name)).collect();
    assert_eq!(names, ["uint* a", "real* b", "float3* c", "Pair d", "image3d_t e", "sampler_t f"]);
    assert_eq!(kernel.parameters[0].qualifiers, Qualifiers { constant: true, restrict: true, volatile: false });
    assert_eq!(kernel.parameters[1].qualifiers, Qualifiers { constant: false, restrict: false, volatile: true });
    assert!(matches!(&kernel.parameters[2].kind, ParameterKind::Constant(elements) if elements.size() == 16));
    assert!(matches!(&kernel.parameters[3].kind, ParameterKind::Value(pair) if pair.size() == 32));
    assert_eq!(kernel.parameters[4].kind, ParameterKind::Image(ImageShape::D3, ImageAccess::Write));
}

/// Checks `text` by way of its stored form.
fn unit(sources: &mut Sources, text: &str) -> Unit {
    let (options, mut diagnostics) = (Options::default(), Diagnostics::new());
    let file = sources.add("unit.cl", text);
    let tokens = abreast_clc::preprocess(sources, file, &options, &[], &mut NoIncludes, &mut diagnostics);
    let stored = sources.add("stored", &print_tokens(sources, &tokens));
    let tokens = abreast_clc::reread(sources, stored, &mut diagnostics);
    abreast_clc::check(sources, tokens, &options, &mut diagnostics)
        .unwrap_or_else(|| panic!("{}", diagnostics.render(sources)))
}

fn link(texts: &[&str], roots: Roots) -> Result<Module, String> {
    let (mut sources, mut diagnostics) = (Sources::new(), Diagnostics::new());
    let units: Vec<Unit> = texts.iter().map(|text| unit(&mut sources, text)).collect();
    abreast_clc::lower(&units.iter().collect::<Vec<_>>(), &sources, roots, &mut diagnostics)
        .ok_or_else(|| diagnostics.render(&sources))
}

#[test]
fn units_link_by_name() {
    let main = "extern constant int table[]; int twice(int); static int own(void) { return 1; } inline int shared(void) { return 5; }
        #undef INT_MAX
        kernel void k(global int *INT_MAX) { *INT_MAX = twice(table[1]) + own() + shared(); }";
    let library =
        "constant int table[] = {1, 100}; static int own(void) { return 20; } inline int shared(void) { return 5; }
        int twice(int x) { return 2 * x + own(); } int unused(void) { return 0; }";
    let (module, mut buffer) = (link(&[main, library], Roots::KERNELS).unwrap(), [0]);
    run(&module, &mut buffer, 1);
    assert_eq!((buffer, module.functions.len()), ([226], 5));
    assert!(link(&[main, library, library], Roots::KERNELS).unwrap_err().contains("`twice` is defined in two files"));
    assert!(
        link(&[main, &library.replace("(int x)", "(long x)")], Roots::KERNELS)
            .unwrap_err()
            .contains("`twice` is defined with other types")
    );
    let named = link(&[library], Roots::Named(&["unused", "twice"])).unwrap();
    assert_eq!(
        named.functions.iter().map(|(_, function)| function.name.as_str()).collect::<Vec<_>>(),
        ["unused", "twice", "own"]
    );
}

#[test]
fn the_printed_ast_shows_types_and_conversions() {
    let mut sources = Sources::new();
    let unit = unit(&mut sources, "float f(global short *p, float x) { if (p) x = x * 2 + p[1]; return x; }");
    let expected = "function f(p: global short *, x: float): float
  if (NotEqual<bool> p<global short *> 0<global short *>)
    do (Assign<float> x<float> (FusedFloatAdd<float> (FloatMultiply<float> x<float> 2.0<float>) \
(SignedToFloat<float> (Dereference<short> (Advance<global short *> p<global short *> 1<long>)))))
  return x<float>\n";
    assert_eq!(unit.print(&sources), expected);
}
