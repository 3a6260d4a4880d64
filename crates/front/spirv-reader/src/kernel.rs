//! Describes a kernel to the host, and gives it a function whose structs come from the host.

use abreast_clstd::SUB_GROUP_SIZES;
use abreast_ir::{
    Builder, DataType, Function, FunctionId, Kernel, Op as Ir, Parameter, ParameterKind, Qualifiers, Scalar, SlotData,
    Space, Span, Type,
};
use spirv::{Decoration, ExecutionMode, FunctionParameterAttribute as Attribute, Op};

use crate::binary::Instruction;
use crate::types::Kind;
use crate::unit::Unit;
use crate::{Id, Result, refuse, require};

impl Unit<'_> {
    /// The function that holds an entry point's code: compilers make entry points that only call another.
    pub(crate) fn behind_entry(&self, entry: Id) -> Result<Id> {
        let function = self.function(entry)?;
        let body = function.body.map_or_else(|| refuse("a kernel has no body"), Ok)?;
        let mut instructions = self.binary.instructions_from(body).skip(1);
        if let (Some(call), Some(last)) = (instructions.next(), instructions.next())
            && call.is(Op::FunctionCall)
            && last.is(Op::Return)
            && let [_, _, callee, ref arguments @ ..] = *call.operands
            && arguments.iter().eq(function.parameters.iter().map(|(id, _)| id))
            && self.functions.get(&callee).is_some_and(|it| it.body.is_some() && it.parameters.len() == arguments.len())
        {
            return Ok(callee);
        }
        Ok(entry)
    }

    /// The type of the object that a parameter stands for, if its callee gets the address of a copy.
    pub(crate) fn copied_type(&self, (id, ty): (Id, Id)) -> Result<Option<Id>> {
        if self.decorations.has_attribute(id, Attribute::ByVal) {
            require(self.ty(ty)?.lowered()? == Type::Pointer(Space::Private), "a `ByVal` parameter is not private")?;
            return self.pointee(ty).map(Some);
        }
        Ok(self.ty(ty)?.is_aggregate().then_some(ty))
    }

    pub(crate) fn describe(&self, entry: Id, name: &str, function: FunctionId) -> Result<Kernel> {
        let (own, inner) = (self.function(entry)?, self.function(self.behind_entry(entry)?)?);
        require(self.ty(inner.result_type())?.kind == Kind::Void, "a kernel returns a value")?;
        let mut kernel = Kernel {
            name: name.into(),
            function,
            parameters: Vec::new(),
            required_local_size: None,
            wave_size: None,
            faults_on_dropped_write: true,
            allows_short_groups: true,
            attributes: String::new(),
            span: Span::default(),
        };
        for (index, (&(outer, _), &parameter)) in own.parameters.iter().zip(&inner.parameters).enumerate() {
            let name = self.names.get(&outer).or(self.names.get(&parameter.0)).filter(|name| !name.is_empty());
            kernel
                .parameters
                .push(self.describe_parameter(name.map_or_else(|| index.to_string(), String::clone), parameter)?);
        }
        for &mode in self.modes.get(&entry).into_iter().flatten() {
            self.apply_mode(&mut kernel, mode).map_err(|error| mode.blame(error))?;
        }
        Ok(kernel)
    }

    fn apply_mode(&self, kernel: &mut Kernel, instruction: Instruction) -> Result<()> {
        let number = |index: usize| match instruction.word(2 + index)? {
            id if instruction.is(Op::ExecutionModeId) => Ok(self.constant_number(id)?.min(u32::MAX.into()) as u32),
            literal => Ok(literal),
        };
        match ExecutionMode::from_u32(instruction.word(1)?) {
            Some(ExecutionMode::LocalSize | ExecutionMode::LocalSizeId) => {
                let size = [number(0)?, number(1)?, number(2)?];
                require(!size.contains(&0), "a work-group has no work-items")?;
                kernel.required_local_size = Some(size);
            }
            Some(ExecutionMode::SubgroupSize) => {
                require(SUB_GROUP_SIZES.contains(&number(0)?), "a sub-group has 4, 8, 16 or 32 work-items")?;
                kernel.wave_size = Some(number(0)?);
            }
            Some(
                mode @ (ExecutionMode::Initializer
                | ExecutionMode::Finalizer
                | ExecutionMode::SubgroupsPerWorkgroup
                | ExecutionMode::SubgroupsPerWorkgroupId
                | ExecutionMode::DenormFlushToZero
                | ExecutionMode::RoundingModeRTZ),
            ) => return refuse(format!("the execution mode {mode:?} is not supported")),
            _ => {}
        }
        Ok(())
    }

    fn describe_parameter(&self, name: String, parameter @ (id, ty): (Id, Id)) -> Result<Parameter> {
        let has = |attribute| self.decorations.has_attribute(id, attribute);
        let data = |ty: Id| self.data_type(ty, !has(Attribute::Zext));
        let (kind, type_name) = match (self.copied_type(parameter)?, &self.ty(ty)?.kind) {
            (Some(object), _) => (ParameterKind::Value(bytes(self.ty(object)?.size)), self.type_name(object)),
            (_, Kind::Numbers(numbers)) if numbers.scalar() != Scalar::Bool => {
                (ParameterKind::Value(data(ty)), self.type_name(ty))
            }
            (_, &Kind::Pointer(Space::Global, to)) => (ParameterKind::Global(data(to)), self.type_name(to) + "*"),
            (_, &Kind::Pointer(Space::Constant, to)) => (ParameterKind::Constant(data(to)), self.type_name(to) + "*"),
            (_, &Kind::Pointer(Space::Local, to)) => (ParameterKind::Local(data(to)), self.type_name(to) + "*"),
            (_, &Kind::Image(shape, access)) => (ParameterKind::Image(shape, access), "image".into()),
            (_, Kind::Sampler) => (ParameterKind::Sampler, "sampler_t".into()),
            _ => return refuse(format!("the parameter `{name}` has a type that a host cannot give")),
        };
        let is_pointer = type_name.ends_with('*');
        let qualifiers = Qualifiers {
            constant: is_pointer && has(Attribute::NoWrite),
            restrict: is_pointer && (has(Attribute::NoAlias) || self.decorations.has(id, Decoration::Restrict)),
            volatile: is_pointer && self.decorations.has(id, Decoration::Volatile),
        };
        Ok(Parameter { name, type_name, kind, qualifiers })
    }

    /// SPIR-V's integers have no sign, so the caller guesses one.
    fn data_type(&self, ty: Id, signed: bool) -> DataType {
        match self.ty(ty).map(|data| (&data.kind, data.size)) {
            Ok((Kind::Numbers(ty), size)) if ty.scalar() != Scalar::Bool => DataType::Numbers {
                scalar: ty.scalar(),
                signed: signed && ty.scalar().is_integer(),
                count: ty.count(),
                size,
            },
            other => bytes(other.map_or(1, |(_, size)| size)),
        }
    }

    fn type_name(&self, ty: Id) -> String {
        let Ok(numbers) = self.numbers(ty) else {
            return self.names.get(&ty).cloned().unwrap_or_else(|| "void".into());
        };
        let base = abreast_clstd::Base::of(numbers.scalar(), true).name();
        if numbers.count() == 1 { base.into() } else { format!("{base}{}", numbers.count()) }
    }

    /// A function that copies a kernel's structs from the host and calls its code, unless it has no structs.
    pub(crate) fn receiver(&self, code: Id, callee: FunctionId) -> Result<Option<Function>> {
        let (mut types, mut objects) = (Vec::new(), Vec::new());
        for &parameter in &self.function(code)?.parameters {
            let object = self.copied_type(parameter)?.map(|object| self.ty(object)).transpose()?;
            types.push(if object.is_some() {
                Type::Pointer(Space::Constant)
            } else {
                self.ty(parameter.1)?.lowered()?
            });
            objects.push(object);
        }
        if objects.iter().all(Option::is_none) {
            return Ok(None);
        }
        let mut function = Function::new("", &types, &[]);
        let mut arguments = function.parameters().to_vec();
        let mut builder = Builder::new(&mut function);
        for (argument, object) in arguments.iter_mut().zip(objects) {
            let Some(object) = object else { continue };
            let (size, align) = (object.size.max(1), object.align);
            let copy =
                builder.slot(SlotData { name: "argument".into(), size, align, layout: None, span: Span::default() });
            builder.effect(Ir::Copy { size, align: align as u16 }, &[copy, *argument]);
            *argument = copy;
        }
        builder.effect(Ir::Call(callee), &arguments);
        builder.return_(&[]);
        Ok(Some(function))
    }
}

fn bytes(size: u32) -> DataType {
    DataType::Bytes { size: size.max(1), members: Vec::new() }
}
