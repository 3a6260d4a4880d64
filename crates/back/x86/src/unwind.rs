//! Windows's unwind data, which is read back from the first instructions of each function.

use abreast_cpu::{MachineCode, Symbol, UnwindTable};
use iced_x86::{Decoder, DecoderOptions, Mnemonic, Register};

/// The length of an entry of the table: a function's start, its end, and where its description is.
const ENTRY: u32 = 12;

const VERSION: u8 = 1;
const PUSH_REGISTER: u8 = 0;
/// With the amount in the next four bytes.
const TAKE_STACK: u8 = 1 | 1 << 4;

/// Where a function first moves the stack pointer, and the description of its frame from there on. Until then the return
/// address is on top of the stack, which is what Windows takes for granted in code that has no entry.
fn describe(code: &[u8], symbol: &Symbol) -> (u32, Vec<u8>) {
    let bytes = &code[symbol.range.start as usize..symbol.range.end as usize];
    let mut start = None;
    // The latest step comes first.
    let mut steps: Vec<u8> = Vec::new();
    for instruction in Decoder::with_ip(64, bytes, symbol.range.start.into(), DecoderOptions::NONE) {
        let step = match (instruction.mnemonic(), instruction.op0_register()) {
            (Mnemonic::Push, register) => vec![PUSH_REGISTER | (register as u8 - Register::RAX as u8) << 4],
            (Mnemonic::Sub, Register::RSP) => {
                [&[TAKE_STACK][..], &(instruction.immediate(1) as u32).to_le_bytes()].concat()
            }
            _ => continue,
        };
        let end = instruction.next_ip32() - *start.get_or_insert(instruction.ip32());
        steps.splice(..0, [end as u8].into_iter().chain(step));
        if instruction.mnemonic() == Mnemonic::Sub {
            break;
        }
    }
    let mut description = [&[VERSION, steps[0], steps.len() as u8 / 2, 0], &steps[..]].concat();
    description.resize(description.len().next_multiple_of(4), 0);
    (start.expect("the function takes stack"), description)
}

/// The table, and then the descriptions, for a place `position` bytes after the start of the code.
pub fn table(code: &MachineCode, position: u32) -> UnwindTable {
    // The entry function takes no stack but for its return address.
    let framed: Vec<&Symbol> = code.symbols().iter().filter(|symbol| symbol.stack_bytes > 8).collect();
    let functions = framed.len() as u32;
    let (mut bytes, mut descriptions) = (Vec::new(), Vec::new());
    for symbol in framed {
        let (start, description) = describe(code.bytes(), symbol);
        let place = position + functions * ENTRY + descriptions.len() as u32;
        bytes.extend([start, symbol.range.end, place].into_iter().flat_map(u32::to_le_bytes));
        descriptions.extend(description);
    }
    bytes.extend(descriptions);
    UnwindTable { bytes, functions }
}
