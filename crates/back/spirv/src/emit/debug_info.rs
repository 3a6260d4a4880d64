//! Declares files, scopes, variables and types in `NonSemantic.Shader.DebugInfo.100`, each when it is first needed.
//!
//! Every number in that instruction set is the id of a constant.

use abreast_ir::shader::{Count, Handle, Resource, ScopeKind};
use abreast_ir::{Layout, LayoutData, Scalar, Span, Type};
use rustc_hash::FxHashMap;
use spirv::{NonsemanticShaderDebuginfo100Op as Debug, Op, SourceLanguage};

use super::Emitter;
use super::source::pieces;
use crate::reflect::scalar_name;
use crate::writer::Id;

// The instruction set's flags.
const PUBLIC: u32 = 3;
const LOCAL: u32 = 4;
const DEFINITION: u32 = 8;

/// The tag of a composite type that is a struct.
const STRUCTURE: u32 = 1;

/// What has been declared so far.
#[derive(Default)]
pub struct DebugInfo {
    /// The instruction set, the compilation unit and its main file, once that is described.
    set: Id,
    unit: Id,
    main_file: Id,
    files: FxHashMap<String, Id>,
    scopes: FxHashMap<u32, Id>,
    variables: FxHashMap<u32, Id>,
    types: FxHashMap<Layout, Id>,
    /// By its declaration, the index of each function's scope, and whether it has been given its code.
    functions: FxHashMap<Span, (u32, bool)>,
}

impl Emitter<'_> {
    /// The result type and the operands of an `OpExtInst`.
    pub fn debug_instruction(&mut self, op: Debug, operands: &[Id]) -> (Id, Vec<u32>) {
        (self.writer.void(), [&[self.debug_info.set, op as u32], operands].concat())
    }

    /// Declares something, unless an equal declaration exists.
    pub fn debug(&mut self, op: Debug, operands: &[Id]) -> Id {
        let (void, operands) = self.debug_instruction(op, operands);
        self.writer.declare(Op::ExtInst, Some(void), &operands)
    }

    pub fn distinct_debug(&mut self, op: Debug, operands: &[Id]) -> Id {
        let (void, operands) = self.debug_instruction(op, operands);
        self.writer.distinct(Op::ExtInst, Some(void), &operands)
    }

    fn numbers<const N: usize>(&mut self, numbers: [u32; N]) -> [Id; N] {
        numbers.map(|number| self.writer.number(number))
    }

    /// Declares a file. The first is the main one.
    pub fn describe_file(&mut self, name: &str, text: Option<&str>) -> Id {
        self.debug_info.set = self.import("NonSemantic.Shader.DebugInfo.100");
        let mut strings = vec![self.writer.string(name)];
        strings.extend(text.into_iter().flat_map(pieces).map(|piece| self.writer.string(piece)));
        let (own, continued) = strings.split_at(strings.len().min(2));
        let file = self.distinct_debug(Debug::DebugSource, own);
        continued.iter().for_each(|&piece| _ = self.distinct_debug(Debug::DebugSourceContinued, &[piece]));
        if self.debug_info.files.is_empty() {
            let [version, dwarf_version, language] = self.numbers([1, 4, SourceLanguage::HLSL as u32]);
            self.debug_info.unit = self.debug(Debug::DebugCompilationUnit, &[version, dwarf_version, file, language]);
            self.debug_info.main_file = file;
            for (scope, index) in self.module.shaders.scopes.iter().zip(0..) {
                if matches!(scope.kind, ScopeKind::Function { .. }) {
                    self.debug_info.functions.entry(scope.span).or_insert((index, false));
                }
            }
        }
        self.debug_info.files.insert(name.to_owned(), file);
        file
    }

    /// The file, line and column of a span; of the default one, the start of the main file.
    pub fn debug_place(&mut self, span: Span) -> [Id; 3] {
        let Some(location) = self.location(span) else {
            let one = self.writer.number(1);
            return [self.debug_info.main_file, one, one];
        };
        let known = self.debug_info.files.get(location.file).copied();
        let file = known.unwrap_or_else(|| self.describe_file(location.file, None));
        let [line, column] = self.numbers([location.line, location.column]);
        [file, line, column]
    }

    pub fn debug_scope(&mut self, index: u32) -> Id {
        if let Some(&known) = self.debug_info.scopes.get(&index) {
            return known;
        }
        let scope = &self.module.shaders.scopes[index as usize];
        let [file, line, column] = self.debug_place(scope.span);
        let id = match &scope.kind {
            &ScopeKind::Block { parent } => {
                let parent = self.debug_scope(parent);
                self.debug(Debug::DebugLexicalBlock, &[file, line, column, parent])
            }
            ScopeKind::Function { name, result, parameters } => {
                let (name, flags) = (self.writer.string(name), self.writer.number(PUBLIC));
                let result = result.map(|result| self.debug_type(result)).unwrap_or_else(|| self.writer.void());
                let mut signature = vec![flags, result];
                signature.extend(parameters.iter().map(|&parameter| self.debug_type(parameter)));
                let (ty, unit) = (self.debug(Debug::DebugTypeFunction, &signature), self.debug_info.unit);
                self.distinct_debug(Debug::DebugFunction, &[name, ty, file, line, column, unit, name, flags, line])
            }
        };
        self.debug_info.scopes.insert(index, id);
        id
    }

    /// The scope of the function that is declared at a span, if it has one, and whether it is asked for the first time.
    pub fn function_scope(&mut self, span: Span) -> Option<(Id, bool)> {
        let (index, was_asked) = self.debug_info.functions.get_mut(&span)?;
        let (index, is_first) = (*index, !std::mem::replace(was_asked, true));
        Some((self.debug_scope(index), is_first))
    }

    pub fn describe_entry_point(&mut self, function: Id) {
        let compiler = self.writer.string(concat!("abreast ", env!("CARGO_PKG_VERSION")));
        let flags = self.writer.string(self.options.debug.flags.as_deref().unwrap_or_default());
        self.debug(Debug::DebugEntryPoint, &[function, self.debug_info.unit, compiler, flags]);
    }

    pub fn debug_variable(&mut self, index: u32) -> Id {
        if let Some(&known) = self.debug_info.variables.get(&index) {
            return known;
        }
        let variable = &self.module.shaders.source_variables[index as usize];
        let (name, ty) = (self.writer.string(&variable.name), self.debug_type(variable.layout));
        let [file, line, column] = self.debug_place(variable.span);
        let mut operands =
            vec![name, ty, file, line, column, self.debug_scope(variable.scope), self.writer.number(LOCAL)];
        operands.extend(variable.parameter.map(|position| self.writer.number(position)));
        let id = self.debug(Debug::DebugLocalVariable, &operands);
        self.debug_info.variables.insert(index, id);
        id
    }

    pub fn describe_global(&mut self, variable: Id, name: &str, layout: Option<Layout>, span: Span) {
        if let Some(layout) = layout.filter(|_| self.options.debug.scopes) {
            let ty = self.debug_type(layout);
            self.debug_global(variable, name, ty, span);
        }
    }

    /// Describes the variable of a resource, or of that element of it.
    pub fn describe_resource(&mut self, variable: Id, resource: &Resource, element: Option<u32>) {
        if !self.options.debug.scopes {
            return;
        }
        let one = match resource.handle {
            Handle::Buffer(buffer) if matches!(self.module.layouts[buffer.contents], LayoutData::Struct { .. }) => {
                self.debug_type(buffer.contents)
            }
            handle => self.opaque_type(handle),
        };
        let ty = match resource.count {
            Count::Array(length) if element.is_none() => self.debug_array(one, length),
            Count::Unbounded | Count::Heap => self.debug_array(one, 0),
            Count::One | Count::Array(_) => one,
        };
        let index = element.map(|element| format!("[{element}]")).unwrap_or_default();
        self.debug_global(variable, &format!("{}{index}", resource.name), ty, resource.span);
    }

    fn debug_global(&mut self, variable: Id, name: &str, ty: Id, span: Span) {
        let (name, [file, line, column]) = (self.writer.string(name), self.debug_place(span));
        let (unit, flags) = (self.debug_info.unit, self.writer.number(DEFINITION));
        self.debug(Debug::DebugGlobalVariable, &[name, ty, file, line, column, unit, name, variable, flags]);
    }

    fn debug_type(&mut self, layout: Layout) -> Id {
        if let Some(&known) = self.debug_info.types.get(&layout) {
            return known;
        }
        let module = self.module;
        let id = match &module.layouts[layout] {
            &LayoutData::Value { ty, signed } => match module.shaders.handle(ty) {
                Some(&handle) => self.opaque_type(handle),
                None => self.debug_numbers(ty, signed),
            },
            &LayoutData::Matrix { scalar, count, length, .. } => {
                let vector = self.debug_numbers(Type::vector(scalar, length), false);
                let (count, by_columns) =
                    (self.writer.number(count.into()), self.writer.constant(Type::BOOL, false, 1));
                self.debug(Debug::DebugTypeMatrix, &[vector, count, by_columns])
            }
            &LayoutData::Array { element, length, .. } => {
                let element = self.debug_type(element);
                self.debug_array(element, length.unwrap_or(0))
            }
            LayoutData::Struct { name, fields, size } => {
                let [file, line, column] = self.debug_place(Span::default());
                let describe = |field: &abreast_ir::Field| {
                    let (name, ty) = (self.writer.string(&field.name), self.debug_type(field.layout));
                    let extent = self.extent(self.node(field.layout, false));
                    let [offset, size, flags] = self.numbers([bits(field.offset), bits(extent), PUBLIC]);
                    self.debug(Debug::DebugTypeMember, &[name, ty, file, line, column, offset, size, flags])
                };
                let members: Vec<Id> = fields.iter().map(describe).collect();
                let size = self.writer.number(bits(*size));
                self.debug_struct(name, size, &members)
            }
        };
        self.debug_info.types.insert(layout, id);
        id
    }

    fn debug_numbers(&mut self, ty: Type, signed: bool) -> Id {
        let scalar = ty.scalar();
        let encoding = match scalar {
            Scalar::Bool => 2,
            _ if scalar.is_float() => 3,
            _ if signed => 4,
            _ => 6,
        };
        let name = self.writer.string(scalar_name(scalar, signed));
        let [size, encoding, flags] = self.numbers([bits(scalar.size()), encoding, 0]);
        let basic = self.debug(Debug::DebugTypeBasic, &[name, size, encoding, flags]);
        if ty.count() == 1 {
            return basic;
        }
        let count = self.writer.number(ty.count().into());
        self.debug(Debug::DebugTypeVector, &[basic, count])
    }

    /// An array, of no fixed length if `length` is zero.
    fn debug_array(&mut self, element: Id, length: u32) -> Id {
        let length = self.writer.number(length);
        self.debug(Debug::DebugTypeArray, &[element, length])
    }

    fn debug_struct(&mut self, name: &str, size: Id, members: &[Id]) -> Id {
        let (name, [tag, flags]) = (self.writer.string(name), self.numbers([STRUCTURE, PUBLIC]));
        let [file, line, column] = self.debug_place(Span::default());
        let head = [name, tag, file, line, column, self.debug_info.unit, name, size, flags];
        self.debug(Debug::DebugTypeComposite, &[&head, members].concat())
    }

    /// The instruction set marks an opaque type by an `@` before its name, and gives it no size.
    fn opaque_type(&mut self, handle: Handle) -> Id {
        let name = match handle {
            Handle::Texture(_) | Handle::Combined(_) => "@texture",
            Handle::Sampler { .. } => "@sampler",
            Handle::Buffer(_) => "@buffer",
            _ => "@object",
        };
        let no_size = self.debug(Debug::DebugInfoNone, &[]);
        self.debug_struct(name, no_size, &[])
    }
}

fn bits(bytes: u32) -> u32 {
    bytes.saturating_mul(8)
}
