//! What must be known about a module's code before any of it is written.

use abreast_ir::shader::{Handle, Mark, ShaderOp, Texture, WaveOp};
use abreast_ir::{Effect, Module, Op};
use rustc_hash::FxHashSet;

/// The kinds of operation that occur anywhere in a module.
#[derive(Default)]
pub struct Survey {
    pub calls: bool,
    pub precise: bool,
    pub non_uniform: bool,
    pub relaxed: bool,
    /// Whether a lane reads another of its quad.
    pub quad_reads: bool,
    /// Whether a derivative is taken, perhaps for sampling.
    pub derivatives: bool,
    /// The types of texture that atomics are used on, which cannot do without a format.
    pub atomic_textures: FxHashSet<Texture>,
}

impl Survey {
    pub fn of(module: &Module) -> Self {
        let mut survey = Self::default();
        for function in &module.functions.items {
            function.walk(function.body, &mut |instruction| match function.op(instruction) {
                Op::Call(_) => survey.calls = true,
                Op::Shader(ShaderOp::Precise) => survey.precise = true,
                Op::Shader(ShaderOp::NonUniform) => survey.non_uniform = true,
                Op::Shader(ShaderOp::Mark(Mark::Relaxed)) => survey.relaxed = true,
                Op::Shader(ShaderOp::Wave(WaveOp::QuadSwap(_) | WaveOp::QuadRead)) => survey.quad_reads = true,
                Op::Shader(ShaderOp::Derivative(..) | ShaderOp::TextureLevelOfDetail) => survey.derivatives = true,
                Op::Shader(op @ ShaderOp::Sample(_)) => survey.derivatives |= op.effect() == Effect::Convergent,
                Op::Shader(ShaderOp::TexelAtomic(_)) => {
                    let texture = function.operands(instruction)[0];
                    if let Some(&Handle::Texture(texture)) = module.shaders.handle(function.ty(texture)) {
                        survey.atomic_textures.insert(texture);
                    }
                }
                _ => {}
            });
        }
        survey
    }
}
