//! The offsets and strides that a host must match.

use abreast_hlsl::{Dialect, Options, Packing};
use abreast_ir::LayoutData;
use abreast_ir::shader::Handle;

use crate::compile;

const ARRAY: &str = "cbuffer C { float a; float3 b; float2 c; float d[2]; float e; };";
const MATRICES: &str = "cbuffer C { float2x3 a; float b; row_major float2x3 c; float d; };";
const STRUCTURED: &str = "struct S { float a; float3 b; float3 c; bool d; }; StructuredBuffer<S> s;";
const BITS: &str = "struct S { uint a : 20; uint b : 12; uint c : 1; double d; }; StructuredBuffer<S> s;";
const PLACED: &str = "cbuffer C { float a : packoffset(c2.y); float2 b : packoffset(c0.z); };";
const LOOSE: &str = "float a; float3 b;";
const REGISTERS: &str = "float a; float b : register(c1); float c;";

/// A declaration, its rules, and the offsets of its members; for a structured buffer, then its stride.
const CASES: &[(&str, Dialect, Packing, &[u32])] = &[
    (ARRAY, Dialect::Dxc, Packing::Relaxed, &[0, 4, 16, 32, 64]),
    (ARRAY, Dialect::Dxc, Packing::OpenGl, &[0, 16, 32, 48, 80]),
    (ARRAY, Dialect::Dxc, Packing::DirectX, &[0, 4, 16, 32, 52]),
    (ARRAY, Dialect::Dxc, Packing::Scalar, &[0, 4, 16, 24, 32]),
    (ARRAY, Dialect::Glslang, Packing::Relaxed, &[0, 4, 16, 32, 52]),
    (MATRICES, Dialect::Dxc, Packing::Relaxed, &[0, 48, 64, 96]),
    (MATRICES, Dialect::Dxc, Packing::DirectX, &[0, 40, 48, 76]),
    (STRUCTURED, Dialect::Dxc, Packing::Relaxed, &[0, 4, 16, 28, 32]),
    (STRUCTURED, Dialect::Glslang, Packing::Relaxed, &[0, 4, 16, 28, 48]),
    (MATRICES, Dialect::Glslang, Packing::Relaxed, &[0, 40, 48, 76]),
    (BITS, Dialect::Dxc, Packing::Relaxed, &[0, 4, 8, 16]),
    (PLACED, Dialect::Dxc, Packing::Relaxed, &[36, 8]),
    (LOOSE, Dialect::Dxc, Packing::Relaxed, &[0, 4]),
    (LOOSE, Dialect::Glslang, Packing::Relaxed, &[0, 16]),
    (REGISTERS, Dialect::Dxc, Packing::Relaxed, &[20, 16, 24]),
];

#[test]
fn members_lie_where_each_compiler_puts_them() {
    for &(declaration, dialect, packing, expected) in CASES {
        let text = format!("{declaration} [numthreads(1, 1, 1)] void main() {{}}");
        let module = compile(&text, &Options { dialect, packing, ..Options::default() }).module.unwrap();
        let Handle::Buffer(buffer) = module.shaders.resources.items[0].handle else { panic!("{declaration}") };
        let (members, stride) = match module.layouts[buffer.contents] {
            LayoutData::Array { element, stride, .. } => (element, Some(stride)),
            _ => (buffer.contents, None),
        };
        let LayoutData::Struct { fields, .. } = &module.layouts[members] else { panic!("{declaration}") };
        let found: Vec<u32> = fields.iter().map(|field| field.offset).chain(stride).collect();
        assert_eq!(found, expected, "{declaration} {dialect:?} {packing:?}");
    }
}

#[test]
fn a_loose_global_can_bind_its_block() {
    let text = "float a; [[vk::global_cbuffer_binding(5, 2)]] float b; void main() {}";
    let module = compile(text, &Options { dialect: Dialect::Glslang, ..Options::default() }).module.unwrap();
    let attributes = &module.shaders.resources.items[0].attributes;
    assert_eq!((attributes.binding, attributes.set), (Some(5), Some(2)));
}
