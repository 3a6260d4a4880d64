//! The decorations of a module's ids, with those of groups handed to their members.

use rustc_hash::FxHashMap;
use spirv::{Decoration, FunctionParameterAttribute, LinkageType, Op};

use crate::binary::Instruction;
use crate::{Id, Result, limits, refuse, require};

/// An id has only a few kinds of decoration that mean something to us, so a group that has more repeats itself.
const MOST_OF_A_GROUP: usize = 64;

#[derive(Default)]
pub(crate) struct Decorations<'a>(FxHashMap<Id, Vec<Instruction<'a>>>);

/// The symbol and the kind that an instruction gives, if it is a `LinkageAttributes` decoration.
pub(crate) fn linkage(instruction: Instruction) -> Result<Option<(String, LinkageType)>> {
    if !instruction.is(Op::Decorate) || instruction.word(1)? != Decoration::LinkageAttributes as u32 {
        return Ok(None);
    }
    let (name, rest) = instruction.string(2)?;
    match rest.first().copied().and_then(LinkageType::from_u32) {
        Some(kind) => Ok(Some((name, kind))),
        None => refuse("its kind of linkage is not known"),
    }
}

impl<'a> Decorations<'a> {
    pub fn of(instructions: impl Iterator<Item = Instruction<'a>>) -> Self {
        let mut all = Self::default();
        for instruction in instructions {
            match *instruction.operands {
                [target, _, ..] if instruction.is(Op::Decorate) => all.0.entry(target).or_default().push(instruction),
                [group, ref members @ ..] if instruction.is(Op::GroupDecorate) => {
                    let shared: Vec<_> = all.each(group).take(MOST_OF_A_GROUP).collect();
                    members.iter().for_each(|&member| all.0.entry(member).or_default().extend(&shared));
                }
                _ => {}
            }
        }
        all
    }

    fn each(&self, id: Id) -> impl Iterator<Item = Instruction<'a>> {
        self.0.get(&id).into_iter().flatten().copied()
    }

    fn operands(&self, id: Id, decoration: Decoration) -> impl Iterator<Item = &'a [u32]> {
        self.each(id).filter(move |it| it.operands[1] == decoration as u32).map(|it| it.rest(2))
    }

    pub fn has(&self, id: Id, decoration: Decoration) -> bool {
        self.operands(id, decoration).next().is_some()
    }

    /// The first operand of a decoration.
    pub fn number(&self, id: Id, decoration: Decoration) -> Option<u32> {
        self.operands(id, decoration).next()?.first().copied()
    }

    pub fn has_attribute(&self, id: Id, attribute: FunctionParameterAttribute) -> bool {
        self.operands(id, Decoration::FuncParamAttr).any(|operands| operands == [attribute as u32])
    }

    pub fn linkage(&self, id: Id) -> Result<Option<(String, LinkageType)>> {
        self.each(id).find_map(|it| linkage(it).map_err(|error| it.blame(error)).transpose()).transpose()
    }

    /// The alignment of a variable whose type has this one.
    pub fn alignment(&self, id: Id, natural: u32) -> Result<u32> {
        let align = self.number(id, Decoration::Alignment).map_or(natural, |align| align.max(natural));
        require(
            align.is_power_of_two() && align <= limits::ALIGNMENT,
            "its alignment is no power of two up to 65,536",
        )?;
        Ok(align)
    }
}
