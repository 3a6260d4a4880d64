//! Links units by name, and lowers the functions and variables that the roots reach.

mod builtin;
mod expression;
mod flow_graph;
mod function;
mod kernel;
mod media;
mod memory;
mod overflow;
mod place;
mod statement;
mod subscript;

use crate::ast::{self, Data, Unit};
use abreast_ir::{Function, FunctionId, Global, GlobalId, Initializer, Linkage, Module, Relocation, Space, Span};
use abreast_source::{Diagnostic, Diagnostics, Sources, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

/// What to lower, along with all that it reaches.
#[derive(Clone, Copy, Debug)]
pub enum Roots<'a> {
    /// Every kernel. They become the module's kernels.
    Kernels {
        /// Whether each access to a member array's element gets an [`Op::Subscript`](abreast_ir::Op::Subscript).
        are_checked: bool,
        /// The symbols that units of another language import, if there are such units. Those that are defined here are
        /// exported, and what is not defined here is left as an import.
        foreign: Option<&'a [&'a str]>,
    },
    /// These functions, which become the module's first ones, in this order, and are exported.
    Named(&'a [&'a str]),
}

impl Roots<'_> {
    /// The kernels of a program that is all OpenCL C.
    pub const KERNELS: Self = Self::Kernels { are_checked: false, foreign: None };
}

/// Links `units`, which were read from `sources`, and lowers what `roots` reach. Gives `None` after an error.
pub fn lower(units: &[&Unit], sources: &Sources, roots: Roots<'_>, diagnostics: &mut Diagnostics) -> Option<Module> {
    let errors = diagnostics.error_count();
    let mut linker = Linker {
        units,
        sources,
        diagnostics,
        notes_subscripts: matches!(roots, Roots::Kernels { are_checked: true, .. }),
        module: Module::default(),
        external_functions: FxHashMap::default(),
        external_globals: FxHashMap::default(),
        functions: FxHashMap::default(),
        globals: FxHashMap::default(),
        queue: Vec::new(),
        exported: FxHashSet::default(),
        leaves_imports: matches!(roots, Roots::Kernels { foreign: Some(_), .. }),
        unfilled: Vec::new(),
        names: FxHashMap::default(),
    };
    linker.index_definitions();
    linker.add_roots(roots);
    while let Some(&definition) = linker.queue.get(linker.module.functions.len()) {
        let mut function = function::lower(&mut linker, definition);
        if linker.exported.contains(&linker.module.functions.next_id()) {
            function.linkage = Linkage::Export;
        }
        linker.module.functions.push(function);
    }
    while let Some((global, unit, data)) = linker.unfilled.pop() {
        linker.module.globals[global].initializer = Some(linker.initializer(unit, data));
    }
    abreast_clstd::fit_scratch(&mut linker.module);
    linker.refuse_recursion();
    (linker.diagnostics.error_count() == errors).then_some(linker.module)
}

/// A function with a body, or one that is left as an import.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Definition {
    unit: usize,
    function: ast::FunctionId,
    /// Whether its structs come from the host, in constant memory.
    takes_host_structs: bool,
}

struct Linker<'a> {
    units: &'a [&'a Unit],
    sources: &'a Sources,
    diagnostics: &'a mut Diagnostics,
    notes_subscripts: bool,
    module: Module,
    /// By name and, for an `overloadable` function, its parameters' types.
    external_functions: FxHashMap<(Symbol, String), Definition>,
    external_globals: FxHashMap<Symbol, (usize, ast::GlobalId)>,
    functions: FxHashMap<Definition, FunctionId>,
    globals: FxHashMap<(usize, ast::GlobalId), GlobalId>,
    /// What each function of the module is made from; the last ones may still be to lower.
    queue: Vec<Definition>,
    exported: FxHashSet<FunctionId>,
    leaves_imports: bool,
    /// The globals whose initializers are still to link.
    unfilled: Vec<(GlobalId, usize, &'a Data)>,
    /// How often each symbol has been given out.
    names: FxHashMap<&'a str, u32>,
}

impl<'a> Linker<'a> {
    fn key(&self, unit: usize, function: &ast::Function) -> (Symbol, String) {
        let overloaded = function.parameters.iter().filter(|_| function.is_overloadable);
        (function.name, overloaded.map(|p| self.units[unit].types.name(p.ty.plain(), self.sources) + ",").collect())
    }

    fn function_of(&self, definition: Definition) -> &'a ast::Function {
        &self.units[definition.unit].functions[definition.function]
    }

    fn defined_twice(&mut self, name: Symbol, span: Span, first: Span) {
        let error = Diagnostic::error(span, format!("`{}` is defined in two files", self.sources.text(name)));
        self.diagnostics.push(error.with_note(first, "it is also defined here").with_help("make it `static`"));
    }

    fn index_definitions(&mut self) {
        for (index, unit) in self.units.iter().enumerate().filter(|_| self.units.len() > 1) {
            for (id, function) in
                unit.functions.iter().filter(|(_, function)| function.body.is_some() && !function.is_static)
            {
                let definition = Definition { unit: index, function: id, takes_host_structs: false };
                let first = *self.external_functions.entry(self.key(index, function)).or_insert(definition);
                let may_repeat = !function.is_kernel && (function.is_inline || self.function_of(first).is_inline);
                if first != definition && !may_repeat {
                    self.defined_twice(function.name, function.span, self.function_of(first).span);
                }
            }
            for (id, global) in unit.globals.iter().filter(|(_, global)| global.is_external && global.data.is_some()) {
                if let Some((other, first)) = self.external_globals.insert(global.name, (index, id)) {
                    self.defined_twice(global.name, global.span, self.units[other].globals[first].span);
                }
            }
        }
    }

    fn add_roots(&mut self, roots: Roots<'_>) {
        let units = self.units;
        let defined = || {
            units.iter().enumerate().flat_map(|(unit, contents)| {
                let with_body = contents.functions.iter().filter(|(_, function)| function.body.is_some());
                with_body.map(move |(function, data)| (Definition { unit, function, takes_host_structs: false }, data))
            })
        };
        match roots {
            Roots::Kernels { foreign, .. } => {
                // They come first, so that they have their own names as symbols.
                self.export(defined(), foreign.unwrap_or_default());
                for (definition, function) in defined().filter(|(_, function)| function.is_kernel) {
                    let unit = self.units[definition.unit];
                    let takes_host_structs = function.parameters.iter().any(|p| unit.types.is_aggregate(p.ty));
                    let id = self.function_id(Definition { takes_host_structs, ..definition });
                    self.module.kernels.push(kernel::describe(unit, self.sources, function, id));
                }
            }
            Roots::Named(names) => {
                let by_name: FxHashMap<&str, Definition> =
                    defined().map(|(definition, f)| (self.sources.text(f.name), definition)).collect();
                for name in names {
                    match by_name.get(name) {
                        Some(&definition) => {
                            self.functions.insert(definition, FunctionId(self.queue.len() as u32));
                            self.exported.insert(FunctionId(self.queue.len() as u32));
                            self.queue.push(definition);
                        }
                        None => self.diagnostics.error(Span::default(), format!("there is no function named `{name}`")),
                    }
                }
            }
        }
    }

    fn export(&mut self, defined: impl Iterator<Item = (Definition, &'a ast::Function)>, names: &[&str]) {
        let wanted: FxHashSet<Symbol> = names.iter().filter_map(|name| self.sources.lookup(name)).collect();
        for (definition, _) in
            defined.filter(|(_, it)| !it.is_static && !it.is_overloadable && wanted.contains(&it.name))
        {
            let id = self.function_id(definition);
            self.exported.insert(id);
        }
        for (index, unit) in self.units.iter().enumerate().filter(|_| !wanted.is_empty()) {
            for (id, _) in
                unit.globals.iter().filter(|(_, it)| it.is_external && it.data.is_some() && wanted.contains(&it.name))
            {
                let global = self.global(index, id);
                self.module.globals[global].linkage = Linkage::Export;
            }
        }
    }

    fn function_id(&mut self, definition: Definition) -> FunctionId {
        *self.functions.entry(definition).or_insert_with(|| {
            self.queue.push(definition);
            FunctionId(self.queue.len() as u32 - 1)
        })
    }

    /// `name`, or if that is taken, `name` with a number.
    fn symbol(&mut self, name: &'a str) -> String {
        match *self.names.entry(name).and_modify(|uses| *uses += 1).or_insert(0) {
            0 => name.to_owned(),
            uses => format!("{name}.{uses}"),
        }
    }

    /// The function that a call reaches.
    fn callee(&mut self, unit: usize, id: ast::FunctionId, span: Span) -> Option<FunctionId> {
        let declared = &self.units[unit].functions[id];
        let own = Definition { unit, function: id, takes_host_structs: false };
        let definition = match declared.body {
            Some(_) => Some(own),
            None => self.external_functions.get(&self.key(unit, declared)).copied().filter(|_| !declared.is_static),
        };
        let name = self.sources.text(declared.name);
        let error = match definition.or(Some(own).filter(|_| self.leaves_imports && !declared.is_static)) {
            Some(definition) if definition == own || self.interface(definition) == self.interface(own) => {
                return Some(self.function_id(definition));
            }
            Some(definition) => Diagnostic::error(declared.span, format!("`{name}` is defined with other types"))
                .with_note(self.function_of(definition).span, "it is defined here"),
            None => Diagnostic::error(span, format!("`{name}` is never defined"))
                .with_note(declared.span, "it is declared here"),
        };
        self.diagnostics.push(error);
        None
    }

    /// What the two ends of a call must agree on.
    fn interface(&self, definition: Definition) -> Vec<(abreast_ir::Type, Option<u32>, bool)> {
        let (types, function) = (&self.units[definition.unit].types, self.function_of(definition));
        let all = function.parameters.iter().map(|parameter| parameter.ty).chain([function.result]);
        all.map(|ty| (types.lowered(ty), types.size(ty), types.is_aggregate(ty))).collect()
    }

    /// The module's global for a unit's.
    fn global(&mut self, unit: usize, id: ast::GlobalId) -> GlobalId {
        let declared = &self.units[unit].globals[id];
        let is_elsewhere = declared.data.is_none() && declared.ty.space() != Space::Local;
        let (unit, id) =
            self.external_globals.get(&declared.name).copied().filter(|_| is_elsewhere).unwrap_or((unit, id));
        if let Some(&global) = self.globals.get(&(unit, id)) {
            return global;
        }
        let source = &self.units[unit].globals[id];
        let size = self.units[unit].types.size(source.ty).unwrap_or(0);
        let global = self.add_global(source.name, source.ty.space(), size, source.align, source.span);
        self.globals.insert((unit, id), global);
        match &source.data {
            Some(data) => self.unfilled.push((global, unit, data)),
            None if is_elsewhere && self.leaves_imports => self.module.globals[global].linkage = Linkage::Import,
            None if is_elsewhere => {
                self.diagnostics.error(source.span, format!("`{}` is never defined", self.sources.text(source.name)))
            }
            None => {}
        }
        global
    }

    fn add_global(&mut self, name: Symbol, space: Space, size: u32, align: u32, span: Span) -> GlobalId {
        let name = self.symbol(if name == Symbol::default() { "literal" } else { self.sources.text(name) });
        self.module.globals.push(Global {
            name,
            linkage: Linkage::Internal,
            space,
            size,
            align,
            layout: None,
            initializer: None,
            span,
        })
    }

    fn initializer(&mut self, unit: usize, data: &Data) -> Initializer {
        let relocation =
            |(&offset, &(target, addend))| Relocation { offset, target: self.global(unit, target), addend };
        Initializer { bytes: data.bytes.clone(), relocations: data.pointers.iter().map(relocation).collect() }
    }

    fn refuse_recursion(&mut self) {
        for (callee, span) in self.module.recursive_calls() {
            let Function { name, .. } = &self.module.functions[callee];
            let error = Diagnostic::error(span, format!("this call makes `{name}` call itself"));
            self.diagnostics.push(error.with_help("OpenCL C has no recursion; use a loop"));
        }
    }
}
