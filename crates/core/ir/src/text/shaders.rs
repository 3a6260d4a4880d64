//! How shader operations and a module's shader tables are spelled. SPIR-V's enumerations go by number.

use super::lexer::{Parsed, Tokens};
use super::term::{Term, enum_terms, number_terms, struct_terms};
use crate::shader::*;
use crate::{Effect, Span};

enum_terms! {
    ShaderOp: Resource(id), Contents, Counter, Length, Variable(id), Constant(index), DeviceAddress(layout),
        NonUniform, Precise, Mark(mark), Observe, Note { kind, index, is_kept },
        LoadMatrix { stride, transposed }, StoreMatrix { stride, transposed },
        MatrixProduct, MatrixTimesVector, Transpose, Determinant,
        Sample(inputs), Gather(inputs, component), Fetch(inputs), WriteTexel(inputs), TexelAtomic(op),
        TextureSize, TextureLevels, TextureSamples, TextureLevelOfDetail,
        Derivative(axis, precision), Discard, Wave(op), DispatchMesh, Spirv(index, effect);
    WaveOp: IsFirstLane, Any, All, AllEqual, Ballot, Count, PrefixCount, Reduce(op), Prefix(op), Match,
        MaskedPrefix(op), QuadSwap(direction), QuadRead;
    Mark: Relaxed, Narrowed, Coherent, Branch, Flatten;
    Note: Scope, Call, Declare, Value;
    ScopeKind: Function { name, result, parameters }, Block { parent };
    DecorationOperands: Words(words), Constants(numbers), Strings(texts);
    Axis: X, Y;
    Precision: Default, Coarse, Fine;
    Effect: Pure, Reads, Convergent, Writes, Control;
    Stage: Vertex, Hull, Domain, Geometry, Pixel, Compute, Amplification, Mesh,
        RayGeneration, Intersection, AnyHit, ClosestHit, Miss, Callable;
    Extent: Fixed(size), Constant(index);
    Storage: Input, Output, RayPayload, IncomingRayPayload, HitAttribute, CallableData, IncomingCallableData,
        TaskPayload;
    Handle: Texture(texture), Combined(texture), Sampler { comparison }, Buffer(buffer), AccelerationStructure,
        RayQuery, Stated(index);
    Dimension: D1, D2, D3, Cube, Buffer, Subpass;
    BufferKind: Uniform, ReadOnly, ReadWrite, PushConstant, ShaderRecord;
    Count: One, Array(length), Unbounded, Heap;
    SpirvOperand: Value, Object(layout), Pointer(layout), Type(layout), Constant(layout, bits), Literal(word);
}

struct_terms! {
    EntryPoint [fixed function = crate::FunctionId(0), span = Span::default()]:
        name, stage, interface = Vec::new(), local_size = None, wave_size = None, modes = Vec::new();
    Variable [fixed span = Span::default()]: name, storage, layout, attributes = VariableAttributes::default();
    VariableAttributes: semantic = None, builtin = None, location = None, index = None, arrayed = false, patch = false,
        per_primitive = false, per_vertex = false, flat = false, no_perspective = false, centroid = false,
        sample = false, invariant = false, stream = None, decorations = Vec::new();
    Resource [fixed span = Span::default()]:
        name, handle, count = Count::One, attributes = ResourceAttributes::default();
    ResourceAttributes: register = None, space = None, binding = None, set = None, counter = false,
        counter_binding = None, input_attachment = None, combined = false, coherent = false, ordered = false,
        anonymous = false, part_of = None, decorations = Vec::new();
    Texture: dimension, arrayed = false, multisampled = false, writable = false, scalar, signed = false, components,
        format = None, narrow = false, colour = false;
    Buffer: kind, contents;
    SpecializationConstant: name, id, scalar, signed = false, default;
    SpirvInstruction: opcode, set = None, operands, result = None, requirements = Requirements::default();
    Requirements: capabilities = Vec::new(), extensions = Vec::new();
    Decoration: number, operands;
    SourceScope [fixed span = Span::default()]: kind;
    SourceVariable [fixed span = Span::default()]: name, layout, scope, parameter = None;
}

number_terms!(Inputs, ResourceId, VariableId);

macro_rules! spirv_terms {
    ($($name:ident),*) => {$(
        impl Term for $name {
            fn print(&self, out: &mut String) {
                (*self as u32).print(out);
            }

            fn parse(tokens: &mut Tokens) -> Parsed<Self> {
                tokens.read(concat!("the number of a ", stringify!($name)), |word| Self::from_u32(word.parse().ok()?))
            }
        }
    )*};
}

spirv_terms!(BuiltIn, ExecutionMode, ImageFormat);

/// One line for each entry of each table, but for the entry points, which name functions.
pub(super) fn print_tables(shaders: &Shaders) -> String {
    fn lines<T: Term>(keyword: &str, table: &[T]) -> String {
        table.iter().map(|entry| format!("{keyword} {}\n", entry.text())).collect()
    }
    let demands = shaders.requirements != Requirements::default();
    [
        lines("handle", &shaders.handles),
        lines("resource", &shaders.resources.items),
        lines("variable", &shaders.variables.items),
        lines("specialization", &shaders.constants),
        lines("instruction", &shaders.instructions),
        lines("scope", &shaders.scopes),
        lines("source_variable", &shaders.source_variables),
        if demands { format!("requires {}\n", shaders.requirements.text()) } else { String::new() },
    ]
    .concat()
}

/// Reads the rest of one of those lines.
pub(super) fn parse_table_entry(tokens: &mut Tokens, keyword: &str, shaders: &mut Shaders) -> Parsed<()> {
    match keyword {
        "handle" => shaders.handles.push(Term::parse(tokens)?),
        "resource" => shaders.resources.items.push(Term::parse(tokens)?),
        "variable" => shaders.variables.items.push(Term::parse(tokens)?),
        "specialization" => shaders.constants.push(Term::parse(tokens)?),
        "instruction" => shaders.instructions.push(Term::parse(tokens)?),
        "scope" => shaders.scopes.push(Term::parse(tokens)?),
        "source_variable" => shaders.source_variables.push(Term::parse(tokens)?),
        "requires" => shaders.requirements = Term::parse(tokens)?,
        _ => return tokens.error(format!("expected a definition, found `{keyword}`")),
    }
    Ok(())
}
