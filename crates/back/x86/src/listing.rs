//! Machine code as text.

use std::fmt;

use iced_x86::{Decoder, DecoderOptions, FastFormatter};

use crate::MachineCode;

impl fmt::Display for MachineCode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut formatter = FastFormatter::new();
        let options = formatter.options_mut();
        options.set_space_after_operand_separator(true);
        options.set_use_hex_prefix(true);
        options.set_uppercase_hex(false);
        options.set_use_pseudo_ops(true);
        writeln!(out, "; {}", self.plan)?;
        let mut text = String::new();
        for ((name, start), (_, end)) in self.symbols.iter().zip(&self.symbols[1..]) {
            writeln!(out, "\n{name}:")?;
            let bytes = &self.bytes[*start as usize..*end as usize];
            for instruction in Decoder::with_ip(64, bytes, (*start).into(), DecoderOptions::NONE) {
                text.clear();
                formatter.format(&instruction, &mut text);
                writeln!(out, "{:6x}  {}", instruction.ip(), text.replace("0x0000000000", "0x"))?;
            }
        }
        Ok(())
    }
}
