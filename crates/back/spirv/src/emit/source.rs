//! Records the source in the module: its language, its files with their text, and the flags that it was compiled with.

use abreast_ir::Span;
use abreast_source::Location;
use spirv::{Op, SourceLanguage};

use super::Emitter;
use crate::Version;

/// The bytes of text in one instruction, which may have 65,535 words in all.
const PIECE_BYTES: usize = 4 * 65_500;

/// A text in pieces that each fit an instruction, of which there is at least one.
pub fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while text.len() > PIECE_BYTES {
        let end = (0..=PIECE_BYTES).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
        pieces.push(&text[..end]);
        text = &text[end..];
    }
    pieces.push(text);
    pieces
}

impl<'a> Emitter<'a> {
    pub fn write_sources(&mut self) {
        let debug = &self.options.debug;
        let (major, minor) = self.options.shader_model.unwrap_or((6, 0));
        let language = [SourceLanguage::HLSL as u32, 100 * major + 10 * minor];
        if let Some(flags) = debug.flags.as_ref().filter(|_| !debug.scopes && self.version >= Version::V1_1) {
            // Debuggers look for DXC's words.
            self.writer.processes.put_text(Op::ModuleProcessed, &[], &format!("dxc-cl-option: {flags}"));
        }
        if !debug.files {
            return self.writer.sources.put(Op::Source, &language);
        }
        // After the main file come the predefined macros, under names such as `<built-in>`, and the included files.
        let files =
            self.sources.written_files().enumerate().filter(|(index, file)| *index == 0 || !file.0.starts_with('<'));
        for (_, (name, text)) in files {
            let head = [language[0], language[1], self.writer.string(name)];
            if debug.scopes {
                self.describe_file(name, debug.source.then_some(&text));
            }
            if debug.scopes || !debug.source {
                self.writer.sources.put(Op::Source, &head);
                continue;
            }
            let pieces = pieces(&text);
            self.writer.sources.put_text(Op::Source, &head, pieces[0]);
            pieces[1..].iter().for_each(|piece| self.writer.sources.put_text(Op::SourceContinued, &[], piece));
        }
    }

    /// Where a debugger is to show a span. Debug information with text must point into that, whatever `#line` says.
    pub fn location(&self, span: Span) -> Option<Location<'a>> {
        match self.options.debug.scopes && self.options.debug.source {
            true => self.sources.written_location(span),
            false => self.sources.location(span),
        }
    }
}
