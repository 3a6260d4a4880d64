//! Links modules by name, with each other and with what another front end has made, and lowers what their kernels reach.

use abreast_ir::{Function, FunctionId, Global, GlobalId, Initializer, Linkage, Module, Relocation, Space, Span, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::LinkageType;

use crate::constants::Constant;
use crate::types::Kind;
use crate::unit::Unit;
use crate::{Binary, Id, Result, WRONG_TYPES, function, limits, refuse, require};

/// An id, after the index of its module.
type Symbol = (usize, Id);

/// Adds the modules' kernels to `module`, and defines what that imports. They may use what it exports.
pub fn lower(binaries: &[&Binary], module: &mut Module) -> Result<()> {
    let units = binaries.iter().map(|binary| Unit::read(binary)).collect::<Result<Vec<_>>>()?;
    let (exports, functions, globals, unlowered, unfilled, constant_bytes) = Default::default();
    let names = module.functions.items.iter().map(|it| it.name.clone());
    let names = names.chain(module.globals.items.iter().map(|it| it.name.clone())).collect();
    let mut linker =
        Linker { units: &units, module, exports, functions, globals, unlowered, unfilled, names, constant_bytes };
    linker.index_exports()?;
    linker.define_imports()?;
    linker.add_kernels()?;
    while let Some((symbol, id)) = linker.unlowered.pop() {
        let mut function = std::mem::replace(&mut linker.module.functions[id], Function::new("", &[], &[]));
        function::lower(&mut linker, symbol, &mut function)?;
        linker.module.functions[id] = function;
    }
    linker.fill_globals()?;

    abreast_clstd::fit_scratch(module);
    if let Some(&(callee, _)) = module.recursive_calls().first() {
        return refuse(format!("`{}` calls itself, and OpenCL has no recursion", module.functions[callee].name));
    }
    // What is left of a damaged module's faults shows as a broken rule of the IR.
    module.verify().or_else(|error| refuse(format!("the module is not valid: {}", error.0)))
}

pub(crate) struct Linker<'a> {
    pub units: &'a [Unit<'a>],
    pub module: &'a mut Module,
    exports: FxHashMap<String, Symbol>,
    functions: FxHashMap<Symbol, FunctionId>,
    /// Those of variables, and of the constant aggregates that functions use.
    globals: FxHashMap<Symbol, GlobalId>,
    unlowered: Vec<(Symbol, FunctionId)>,
    /// The globals whose initializers are still to make, each with its constant.
    unfilled: Vec<(Symbol, GlobalId)>,
    names: FxHashSet<String>,
    constant_bytes: u64,
}

/// The types that a function takes and gives in the IR. An aggregate is returned through a first parameter.
fn signature(unit: &Unit, id: Id) -> Result<(Vec<Type>, Vec<Type>)> {
    let function = unit.function(id)?;
    let (result, mut parameters, mut results) = (unit.ty(function.result_type())?, Vec::new(), Vec::new());
    if result.kind != Kind::Void {
        if result.is_aggregate() { &mut parameters } else { &mut results }.push(result.lowered()?);
    }
    for &(_, ty) in &function.parameters {
        parameters.push(unit.ty(ty)?.lowered()?);
    }
    Ok((parameters, results))
}

fn has_signature(function: &Function, (parameters, results): &(Vec<Type>, Vec<Type>)) -> bool {
    function.parameters().iter().map(|&it| function.ty(it)).eq(parameters.iter().copied())
        && function.result_types == *results
}

fn mismatch<T>(name: &str) -> Result<T> {
    refuse(format!("`{name}` is defined with other types than it is declared with"))
}

fn undefined<T>(name: &str) -> Result<T> {
    refuse(format!("`{name}` is never defined"))
}

impl Linker<'_> {
    fn index_exports(&mut self) -> Result<()> {
        let mut exclusive = FxHashSet::default();
        for (index, unit) in self.units.iter().enumerate() {
            for &id in &unit.symbols {
                match unit.decorations.linkage(id)? {
                    Some((name, LinkageType::Export)) if !exclusive.insert(name.clone()) => {
                        return refuse(format!("`{name}` is defined twice"));
                    }
                    Some((name, LinkageType::Export)) => _ = self.exports.insert(name, (index, id)),
                    Some((name, LinkageType::LinkOnceODR)) => _ = self.exports.entry(name).or_insert((index, id)),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Makes each import of the other front end's the definition that a module exports.
    fn define_imports(&mut self) -> Result<()> {
        for id in self.module.functions.ids() {
            let function = &mut self.module.functions[id];
            if function.linkage == Linkage::Import {
                let Some(&symbol) = self.exports.get(&function.name) else { return undefined(&function.name) };
                if !has_signature(function, &signature(&self.units[symbol.0], symbol.1)?) {
                    return mismatch(&function.name);
                }
                function.linkage = Linkage::Internal;
                self.functions.insert(symbol, id);
                self.unlowered.push((symbol, id));
            }
        }
        for id in self.module.globals.ids() {
            let Global { ref name, linkage: Linkage::Import, space, .. } = self.module.globals[id] else { continue };
            let Some(&symbol) = self.exports.get(name) else { return undefined(name) };
            if self.units[symbol.0].variables.get(&symbol.1).is_none_or(|variable| variable.space != space) {
                return mismatch(name);
            }
            self.module.globals[id] = self.define_variable(symbol, name.clone(), id)?;
        }
        Ok(())
    }

    fn add_kernels(&mut self) -> Result<()> {
        let mut names: FxHashSet<String> = self.module.kernels.iter().map(|kernel| kernel.name.clone()).collect();
        for (index, unit) in self.units.iter().enumerate() {
            for (entry, name) in unit.entry_points.iter().filter(|(_, name)| names.insert(name.clone())) {
                let code = unit.behind_entry(*entry)?;
                let mut function = self.function((index, code))?;
                if let Some(mut receiver) = unit.receiver(code, function)? {
                    receiver.name = self.symbol(name);
                    function = self.module.functions.push(receiver);
                }
                self.module.kernels.push(unit.describe(*entry, name, function)?);
            }
        }
        Ok(())
    }

    /// `name`, or if that is taken, `name` with a number.
    fn symbol(&mut self, name: &str) -> String {
        let mut symbol = name.to_owned();
        while !self.names.insert(symbol.clone()) {
            symbol += &format!(".{}", self.names.len());
        }
        symbol
    }

    /// The definition that an id stands for, or else the name that it is imported by.
    fn resolve(&self, symbol @ (unit, id): Symbol) -> Result<std::result::Result<Symbol, String>> {
        Ok(match self.units[unit].decorations.linkage(id)? {
            Some((name, _)) => self.exports.get(&name).copied().ok_or(name),
            None => Ok(symbol),
        })
    }

    /// The function that a call reaches.
    pub fn function(&mut self, declared: Symbol) -> Result<FunctionId> {
        if let Some(&id) = self.functions.get(&declared) {
            return Ok(id);
        }
        let wanted = signature(&self.units[declared.0], declared.1)?;
        let id = match self.resolve(declared)? {
            Ok(symbol) if symbol == declared => {
                let name = self.symbol(&self.units[symbol.0].name(symbol.1));
                let id = self.module.functions.push(Function::new(name, &wanted.0, &wanted.1));
                self.unlowered.push((symbol, id));
                id
            }
            Ok(symbol) if signature(&self.units[symbol.0], symbol.1)? == wanted => self.function(symbol)?,
            Ok(symbol) => return mismatch(&self.units[symbol.0].name(symbol.1)),
            Err(name) => {
                match self.module.functions.iter().find(|(_, it)| it.linkage == Linkage::Export && it.name == name) {
                    Some((id, function)) if has_signature(function, &wanted) => id,
                    Some(_) => return mismatch(&name),
                    None => return undefined(&name),
                }
            }
        };
        self.functions.insert(declared, id);
        Ok(id)
    }

    /// The global that a variable stands for.
    pub fn variable(&mut self, declared: Symbol) -> Result<GlobalId> {
        if let Some(&id) = self.globals.get(&declared) {
            return Ok(id);
        }
        let id = match self.resolve(declared)? {
            Ok(symbol) if symbol == declared => {
                let name = self.symbol(&self.units[symbol.0].name(symbol.1));
                let global = self.define_variable(symbol, name, self.module.globals.next_id())?;
                self.module.globals.push(global)
            }
            Ok(symbol) => self.variable(symbol)?,
            Err(name) => {
                match self.module.globals.iter().find(|(_, it)| it.linkage == Linkage::Export && it.name == name) {
                    Some((id, _)) => id,
                    None => return undefined(&name),
                }
            }
        };
        self.globals.insert(declared, id);
        Ok(id)
    }

    fn define_variable(&mut self, symbol @ (index, id): Symbol, name: String, global: GlobalId) -> Result<Global> {
        let unit = &self.units[index];
        let Some(variable) = unit.variables.get(&id) else { return mismatch(&name) };
        let check = || {
            require(
                variable.space != Space::Private,
                "it is a variable of a function, or an input that is not built in",
            )?;
            if let Some(initializer) = variable.initializer {
                let (ty, constant) = unit.constant(initializer)?;
                require(unit.fits(ty, variable.ty)?, WRONG_TYPES)?;
                require(
                    variable.space != Space::Local || matches!(constant, Constant::Undefined),
                    "local memory has no initializers",
                )?;
            }
            unit.decorations.alignment(id, unit.ty(variable.ty)?.align)
        };
        let align = check().map_err(|error| variable.declaration.blame(error))?;
        let is_filled = variable.space != Space::Local;
        self.unfilled.extend(variable.initializer.filter(|_| is_filled).map(|constant| ((index, constant), global)));
        self.globals.insert(symbol, global);
        Ok(new_global(name, variable.space, unit.ty(variable.ty)?.size, align))
    }

    /// The global that holds a constant aggregate.
    pub fn aggregate(&mut self, symbol @ (index, id): Symbol) -> Result<GlobalId> {
        if let Some(&id) = self.globals.get(&symbol) {
            return Ok(id);
        }
        let (ty, name) = (self.units[index].ty(self.units[index].constant(id)?.0)?, self.symbol("literal"));
        let global = self.module.globals.push(new_global(name, Space::Constant, ty.size, ty.align));
        self.globals.insert(symbol, global);
        self.unfilled.push((symbol, global));
        Ok(global)
    }

    /// Gives each global that has been met its initializer.
    pub fn fill_globals(&mut self) -> Result<()> {
        while let Some((constant, global)) = self.unfilled.pop() {
            let mut initializer = Initializer::default();
            self.write(&mut initializer, 0, constant)?;
            self.module.globals[global].initializer = Some(initializer);
        }
        Ok(())
    }

    /// Appends a constant to the first bytes of an object.
    fn write(&mut self, data: &mut Initializer, offset: u32, (index, id): Symbol) -> Result<()> {
        let unit = &self.units[index];
        let (ty, constant) = unit.constant(id)?;
        let mut append = |linker: &mut Self, bytes: &[u8]| {
            // Members may be shared, so even those with no bytes count.
            linker.constant_bytes += (offset as usize + bytes.len()).saturating_sub(data.bytes.len()).max(1) as u64;
            require(
                linker.constant_bytes <= limits::CONSTANT_DATA,
                "the program has more than 256 MiB of constant data",
            )?;
            if !bytes.is_empty() {
                data.bytes.resize(offset as usize, 0);
                data.bytes.extend(bytes);
            }
            Ok(())
        };
        match *constant {
            Constant::Null | Constant::Undefined => append(self, &[]),
            Constant::Numbers(ref numbers) => {
                let width = unit.ty(ty)?.lowered()?.scalar().bits().div_ceil(8) as usize;
                append(
                    self,
                    &numbers.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(width)).collect::<Vec<_>>(),
                )
            }
            Constant::Address(variable, addend) => {
                append(self, &[0; 8])?;
                let target = self.variable((index, variable))?;
                require(
                    self.module.globals[target].space != Space::Local,
                    "the address of a local variable is not constant",
                )?;
                data.relocations.push(Relocation { offset, target, addend });
                Ok(())
            }
            Constant::Members(ref members) => {
                append(self, &[])?;
                let write = |(position, &member): (u64, &Id)| {
                    self.write(data, offset + unit.member(ty, position)?.1, (index, member))
                };
                (0..).zip(members).try_for_each(write)
            }
        }
    }
}

fn new_global(name: String, space: Space, size: u32, align: u32) -> Global {
    let initializer = (space != Space::Local).then(Initializer::default);
    Global { name, linkage: Linkage::Internal, space, size, align, layout: None, initializer, span: Span::default() }
}
