//! What one module declares outside its functions' bodies.

use abreast_ir::Space;
use rustc_hash::FxHashMap;
use spirv::{AddressingModel, Capability, ExecutionModel, Op};

use crate::binary::{Binary, Instruction};
use crate::constants::Constant;
use crate::decorations::Decorations;
use crate::types::{Kind, TypeData, space_of};
use crate::{Error, INSTRUCTION_SETS, Id, Result, WRONG_TYPES, environment, refuse, require};

/// A variable outside functions.
#[derive(Clone, Copy)]
pub(crate) struct Variable<'a> {
    pub space: Space,
    pub ty: Id,
    pub initializer: Option<Id>,
    pub declaration: Instruction<'a>,
}

pub(crate) struct Function<'a> {
    pub declaration: Instruction<'a>,
    /// Each with its type.
    pub parameters: Vec<(Id, Id)>,
    /// Where its first label is, unless it is only declared.
    pub body: Option<usize>,
}

impl Function<'_> {
    pub fn result_type(&self) -> Id {
        self.declaration.operands[0]
    }
}

pub(crate) struct Unit<'a> {
    pub binary: &'a Binary,
    pub decorations: Decorations<'a>,
    pub names: FxHashMap<Id, String>,
    /// A declaration that is not supported is an error only where it is used.
    types: FxHashMap<Id, Result<TypeData>>,
    constants: FxHashMap<Id, Result<(Id, Constant)>>,
    pub variables: FxHashMap<Id, Variable<'a>>,
    pub functions: FxHashMap<Id, Function<'a>>,
    /// The functions and variables, in the module's order.
    pub symbols: Vec<Id>,
    /// The function and the name of each kernel.
    pub entry_points: Vec<(Id, String)>,
    pub modes: FxHashMap<Id, Vec<Instruction<'a>>>,
    /// By id, the name of each extended instruction set.
    pub sets: FxHashMap<Id, String>,
    /// Whether it declares an integer of a width that no machine has.
    pub has_odd_widths: bool,
}

/// Whether the instructions of a set only describe the code.
pub(crate) fn is_descriptive(set: &str) -> bool {
    set.starts_with("NonSemantic.") || ["OpenCL.DebugInfo.100", "SPIRV.debug", "DebugInfo"].contains(&set)
}

impl<'a> Unit<'a> {
    pub fn read(binary: &'a Binary) -> Result<Self> {
        let (names, types, constants, variables, functions, symbols, entry_points, modes, sets) = Default::default();
        let decorations = Decorations::of(binary.instructions());
        let mut unit = Self {
            binary,
            decorations,
            names,
            types,
            constants,
            variables,
            functions,
            symbols,
            entry_points,
            modes,
            sets,
            has_odd_widths: false,
        };
        let mut instructions = binary.instructions();
        while let Some(instruction) = instructions.next() {
            let outcome = match instruction.is(Op::Function) {
                true => unit.read_function(instruction, &mut instructions),
                false => unit.read_declaration(instruction),
            };
            outcome.map_err(|error| instruction.blame(error))?;
        }
        Ok(unit)
    }

    pub fn ty(&self, id: Id) -> Result<&TypeData> {
        self.types
            .get(&id)
            .map_or_else(|| refuse(format!("%{id} is no type")), |data| data.as_ref().map_err(Error::clone))
    }

    pub fn is_constant(&self, id: Id) -> bool {
        self.constants.contains_key(&id)
    }

    /// A constant, or a variable's address, with its type.
    pub fn constant(&self, id: Id) -> Result<(Id, &Constant)> {
        match self.constants.get(&id) {
            Some(constant) => constant.as_ref().map(|(ty, constant)| (*ty, constant)).map_err(Error::clone),
            None => refuse(format!("%{id} is not defined before its use, or is not constant where it must be")),
        }
    }

    pub fn function(&self, id: Id) -> Result<&Function<'a>> {
        self.functions.get(&id).map_or_else(|| refuse(format!("%{id} is no function")), Ok)
    }

    /// Its name in the source, or its number.
    pub fn name(&self, id: Id) -> String {
        self.names.get(&id).cloned().unwrap_or_else(|| format!("%{id}"))
    }

    /// Ids are defined once, so that no type or constant can come to hold itself.
    fn require_new(&self, id: Id) -> Result<()> {
        let is_forward = |data: &Result<TypeData>| matches!(data, Ok(TypeData { kind: Kind::Pointer(_, 0), .. }));
        let is_new =
            self.types.get(&id).is_none_or(is_forward) && !self.is_constant(id) && !self.functions.contains_key(&id);
        require(is_new, "its id is defined twice")
    }

    fn read_declaration(&mut self, instruction: Instruction<'a>) -> Result<()> {
        let (op, word) = (instruction.op()?, |index: usize| instruction.word(index));
        if let Some(data) = self.read_type(op, instruction).map_err(|error| instruction.blame(error)).transpose() {
            self.require_new(word(0)?)?;
            require(op == Op::TypePointer || !self.types.contains_key(&word(0)?), "its id is defined twice")?;
            self.has_odd_widths |= data.as_ref().is_ok_and(TypeData::has_odd_width);
            self.types.insert(word(0)?, data);
            return Ok(());
        }
        if let Some(constant) =
            self.read_constant(op, instruction).map_err(|error| instruction.blame(error)).transpose()
        {
            let (ty, id) = (word(0)?, word(1)?);
            self.require_new(id)?;
            self.constants.insert(id, constant.map(|constant| (ty, constant)));
            return Ok(());
        }
        match op {
            Op::Capability => check_capability(word(0)?)?,
            Op::MemoryModel => {
                require(
                    word(0)? == AddressingModel::Physical64 as u32,
                    "only 64-bit physical addresses are supported",
                )?;
            }
            Op::ExtInstImport => {
                let name = instruction.string(1)?.0;
                if !INSTRUCTION_SETS.contains(&name.as_str()) && !is_descriptive(&name) {
                    return refuse(format!("the instruction set `{name}` is not supported"));
                }
                self.sets.insert(word(0)?, name);
            }
            Op::EntryPoint => {
                require(word(0)? == ExecutionModel::Kernel as u32, "it is a shader, and only kernels can be run")?;
                self.entry_points.push((word(1)?, instruction.string(2)?.0));
            }
            Op::ExecutionMode | Op::ExecutionModeId => self.modes.entry(word(0)?).or_default().push(instruction),
            Op::Name => _ = self.names.insert(word(0)?, instruction.string(1)?.0),
            Op::Variable => self.read_variable(instruction)?,
            Op::ExtInst if self.sets.get(&word(2)?).is_some_and(|set| is_descriptive(set)) => {}
            _ if only_describes(op) => {}
            _ => return refuse("it is not supported"),
        }
        Ok(())
    }

    fn read_variable(&mut self, declaration: Instruction<'a>) -> Result<()> {
        let (pointer, id, space) = (declaration.word(0)?, declaration.word(1)?, space_of(declaration.word(2)?)?);
        self.require_new(id)?;
        let (ty, initializer) = (self.pointee(pointer)?, declaration.word(3).ok());
        require(self.ty(pointer)?.kind == Kind::Pointer(space, ty) && space != Space::Generic, WRONG_TYPES)?;
        self.variables.insert(id, Variable { space, ty, initializer, declaration });
        self.constants.insert(id, Ok((pointer, Constant::Address(id, 0))));
        self.symbols.push(id);
        Ok(())
    }

    fn read_function(
        &mut self,
        declaration: Instruction<'a>,
        rest: &mut impl Iterator<Item = Instruction<'a>>,
    ) -> Result<()> {
        let (id, mut function) = (declaration.word(1)?, Function { declaration, parameters: Vec::new(), body: None });
        self.require_new(id)?;
        for instruction in rest {
            if instruction.is(Op::FunctionEnd) {
                self.functions.insert(id, function);
                self.symbols.push(id);
                return Ok(());
            } else if instruction.is(Op::FunctionParameter) && function.body.is_none() {
                function.parameters.push((instruction.word(1)?, instruction.word(0)?));
            } else if instruction.is(Op::Label) {
                function.body.get_or_insert(instruction.position);
            }
        }
        refuse("the function has no end")
    }
}

fn check_capability(number: u32) -> Result<()> {
    match Capability::from_u32(number) {
        Some(capability) if environment::allows(capability) => Ok(()),
        Some(Capability::Shader) => refuse("the capability Shader is not supported: only kernels can be run"),
        Some(capability) => refuse(format!("the capability {capability:?} is not supported")),
        None => refuse(format!("the capability {number} is not known")),
    }
}

/// Whether an instruction has no effect of its own.
#[rustfmt::skip]
pub(crate) fn only_describes(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Nop | Extension | Source | SourceContinued | SourceExtension | String | MemberName | ModuleProcessed | Line | NoLine
            | Decorate | DecorateId | DecorateString | MemberDecorate | MemberDecorateString | DecorationGroup
            | GroupDecorate | GroupMemberDecorate | AliasDomainDeclINTEL | AliasScopeDeclINTEL | AliasScopeListDeclINTEL
            | SelectionMerge | LoopMerge | LoopControlINTEL | LifetimeStart | LifetimeStop | AssumeTrueKHR
    )
}
