//! Reads the text form. It resolves names and nothing more: the verifier checks the result.

use std::str::FromStr;

use rustc_hash::FxHashMap;

use super::lexer::{ParseError, Parsed, Tokens, is_word};
use super::spelling::{FunctionDetails, parse_constant, parse_op};
use super::term::{Term, unquote};
use crate::*;

/// A name, and which of those that share it.
type Symbol = (String, u32);

/// symbol: `@` (word | string) (`#` number)?
fn symbol(tokens: &mut Tokens) -> Parsed<Symbol> {
    tokens.expect("@")?;
    let name = if tokens.peek().starts_with('"') { String::parse(tokens)? } else { word(tokens)?.into() };
    Ok((name, if tokens.eat("#") { u32::parse(tokens)? } else { 0 }))
}

fn word<'a>(tokens: &mut Tokens<'a>) -> Parsed<&'a str> {
    tokens.read("a name", |word| word.starts_with(is_word).then_some(word))
}

/// definition: `%` name `:` type
fn definition<'a>(tokens: &mut Tokens<'a>) -> Parsed<(&'a str, Type)> {
    tokens.expect("%")?;
    let name = word(tokens)?;
    tokens.expect(":")?;
    Ok((name, Type::parse(tokens)?))
}

/// One item or more, with commas between them.
fn several<'a, T>(tokens: &mut Tokens<'a>, mut item: impl FnMut(&mut Tokens<'a>) -> Parsed<T>) -> Parsed<Vec<T>> {
    let mut items = vec![item(tokens)?];
    while tokens.eat(",") {
        items.push(item(tokens)?);
    }
    Ok(items)
}

/// The functions and globals of the whole text, so that one may be named before its definition.
#[derive(Default)]
struct Symbols {
    functions: FxHashMap<Symbol, FunctionId>,
    globals: FxHashMap<Symbol, (GlobalId, Space)>,
}

impl Symbols {
    fn scan(tokens: &mut Tokens) -> Parsed<Self> {
        let mut symbols = Self::default();
        while !tokens.peek().is_empty() {
            let (first, keyword) = (tokens.at_line_start(), tokens.take());
            let repeated = match keyword {
                "function" if first => {
                    let id = FunctionId::new(symbols.functions.len());
                    symbols.functions.insert(symbol(tokens)?, id).is_some()
                }
                "global" if first => {
                    let id = GlobalId::new(symbols.globals.len());
                    symbols.globals.insert(symbol(tokens)?, (id, Global::parse(tokens)?.space)).is_some()
                }
                _ => false,
            };
            if repeated {
                return tokens.error(format!("this {keyword} is defined twice"));
            }
        }
        tokens.position = 0;
        Ok(symbols)
    }
}

fn look_up<T: Copy>(tokens: &mut Tokens, table: &FxHashMap<Symbol, T>) -> Parsed<T> {
    let symbol = symbol(tokens)?;
    table.get(&symbol).copied().map_or_else(|| tokens.error(format!("`@{}` is not defined", symbol.0)), Ok)
}

/// module: (layout | format | global | function | kernel | entry | shader table entry)*, each at the start of a line
fn module(tokens: &mut Tokens) -> Parsed<Module> {
    let symbols = Symbols::scan(tokens)?;
    let mut module = Module::default();
    while !matches!(tokens.peek(), "" | "program") {
        if !tokens.at_line_start() {
            return tokens.expected("the end of the line");
        }
        match tokens.take() {
            "layout" => {
                let id = Layout::parse(tokens)?;
                tokens.expect("=")?;
                if module.layouts.intern(LayoutData::parse(tokens)?) != id {
                    return tokens.error("layouts are distinct, and numbered in order");
                }
            }
            "format" => module.formats.push(tokens.read("a string", unquote)?),
            "global" => _ = module.globals.push(global(tokens, &symbols)?),
            "function" => _ = module.functions.push(function(tokens, &symbols)?),
            "kernel" => {
                let id = look_up(tokens, &symbols.functions)?;
                let Some(function) = module.functions.items.get(id.index()) else {
                    return tokens.error("a kernel comes after its function");
                };
                let kernel = if tokens.peek() == "{" { Kernel::parse(tokens)? } else { derived_kernel(function) };
                module.kernels.push(Kernel { function: id, ..kernel });
            }
            "entry" => {
                let function = look_up(tokens, &symbols.functions)?;
                module.shaders.entry_points.push(shader::EntryPoint { function, ..Term::parse(tokens)? });
            }
            other => super::shaders::parse_table_entry(tokens, other, &mut module.shaders)?,
        }
    }
    Ok(module)
}

/// global: symbol details (`=` string (`,` offset `:` symbol `+` addend)*)?
fn global(tokens: &mut Tokens, symbols: &Symbols) -> Parsed<Global> {
    let mut global = Global { name: symbol(tokens)?.0, ..Global::parse(tokens)? };
    if tokens.eat("=") {
        let mut initializer = Initializer { bytes: tokens.read("a string", unquote)?, relocations: Vec::new() };
        while tokens.eat(",") {
            let offset = u32::parse(tokens)?;
            tokens.expect(":")?;
            let target = look_up(tokens, &symbols.globals)?.0;
            tokens.expect("+")?;
            initializer.relocations.push(Relocation { offset, target, addend: i64::parse(tokens)? });
        }
        global.initializer = Some(initializer);
    }
    Ok(global)
}

/// A kernel whose pointers are buffers of bytes, and whose other parameters are values.
fn derived_kernel(function: &Function) -> Kernel {
    let parameters = function.parameters().iter().enumerate().map(|(index, &value)| {
        let bytes = DataType::Bytes { size: 1, members: Vec::new() };
        let kind = match function.ty(value) {
            Type::Pointer(Space::Local) => ParameterKind::Local(bytes),
            Type::Pointer(Space::Constant) => ParameterKind::Constant(bytes),
            Type::Pointer(_) => ParameterKind::Global(bytes),
            ty => {
                let size = ty.size().next_power_of_two();
                ParameterKind::Value(DataType::Numbers { scalar: ty.scalar(), signed: false, count: ty.count(), size })
            }
        };
        Parameter { name: format!("p{index}"), type_name: String::new(), kind, qualifiers: Qualifiers::default() }
    });
    Kernel {
        name: function.name.clone(),
        function: FunctionId(0),
        parameters: parameters.collect(),
        required_local_size: None,
        wave_size: None,
        faults_on_dropped_write: true,
        allows_short_groups: false,
        attributes: String::new(),
        span: Span::default(),
    }
}

/// function: symbol `(` definitions `)` (`:` types)? (`with` details)? region
fn function(tokens: &mut Tokens, symbols: &Symbols) -> Parsed<Function> {
    let name = symbol(tokens)?.0;
    tokens.expect("(")?;
    let (names, types): (Vec<&str>, Vec<Type>) = tokens.list(")", definition)?.into_iter().unzip();
    let results = if tokens.eat(":") { several(tokens, Type::parse)? } else { Vec::new() };
    let mut function = Function::new(name, &types, &results);
    if tokens.eat("with") {
        let details = FunctionDetails::parse(tokens)?;
        (function.linkage, function.inlining) = (details.linkage, details.inlining);
    }
    let values = names.into_iter().zip(function.parameters().iter().copied()).collect();
    let region = function.body;
    let mut body = Body { function, symbols, values, slots: FxHashMap::default(), open: Vec::new() };
    body.region(tokens, region)?;
    Ok(body.function)
}

/// The function being read.
struct Body<'a, 's> {
    function: Function,
    symbols: &'s Symbols,
    values: FxHashMap<&'a str, Value>,
    slots: FxHashMap<&'a str, Value>,
    /// The constructs that are open, with their labels.
    open: Vec<(Option<&'a str>, Instruction)>,
}

impl<'a> Body<'a, '_> {
    /// region: `{` (`slot` `$` name details | instruction | `;`)* `}`
    fn region(&mut self, tokens: &mut Tokens<'a>, region: Region) -> Parsed<()> {
        tokens.expect("{")?;
        tokens.descend()?;
        while !tokens.eat("}") {
            if tokens.eat("slot") {
                tokens.expect("$")?;
                let name = word(tokens)?;
                let slot = self.function.slots.push(SlotData::parse(tokens)?);
                self.slots.insert(name, self.function.intern(Type::Pointer(Space::Private), Definition::Slot(slot)));
            } else if !tokens.eat(";") {
                let instruction = self.instruction(tokens)?;
                self.function.regions[region].instructions.push(instruction);
            }
        }
        tokens.ascend();
        Ok(())
    }

    /// operand: `%` name | `$` name | symbol | `true` | `false` | (number | `undefined`) `:` type
    fn operand(&mut self, tokens: &mut Tokens<'a>) -> Parsed<Value> {
        if tokens.peek() == "@" {
            let (global, space) = look_up(tokens, &self.symbols.globals)?;
            return Ok(self.function.intern(Type::Pointer(space), Definition::Global(global)));
        }
        if tokens.eat("%") {
            return tokens.read("a value that is defined", |name| self.values.get(name).copied());
        }
        if tokens.eat("$") {
            return tokens.read("a slot that is defined", |name| self.slots.get(name).copied());
        }
        let word = tokens.read("an operand", |word| word.starts_with(is_word).then_some(word))?;
        let ty = if tokens.eat(":") { Type::parse(tokens)? } else { Type::BOOL };
        match parse_constant(ty.scalar(), word) {
            Some(bits) => Ok(self.function.constant(ty, bits)),
            None if word == "undefined" => Ok(self.function.undefined(ty)),
            None => tokens.error(format!("`{word}` is not a constant of type {ty}")),
        }
    }

    fn target(&self, tokens: &mut Tokens<'a>, only_loops: bool) -> Parsed<Instruction> {
        let label = if tokens.eat("^") { Some(word(tokens)?) } else { None };
        let fits = |(name, construct): &&(Option<&str>, Instruction)| match label {
            Some(_) => *name == label,
            None => !only_loops || matches!(self.function.op(*construct), Op::Loop(..)),
        };
        self.open.iter().rfind(fits).map_or_else(|| tokens.error("no such construct is open"), |open| Ok(open.1))
    }

    /// instruction: (definitions `=`)? (`^` label)? operation operands regions
    fn instruction(&mut self, tokens: &mut Tokens<'a>) -> Parsed<Instruction> {
        let mut results = Vec::new();
        if tokens.peek() == "%" {
            results = several(tokens, definition)?;
            tokens.expect("=")?;
        }
        let label = if tokens.eat("^") { Some(word(tokens)?) } else { None };
        let mut operands = Vec::new();
        let op = match tokens.take() {
            "block" => Op::Block(self.function.new_region()),
            "if" => Op::If(self.function.new_region(), self.function.new_region()),
            "switch" => Op::Switch(self.function.switches.push(SwitchData::default())),
            "loop" => self.loop_head(tokens, &mut operands)?,
            "break" => Op::Break(self.target(tokens, false)?),
            "continue" => Op::Continue(self.target(tokens, true)?),
            "call" => Op::Call(look_up(tokens, &self.symbols.functions)?),
            "" => return tokens.expected("`}`"),
            _ => {
                tokens.position -= 1;
                parse_op(tokens)?
            }
        };
        if !tokens.at_line_start() && !matches!(tokens.peek(), ";" | "{" | "}") {
            operands.extend(several(tokens, |tokens| self.operand(tokens))?);
        }
        let (names, types): (Vec<&str>, Vec<Type>) = results.into_iter().unzip();
        let instruction = self.function.new_instruction(op, &operands, &types, Span::default());
        self.open.push((label, instruction));
        self.regions(tokens, instruction)?;
        self.open.pop();
        self.values.extend(names.into_iter().zip(self.function.results(instruction).iter().copied()));
        Ok(instruction)
    }

    /// loop head: (`unroll` hint)? `(` (`%` name `=` operand),* `)`
    fn loop_head(&mut self, tokens: &mut Tokens<'a>, initial: &mut Vec<Value>) -> Parsed<Op> {
        let unroll = if tokens.eat("unroll") { Unroll::parse(tokens)? } else { Unroll::Default };
        let region = self.function.new_region();
        tokens.expect("(")?;
        let pairs = tokens.list(")", |tokens| {
            tokens.expect("%")?;
            let name = word(tokens)?;
            tokens.expect("=")?;
            Ok((name, self.operand(tokens)?))
        })?;
        for (name, value) in pairs {
            initial.push(value);
            self.values.insert(name, self.function.add_parameter(region, self.function.ty(value)));
        }
        Ok(Op::Loop(region, unroll))
    }

    /// regions: region (`else` region)? | (`case` `[` (number | `default`),* `]` region)*
    fn regions(&mut self, tokens: &mut Tokens<'a>, construct: Instruction) -> Parsed<()> {
        match self.function.op(construct) {
            Op::Block(region) | Op::Loop(region, _) => self.region(tokens, region)?,
            Op::If(then, otherwise) => {
                self.region(tokens, then)?;
                if tokens.eat("else") {
                    return self.region(tokens, otherwise);
                }
                Builder::at(&mut self.function, otherwise).break_(construct, &[]);
            }
            Op::Switch(switch) => {
                let mut data = SwitchData { default: u32::MAX, ..SwitchData::default() };
                while tokens.eat("case") {
                    let (index, arm) = (data.arms.len() as u32, self.function.new_region());
                    tokens.expect("[")?;
                    tokens.list("]", |tokens| {
                        match tokens.eat("default") {
                            true => data.default = index,
                            false => data.cases.push((u64::parse(tokens)?, index)),
                        }
                        Ok(())
                    })?;
                    data.arms.push(arm);
                    self.region(tokens, arm)?;
                }
                self.function.switches[switch] = data;
            }
            _ => {}
        }
        Ok(())
    }
}

fn finish<T>(tokens: &mut Tokens, result: T) -> Parsed<T> {
    if tokens.peek().is_empty() { Ok(result) } else { tokens.expected("the end") }
}

impl FromStr for Module {
    type Err = ParseError;

    fn from_str(text: &str) -> Parsed<Self> {
        let tokens = &mut Tokens::new(text);
        let module = module(tokens)?;
        finish(tokens, module)
    }
}

/// program: module `program` details (`=` constants)?
impl FromStr for Program {
    type Err = ParseError;

    fn from_str(text: &str) -> Parsed<Self> {
        let tokens = &mut Tokens::new(text);
        let module = module(tokens)?;
        tokens.expect("program")?;
        let [kernel] = &module.kernels[..] else { return tokens.error("a program has one kernel") };
        let mut program = Program { entry: kernel.function, module, ..Program::parse(tokens)? };
        if tokens.eat("=") {
            program.constants = tokens.read("a string", unquote)?;
        }
        finish(tokens, program)
    }
}
