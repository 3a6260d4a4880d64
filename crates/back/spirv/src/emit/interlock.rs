//! Puts a pixel shader's accesses to rasteriser-ordered views in one critical section.
//!
//! Vulkan wants it begun and ended exactly once. So it runs from the first to the last of the entry point's outermost
//! instructions that hold such an access, which is known only once they are written.

use std::ops::Range;

use abreast_ir::shader::{BuiltIn, ExecutionMode, Stage};
use spirv::Op;

use super::entry::Body;

/// What is known of the critical section so far.
#[derive(Default)]
pub struct Interlock {
    /// Whether the outermost instruction that is being written may access an ordered view.
    pub is_needed: bool,
    /// The part of the code that it covers, and whether control gets to the end of that.
    section: Option<(Range<usize>, bool)>,
}

impl Body<'_, '_> {
    /// Takes in the outermost instruction that was just written from `start` on, if it needs that.
    pub fn extend_interlock(&mut self, start: usize) {
        let Some(interlock) = &mut self.interlock else { return };
        if std::mem::take(&mut interlock.is_needed) {
            let start = interlock.section.as_ref().map_or(start, |section| section.0.start);
            interlock.section = Some((start..self.code.words.len(), self.flow.block.is_some()));
        }
    }

    /// Marks the critical section in the entry point's finished code.
    pub fn finish_interlock(&mut self) {
        let Some((section, is_left)) = self.interlock.take().and_then(|interlock| interlock.section) else { return };
        self.flow.insert(section.start, Op::BeginInvocationInterlockEXT, &[]);
        if is_left {
            self.flow.insert(section.end, Op::EndInvocationInterlockEXT, &[]);
        }
        let variables = &self.shared.module.shaders.variables;
        let builtins = self.entry.interface.iter().filter_map(|&id| variables[id].attributes.builtin);
        let mode = builtins.fold(ExecutionMode::PixelInterlockOrderedEXT, |mode, builtin| match builtin {
            BuiltIn::SampleId => ExecutionMode::SampleInterlockOrderedEXT,
            BuiltIn::ShadingRateKHR => ExecutionMode::ShadingRateInterlockOrderedEXT,
            _ => mode,
        });
        self.mode(mode, &[]);
    }

    /// Whether the entry point may need a critical section: it has none of its own, from inline SPIR-V.
    pub fn may_need_interlock(&self) -> bool {
        let modes =
            ExecutionMode::PixelInterlockOrderedEXT as u32..=ExecutionMode::ShadingRateInterlockUnorderedEXT as u32;
        self.entry.stage == Stage::Pixel
            && self.shared.module.shaders.resources.items.iter().any(|resource| resource.attributes.ordered)
            && !self.entry.modes.iter().any(|mode| modes.contains(&(mode.0 as u32)))
    }
}
