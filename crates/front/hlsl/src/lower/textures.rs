//! Sampling, fetching, writing and measuring textures.

use abreast_ir::shader::{Inputs, ShaderOp};
use abreast_ir::{self as ir, Op, Value};

use super::arithmetic::scalar_of;
use super::copies::Stream;
use super::layouts::value_scalar;
use super::places::Place;
use super::{Lowering, Rows};
use crate::intrinsics::{Intrinsic, Operation};
use crate::objects::{Object, ObjectKind, Texture};
use crate::types::{Scalar, Type};

/// The roles that are optional operands, in the order that the IR wants them.
const INPUTS: &[(&str, Inputs)] = &[
    ("compare", Inputs::COMPARE),
    ("bias", Inputs::BIAS),
    ("level", Inputs::LEVEL),
    ("mip", Inputs::LEVEL),
    ("gradient", Inputs::GRADIENTS),
    ("offset", Inputs::OFFSET),
    ("offsets", Inputs::FOUR_OFFSETS),
    ("sample", Inputs::SAMPLE),
    ("clamp", Inputs::MIN_LEVEL),
];

/// The type of a component as texture operations give and take it.
fn widened(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::Float16 => Scalar::Float,
        Scalar::Int16 => Scalar::Int,
        Scalar::Uint16 | Scalar::Bool => Scalar::Uint,
        other => other,
    }
}

/// A method's inputs by role.
struct Roles(Vec<(&'static str, Value)>);

impl Roles {
    fn all(&self, role: &str) -> impl Iterator<Item = Value> {
        self.0.iter().filter(move |entry| entry.0 == role).map(|entry| entry.1)
    }

    fn get(&self, role: &str) -> Option<Value> {
        self.all(role).next()
    }
}

impl Lowering<'_, '_> {
    /// A texture's shape, the type of its texels, and that of their components in operations.
    fn describe(&self, texture: &Place) -> (Texture, Type, Scalar) {
        let Some(Object { kind: ObjectKind::Texture(shape), element, .. }) = self.types.object(texture.ty) else {
            unreachable!("the parser has checked it")
        };
        (shape, element, widened(self.types.first_scalar(element).unwrap_or(Scalar::Float)))
    }

    /// The first components of what a texture operation gave, as a `ty`.
    fn texel(&mut self, value: Value, scalar: Scalar, ty: Type) -> Place {
        let value = self.relaxed(scalar, value);
        let texel = Place::value(scalar.times(self.ir.ty(value).count()), value);
        if !ty.is_aggregate() {
            let whole = scalar.times(self.types.components(ty) as u8);
            let rows = self.convert(value.into(), texel.ty, whole);
            return Place::value(ty, self.convert(rows, whole, ty));
        }
        let result = self.slot("texel", ty);
        self.pour(&result, &mut Stream::from([texel]));
        result
    }

    pub(super) fn read_texel(&mut self, texture: &Place, coordinates: Value) -> Place {
        let (shape, element, scalar) = self.describe(texture);
        let mut operands = vec![self.load(texture)[0], coordinates];
        let inputs = match shape {
            _ if shape.has_levels() => Inputs::LEVEL,
            Texture { multisampled: true, .. } => Inputs::SAMPLE,
            _ => Inputs::NONE,
        };
        operands.extend((inputs != Inputs::NONE).then(|| self.number(0)));
        let value = self.shader(ShaderOp::Fetch(inputs), &operands, ir::Type::Vector(value_scalar(scalar), 4));
        self.observe(texture.ty, &[value]);
        self.texel(value, scalar, element)
    }

    pub(super) fn write_texel(&mut self, texture: &Place, coordinates: Value, rows: Rows) {
        let (shape, element, scalar) = self.describe(texture);
        let value = self.convert(rows, element, scalar.times(self.types.components(element) as u8))[0];
        let mut operands = vec![self.load(texture)[0], coordinates, value];
        operands.extend(shape.multisampled.then(|| self.number(0)));
        let inputs = if shape.multisampled { Inputs::SAMPLE } else { Inputs::NONE };
        self.ir.effect(Op::Shader(ShaderOp::WriteTexel(inputs)), &operands);
    }

    /// A texture's method. `arguments` begin with the texture.
    pub(super) fn texture_method(&mut self, intrinsic: &Intrinsic, arguments: &[Place], ty: Type) -> Place {
        let (shape, _, mut scalar) = self.describe(&arguments[0]);
        let texture = self.load(&arguments[0])[0];
        let (mut roles, mut outputs) = (Roles(Vec::new()), Vec::new());
        for (parameter, argument) in intrinsic.parameters(Some(shape)).zip(&arguments[1..]) {
            if parameter.output {
                outputs.push(argument.clone());
            } else {
                roles.0.push((parameter.role, self.load(argument)[0]));
            }
        }
        let mut operands = vec![texture];
        match intrinsic.operation {
            Operation::Dimensions => return self.dimensions(texture, shape, roles.get("mip"), &outputs),
            Operation::SampleCount => {
                return Place::value(ty, self.shader(ShaderOp::TextureSamples, &operands, ir::Type::I32));
            }
            Operation::LevelOfDetail { clamped } => {
                operands.extend(roles.0.iter().map(|role| role.1));
                let levels =
                    self.shader(ShaderOp::TextureLevelOfDetail, &operands, ir::Type::Vector(ir::Scalar::F32, 2));
                return Place::value(ty, self.ir.extract(levels, u8::from(!clamped)));
            }
            Operation::SampleLevelZero => roles.0.push(("level", self.ir.float(ir::Type::F32, 0.0))),
            Operation::LoadTexel => {
                let mut location = self.scalars(roles.0[0].1.into());
                roles.0.extend(location.pop().map(|level| ("mip", level)));
                roles.0.push(("position", self.ir.construct(&location)));
            }
            Operation::FetchTexel if roles.get("position").is_none() => {
                roles.0.push(("position", self.ir.constant(ir::Type::Vector(ir::Scalar::I32, 2), 0)));
            }
            _ => {}
        }
        operands.extend(["sampler", "coordinate", "position"].iter().filter_map(|role| roles.get(role)));
        let mut inputs = Inputs::NONE;
        for &(role, input) in INPUTS {
            // An offset of zero only stands in front of later arguments.
            for value in
                roles.all(role).filter(|&value| role != "offset" || self.ir.function.as_constant(value) != Some(0))
            {
                inputs = inputs | input;
                operands.push(value);
            }
        }
        let (op, count) = match intrinsic.operation {
            Operation::Gather(1..) if inputs.has(Inputs::COMPARE) => {
                self.error("Vulkan can gather with a comparison from the red component only");
                return Place::value(ty, self.undefined(ty));
            }
            Operation::Gather(component) => (ShaderOp::Gather(inputs, component), 4),
            Operation::LoadTexel | Operation::FetchTexel => (ShaderOp::Fetch(inputs), 4),
            _ if inputs.has(Inputs::COMPARE) => (ShaderOp::Sample(inputs), 1),
            _ => (ShaderOp::Sample(inputs), 4),
        };
        if count == 1 {
            scalar = scalar_of(ty);
        }
        let results = [ir::Type::vector(value_scalar(scalar), count), ir::Type::I32];
        let instruction = self.ir.instruction(Op::Shader(op), &operands, &results[..1 + outputs.len()]);
        let results = self.ir.function.results(instruction).to_vec();
        self.observe(arguments[0].ty, &results);
        self.give(&outputs, &results[1..]);
        self.texel(results[0], scalar, ty)
    }

    fn dimensions(&mut self, texture: Value, shape: Texture, level: Option<Value>, outputs: &[Place]) -> Place {
        let mut operands = vec![texture];
        operands.extend(level.or_else(|| shape.has_levels().then(|| self.number(0))));
        let size = self.shader(ShaderOp::TextureSize, &operands, ir::Type::vector(ir::Scalar::I32, shape.extents()));
        let mut values = self.ir.components(size);
        if outputs.len() > values.len() {
            let count = if shape.multisampled { ShaderOp::TextureSamples } else { ShaderOp::TextureLevels };
            values.push(self.shader(count, &[texture], ir::Type::I32));
        }
        self.give(outputs, &values)
    }

    /// Stores `uint`s in output arguments.
    pub(super) fn give(&mut self, outputs: &[Place], values: &[Value]) -> Place {
        outputs.iter().zip(values).for_each(|(output, &value)| self.copy(output, &Place::value(Type::UINT, value)));
        Place::VOID
    }
}
