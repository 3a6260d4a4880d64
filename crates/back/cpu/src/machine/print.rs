//! A function of machine IR as text. An operand shows as `%v7`, and once it is allocated as `%v7@ymm3` or `%v7@slot64`.

use std::fmt;

use abreast_lanes::code::Code;

use super::{Address, CONTEXT_OPERAND, Class, FRAME_OPERAND, Function, Input, Kind, NONE, Test, VReg, Window};
use crate::Isa;
use crate::allocate::{Allocation, Location};
use crate::stages::Forms;

pub struct Listing<'a> {
    pub isa: &'a dyn Isa,
    pub code: &'a Code,
    pub name: &'a str,
    pub function: &'a Function,
    pub allocation: Option<&'a Allocation>,
    pub forms: &'a dyn Forms,
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

fn values(values: &[VReg]) -> String {
    if values.is_empty() { String::new() } else { format!("({})", list(values.iter().map(VReg::to_string))) }
}

fn blocks(blocks: &[usize]) -> String {
    list(blocks.iter().map(|block| format!("block{block}")))
}

impl Address {
    /// How a listing shows it, given how it shows each operand.
    pub fn text(&self, operand: &dyn Fn(u8) -> String) -> String {
        let index = if self.index == NONE { String::new() } else { format!("+{}*{}", operand(self.index), self.scale) };
        let displacement = if self.displacement == 0 { String::new() } else { format!("{:+}", self.displacement) };
        format!("[{}{index}{displacement}]", operand(self.base))
    }
}

impl Listing<'_> {
    fn location(&self, class: Class, location: Location) -> String {
        match location {
            Location::Register(register) => self.isa.register_name(class, register),
            Location::Slot(offset) => format!("slot{offset}"),
        }
    }

    fn operand(&self, instruction: usize, number: u8) -> String {
        let operand = match (number, self.function.operands_of(instruction).get(usize::from(number))) {
            (CONTEXT_OPERAND, _) => return "context".to_owned(),
            (FRAME_OPERAND, _) => return "frame".to_owned(),
            (_, None) => return "?".to_owned(),
            (_, Some(operand)) => operand,
        };
        let Some(allocation) = self.allocation else { return operand.value.to_string() };
        let index = self.function.instructions[instruction].operands.start as usize + usize::from(number);
        format!("{}@{}", operand.value, self.location(operand.value.class(), allocation.locations[index]))
    }

    fn window(window: &Window, operand: &dyn Fn(u8) -> String) -> String {
        let input = |input: Input| match input {
            Input::Operand(number) => operand(number),
            Input::Constant(bits) => bits.to_string(),
        };
        let Window { address, check, guard, test, details } = *window;
        let test = match test {
            Test::Below(tested, limit) => format!("if {} < {}", input(tested), input(limit)),
            Test::Unless(condition) => format!("unless condition{}", condition.0),
        };
        let (address, details) = (address.text(operand), list(details.map(input)));
        format!("window {address} {test}, {guard:?} else check{check}({details})")
    }

    /// What an instruction does after its forms.
    fn kind(&self, kind: Kind, block: usize, operand: &dyn Fn(u8) -> String) -> Option<String> {
        let block = &self.function.blocks[block];
        let successors = blocks(&block.successors);
        Some(match kind {
            Kind::Forms => return None,
            Kind::Immediate(bits) => format!("{bits:#x}"),
            Kind::Window(index) => Self::window(&self.function.windows[index as usize], operand),
            Kind::Flush => "flush".to_owned(),
            Kind::Fence => "fence".to_owned(),
            Kind::Call { function, cold } => {
                format!("{}call {}", if cold { "cold " } else { "" }, self.code.functions[function as usize].name)
            }
            Kind::Yield => "yield".to_owned(),
            Kind::Lookup(table) => {
                format!("lookup {}, [{}]", operand(2), blocks(&self.function.tables[table as usize]))
            }
            Kind::Jump => format!("jump {successors}{}", values(&block.arguments)),
            Kind::Branch(condition) => format!("branch on condition {}, {successors}", condition.0),
            Kind::Indirect => format!("jump {}, [{successors}]", operand(0)),
            Kind::Return => "return".to_owned(),
        })
    }

    fn instruction(&self, index: usize, block: usize) -> String {
        let instruction = &self.function.instructions[index];
        let operand = |number: u8| self.operand(index, number);
        let results = (0..).zip(self.function.operands_of(index)).filter(|(_, operand)| !operand.role.is_use());
        let results = list(results.map(|(number, _)| operand(number)));
        let mut steps: Vec<String> = instruction.forms.clone().map(|form| self.forms.text(form, &operand)).collect();
        steps.extend(self.kind(instruction.kind, block, &operand));
        format!("{results}{}{}", if results.is_empty() { "" } else { " = " }, steps.join("; "))
    }
}

impl fmt::Display for Listing<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}:", self.name)?;
        let mut moves = self.allocation.iter().flat_map(|allocation| &allocation.moves).peekable();
        for (number, block) in self.function.blocks.iter().enumerate() {
            let marks = [(block.is_loop, " loop"), (block.cold, " cold")].map(|(is, mark)| if is { mark } else { "" });
            writeln!(out, "  block{number}{}{}:", values(&block.parameters), marks.concat())?;
            for index in block.instructions.clone() {
                while let Some(step) = moves.next_if(|step| step.before as usize == index) {
                    let [to, from] = [step.to, step.from].map(|location| self.location(step.class, location));
                    writeln!(out, "         {to} <- {from}")?;
                }
                writeln!(out, "  {index:5}  {}", self.instruction(index, number))?;
            }
        }
        Ok(())
    }
}
