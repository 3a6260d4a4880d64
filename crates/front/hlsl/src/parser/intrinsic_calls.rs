//! Matches a call against the signatures of intrinsics.

use abreast_source::Span;

use super::Parser;
use super::functions::Body;
use super::scopes::{Entity, Scope};
use crate::ast::{Declaration, ExprId, ExprKind, Function, FunctionId, Modifiers, Number, Storage};
use crate::intrinsics::{self, Class, Intrinsic, Operation, Parameter};
use crate::objects::{Object, ObjectKind, Texture};
use crate::report::Result;
use crate::tokens::{Kind, Token, split_library};
use crate::types::{Numeric, Scalar, Shape, TemplateArgument, Type};

/// A signature that fits a call.
pub struct Match {
    row: &'static Intrinsic,
    /// A parameter and its type for each argument, the object included.
    parameters: Vec<(Parameter, Type)>,
    result: Type,
    pub cost: u64,
}

/// What the generic words of a signature stand for.
struct Generics<'t> {
    scalar: Scalar,
    shape: Shape,
    object: Option<Object>,
    given: &'t [TemplateArgument],
}

const OBJECT: Parameter = Parameter { role: "any", output: false, in_place: false, optional: false };
const LIBRARY_PARAMETERS: [&str; 8] = ["a", "b", "c", "d", "e", "f", "g", "h"];

fn texture_of(object: Option<Object>) -> Option<Texture> {
    if let ObjectKind::Texture(texture) = object?.kind { Some(texture) } else { None }
}

/// The operands' shapes and the result's in `mul`, whose inner dimension is the smaller of the two.
fn product_shapes(left: Shape, right: Shape) -> [Shape; 3] {
    use Shape::{Matrix, Scalar, Vector};
    match (left, right) {
        (Scalar, shape) | (shape, Scalar) => [left, right, shape],
        (Vector(a), Vector(b)) => [Vector(a.min(b)), Vector(a.min(b)), Scalar],
        (Vector(a), Matrix(b, columns)) => [Vector(a.min(b)), Matrix(a.min(b), columns), Vector(columns)],
        (Matrix(rows, a), Vector(b)) => [Matrix(rows, a.min(b)), Vector(a.min(b)), Vector(rows)],
        (Matrix(rows, a), Matrix(b, columns)) => {
            [Matrix(rows, a.min(b)), Matrix(a.min(b), columns), Matrix(rows, columns)]
        }
    }
}

impl<'a> Parser<'a> {
    /// A built-in object's method. The object is the first argument.
    pub(super) fn call_method(
        &mut self,
        name: &str,
        given: &[TemplateArgument],
        arguments: Vec<ExprId>,
        span: Span,
    ) -> Result<ExprId> {
        let ty = self.ty(arguments[0]);
        let object = self.program.types.object(ty);
        let rows = object.map_or(&[][..], |object| intrinsics::methods(object.kind, name));
        if rows.is_empty() {
            return Err(self.unknown_name(name, span, format!("`{}` has no method `{name}`", self.type_name(ty))));
        }
        let given = self.plain_arguments(given.to_vec())?;
        match self.best_intrinsic(rows, object, &given, &arguments) {
            Some(found) => self.call_intrinsic(found, arguments, span),
            None => Err(self.no_overload(name, &arguments[1..], span)),
        }
    }

    pub(super) fn best_intrinsic(
        &mut self,
        rows: &'static [Intrinsic],
        object: Option<Object>,
        given: &[TemplateArgument],
        arguments: &[ExprId],
    ) -> Option<Match> {
        rows.iter().filter_map(|row| self.match_row(row, object, given, arguments)).min_by_key(|found| found.cost)
    }

    fn match_row(
        &mut self,
        row: &'static Intrinsic,
        object: Option<Object>,
        given: &[TemplateArgument],
        arguments: &[ExprId],
    ) -> Option<Match> {
        if !given.is_empty() && !row.takes_type() {
            return None;
        }
        let mut words = object.map(|_| OBJECT).into_iter().chain(row.parameters(texture_of(object))).peekable();
        let mut parameters = Vec::with_capacity(arguments.len());
        for &argument in arguments {
            let word = if words.peek()?.role == "..." { OBJECT } else { words.next()? };
            parameters.push((word, self.ty(argument)));
        }
        if words.next().is_some_and(|word| !word.optional && word.role != "...") {
            return None;
        }
        let (scalar, shape) = self.unify(row.class, &parameters, arguments)?;
        let generics = Generics { scalar, shape, object, given };
        for (word, ty) in &mut parameters {
            *ty = self.word_type(*word, Some(*ty), &generics)?;
        }
        let result = match row.operation {
            Operation::Multiply => {
                let (left, right) = (self.ty(arguments[0]).numeric()?, self.ty(arguments[1]).numeric()?);
                let scalar = row.class.admit(left.scalar.common(right.scalar))?;
                let [left, right, result] = product_shapes(left.shape, right.shape).map(|shape| scalar.of(shape));
                (parameters[0].1, parameters[1].1) = (left, right);
                result
            }
            Operation::Transpose => {
                let Numeric { scalar, shape: Shape::Matrix(rows, columns) } = parameters[0].1.numeric()? else {
                    return None;
                };
                scalar.of(Shape::Matrix(columns, rows))
            }
            Operation::Determinant if shape.grid().0 != shape.grid().1 => return None,
            Operation::Dot if shape.grid().0 > 1 => return None,
            Operation::Math(math) if math.is_geometric() && shape.grid().0 > 1 => return None,
            Operation::Convert if self.program.types.kind(parameters[0].1)? != ObjectKind::Pointer => return None,
            _ if row.result().role == "any" => Some(parameters.last()?.1).filter(|ty| ty.numeric().is_none())?,
            _ => self.word_type(row.result(), None, &generics)?,
        };
        let mut cost = 0;
        for (&(word, ty), &argument) in parameters.iter().zip(arguments) {
            let modifiers = if word.output { Modifiers::OUT } else { Modifiers::IN };
            let each =
                self.argument_cost(self.ty(argument), ty, modifiers).filter(|&each| each == 0 || !word.in_place)?;
            cost += each + u64::from(word.role == "any");
        }
        Some(Match { row, parameters, result, cost })
    }

    /// What `T` and `*` stand for. An argument that is used in place decides alone, and outputs have no say.
    fn unify(&self, class: Class, parameters: &[(Parameter, Type)], arguments: &[ExprId]) -> Option<(Scalar, Shape)> {
        let (mut scalar, mut shape, mut largest) = (None, Shape::Scalar, 0);
        for (&(word, ty), &argument) in parameters.iter().zip(arguments).filter(|each| !each.0.0.output) {
            let (base, suffix) = word.parts();
            if base == "T" {
                let own = ty.numeric()?.scalar;
                scalar = Some(scalar.map_or(own, |scalar: Scalar| scalar.common(own)));
                if let ExprKind::Constant(Number::Int(value)) = self.program[argument].kind {
                    largest = largest.max(value);
                }
            }
            if suffix == "*" {
                shape = shape.common(ty.numeric()?.shape)?;
            }
            if word.in_place {
                break;
            }
        }
        let scalar = match (scalar, class) {
            (None, _) => return Some((Scalar::Int, shape)),
            (Some(Scalar::LiteralInt), Class::Number | Class::Integer | Class::Any) if largest > i32::MAX.into() => {
                if largest > u32::MAX.into() {
                    Scalar::Int64
                } else {
                    Scalar::Uint
                }
            }
            (Some(scalar), _) => scalar,
        };
        Some((class.admit(scalar)?, shape))
    }

    /// The type that a word of a signature stands for. `argument` is `None` for the result.
    fn word_type(&mut self, word: Parameter, argument: Option<Type>, generics: &Generics<'_>) -> Option<Type> {
        let types = &mut self.program.types;
        let (base, suffix) = word.parts();
        let numeric = match (base, generics.given) {
            ("T", _) => Numeric { scalar: generics.scalar, shape: Shape::Scalar },
            ("void", _) => return Some(Type::Void),
            ("any", _) => return argument.map(Type::concrete).filter(|&ty| ty != Type::Void),
            ("E", _) => return Some(generics.object?.element),
            ("C", _) => Numeric { scalar: types.first_scalar(generics.object?.element)?, shape: Shape::Scalar },
            ("X", &[TemplateArgument::Type(ty)]) => return Some(ty).filter(|&ty| types.is_plain_data(ty)),
            ("X", []) => {
                return Some(argument.map_or(Type::UINT, Type::concrete)).filter(|&ty| types.is_plain_data(ty));
            }
            ("X", _) => return None,
            ("pointer", &[TemplateArgument::Type(element), ref rest @ ..]) => {
                let number = if let [TemplateArgument::Value(alignment)] = *rest { alignment as u32 } else { 0 };
                return Some(types.intern_object(Object { number, ..Object::plain(ObjectKind::Pointer, element) }));
            }
            ("sampler", _) => {
                let own = argument.filter(|&ty| matches!(types.kind(ty), Some(ObjectKind::Sampler { .. })));
                let plain = Object::plain(ObjectKind::Sampler { comparison: false }, Type::Void);
                return Some(own.unwrap_or_else(|| types.intern_object(plain)));
            }
            ("RaytracingAccelerationStructure", _) => {
                return Some(types.intern_object(Object::plain(ObjectKind::AccelerationStructure, Type::Void)));
            }
            _ => match Numeric::from_name(base) {
                Some(Numeric { scalar: Scalar::Half, shape }) if self.options.native_16bit => {
                    Numeric { scalar: Scalar::Float16, shape }
                }
                Some(numeric) => numeric,
                None => {
                    let Ok(Some(Entity::Type(ty, _))) = self.predefined(base, false) else { return None };
                    return Some(ty);
                }
            },
        };
        let texture = texture_of(generics.object);
        Some(match suffix {
            "" => Type::Numeric(numeric),
            "*" => numeric.scalar.of(generics.shape),
            "@c" => numeric.scalar.times(texture?.coordinates()),
            "@a" => numeric.scalar.times(texture?.axes()),
            "@l" => numeric.scalar.times(texture?.coordinates() + 1),
            length => numeric.scalar.times(length.parse().ok()?),
        })
    }

    pub(super) fn call_intrinsic(&mut self, found: Match, mut arguments: Vec<ExprId>, span: Span) -> Result<ExprId> {
        for (argument, &(word, ty)) in arguments.iter_mut().zip(&found.parameters) {
            if word.output || word.in_place && matches!(found.row.operation, Operation::Atomic(_)) {
                self.require_writable(*argument)?;
            }
            if word.in_place {
                self.require_identity(*argument);
            } else if !word.output {
                *argument = self.convert(*argument, ty)?;
            }
        }
        self.check_address(&found, &arguments, span)?;
        let kind = match found.row.operation {
            Operation::Source(body) => ExprKind::Call(self.library_function(&found, body, span), arguments.into()),
            _ => ExprKind::Intrinsic(found.row, arguments.into()),
        };
        Ok(self.add(kind, found.result, span))
    }

    /// Refuses an alignment that cannot be one, and a cast of a pointer that promises more than is known.
    fn check_address(&mut self, found: &Match, arguments: &[ExprId], span: Span) -> Result<()> {
        let types = &self.program.types;
        let problem = match (found.row.operation, arguments) {
            (Operation::RawLoad, &[_, alignment]) | (Operation::RawStore, &[_, _, alignment]) => {
                let is_power = self.program.integer(alignment).is_some_and(|value| value.count_ones() == 1);
                (!is_power).then_some("an alignment must be a constant power of two")
            }
            (Operation::Convert, &[pointer]) => {
                types.object(self.ty(pointer)).zip(types.object(found.result)).and_then(|(from, to)| {
                    if from.number != 0 && to.number > from.number {
                        return Some("a cast cannot raise a pointer's alignment");
                    }
                    let is_unrelated = found.row.name == "static_pointer_cast"
                        && types.path_to_base(from.element, to.element).is_none();
                    is_unrelated
                        .then_some("`vk::static_pointer_cast` only leads to a base; use `vk::reinterpret_pointer_cast`")
                })
            }
            _ => None,
        };
        problem.map_or(Ok(()), |problem| Err(self.error(span, problem)))
    }

    /// The instance of an intrinsic that is written in HLSL. Its scope has no parent, so no name of the user's is seen.
    fn library_function(&mut self, found: &Match, body: &'static str, span: Span) -> FunctionId {
        let key = (found.row.name, found.parameters.iter().map(|parameter| parameter.1).collect());
        // An instance has the span of the call that it was made for, and an exception is reported at that.
        if let Some(&known) = self.library.get(&key).filter(|_| !self.options.keeps_exceptions) {
            return known;
        }
        let (mut parameters, mut parameter_names) = (Vec::new(), Vec::new());
        for (&(word, ty), text) in found.parameters.iter().zip(LIBRARY_PARAMETERS) {
            let modifiers = if word.output { Modifiers::OUT } else { Modifiers::IN };
            let declaration = Declaration { modifiers, ..Declaration::new(text, ty.concrete(), span) };
            parameters.push(self.new_variable(declaration, Storage::Parameter));
            parameter_names.push(Token { text, kind: Kind::Name, span });
        }
        let result = found.result.concrete();
        let declaration = Declaration::new(&format!("${}", found.row.name), result, span);
        let function = self.new_function(Function { declaration, parameters, is_method: false, body: None });
        let scope = self.scopes.push(Scope::default());
        self.define(scope, "R", Entity::Type(result, Modifiers::empty()));
        let start = self.tokens.len();
        split_library(body, span, &mut self.tokens);
        self.read_body(Body { function, start, scope, parameter_names, outer: Default::default() });
        self.library.insert(key, function);
        function
    }
}
