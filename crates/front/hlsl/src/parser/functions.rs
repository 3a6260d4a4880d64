//! Function declarations and bodies.

use abreast_ir::Id;
use rustc_hash::FxHashMap;

use super::Parser;
use super::scopes::{Entity, Overload, OverloadsId, ScopeId};
use super::specifiers::Specifiers;
use crate::ast::{Declaration, Function, FunctionId, Modifiers, Storage, VariableId};
use crate::objects::ObjectKind;
use crate::report::Result;
use crate::tokens::{Kind, Token};
use crate::types::{StructId, Type};
use crate::warnings;

/// A body that is yet to be read.
#[derive(Clone)]
pub struct Body<'a> {
    pub function: FunctionId,
    pub start: usize,
    pub scope: ScopeId,
    pub parameter_names: Vec<Token<'a>>,
    /// The types and constants of the function that a local struct is in.
    pub outer: FxHashMap<&'a str, (Entity, u32)>,
}

const OPERATORS: &[&str] = &[
    "operator+",
    "operator-",
    "operator*",
    "operator/",
    "operator%",
    "operator&",
    "operator|",
    "operator^",
    "operator~",
    "operator!",
    "operator<",
    "operator>",
    "operator<=",
    "operator>=",
    "operator==",
    "operator!=",
    "operator<<",
    "operator>>",
    "operator&&",
    "operator||",
    "operator,",
    "operator()",
    "operator[]",
];

/// The name of the function that overloads an operator.
pub fn operator_function(symbol: &str) -> Option<&'static str> {
    OPERATORS.iter().copied().find(|name| &name["operator".len()..] == symbol)
}

impl<'a> Parser<'a> {
    /// Reads the symbol after `operator`.
    pub(super) fn operator_name(&mut self) -> Result<&'static str> {
        let (symbol, length) = match (self.text(), self.ahead(1).text) {
            ("(", ")") => ("()", 2),
            ("[", "]") => ("[]", 2),
            _ => self.operator_symbol(),
        };
        let Some(name) = operator_function(symbol) else {
            return Err(self.error(self.span(), format!("`operator {symbol}` cannot be overloaded")));
        };
        self.at += length;
        Ok(name)
    }

    /// A function's declaration or definition, from its parameters on. `owner` is the struct that is open.
    pub(super) fn function(&mut self, specifiers: &Specifiers, name: Token<'a>, owner: Option<StructId>) -> Result<()> {
        let (function, names) = self.signature(specifiers, name, owner)?;
        let overloads = self.overloads_named(name)?;
        let is_imported = |id: FunctionId| self.program[id].declaration.name != function.declaration.name;
        let earlier = self.overloads[overloads].iter().enumerate().find_map(|(index, entry)| match entry.0 {
            Overload::Function(id) if self.same_parameters(&self.program[id], &function) => Some((index, id)),
            _ => None,
        });
        match earlier {
            // It hides what `using` brought in.
            Some((index, id)) if is_imported(id) => drop(self.overloads[overloads].remove(index)),
            Some((_, id)) if !self.same_signature(&self.program[id], &function) => {
                return Err(self.error(name.span, format!("`{}` was declared with another result", name.text)));
            }
            Some((_, id))
                if self.specialized.contains(&id) && self.home_of(self.context.scope) != self.context.scope =>
            {
                self.skip_item();
                return Ok(());
            }
            Some((_, id)) => return self.define_function(id, function, names),
            None => {}
        }
        let id = self.new_function(function);
        self.add_overload(overloads, Overload::Function(id));
        self.declare_numbered_type(id)?;
        self.body(id, names)
    }

    /// Reads the rest of a later declaration of a function. If that has a body, it replaces the earlier one.
    pub(super) fn define_function(
        &mut self,
        id: FunctionId,
        mut function: Function,
        mut names: Vec<Token<'a>>,
    ) -> Result<()> {
        let (earlier, span) = (self.program[id].clone(), function.declaration.span);
        if !self.is("{") {
            return self.expect(";");
        } else if earlier.body.is_some() {
            return Err(self.error(span, format!("`{}` is already defined", earlier.declaration.name)));
        }
        if earlier.is_method && !function.is_method {
            function.is_method = true;
            function.parameters.insert(0, earlier.parameters[0]);
            names.insert(0, Token { text: "", kind: Kind::Name, span });
        }
        for (&old, &new) in earlier.parameters.iter().zip(&function.parameters) {
            let default = self.program[new].initializer.or(self.program[old].initializer);
            self.program.variables[new.index()].initializer = default;
            if let Some(&unread) = self.unread_defaults.get(&old) {
                self.unread_defaults.insert(new, unread);
            }
        }
        function.declaration.attributes.extend(earlier.declaration.attributes);
        self.program.functions[id.index()] = function;
        self.body(id, names)
    }

    pub(super) fn new_function(&mut self, function: Function) -> FunctionId {
        self.program.functions.push(function);
        FunctionId::new(self.program.functions.len() - 1)
    }

    /// The functions of this name in the current scope.
    pub(super) fn overloads_named(&mut self, name: Token<'a>) -> Result<OverloadsId> {
        if let Some(Entity::Functions(overloads)) = self.declared_here(name.text) {
            return Ok(overloads);
        }
        let overloads = self.overloads.push(Vec::new());
        self.declare(name.text, name.span, Entity::Functions(overloads))?;
        Ok(overloads)
    }

    pub(super) fn same_signature(&self, first: &Function, second: &Function) -> bool {
        first.declaration.ty == second.declaration.ty && self.same_parameters(first, second)
    }

    fn same_parameters(&self, first: &Function, second: &Function) -> bool {
        let key = |&parameter: &VariableId| {
            let declaration = &self.program[parameter].declaration;
            (declaration.ty, declaration.is(Modifiers::OUT))
        };
        let first = &first.parameters[usize::from(first.is_method)..];
        first.iter().map(key).eq(second.parameters[usize::from(second.is_method)..].iter().map(key))
    }

    /// signature: `(` parameter,* `)` lengths `const`? annotations
    pub(super) fn signature(
        &mut self,
        specifiers: &Specifiers,
        name: Token<'a>,
        owner: Option<StructId>,
    ) -> Result<(Function, Vec<Token<'a>>)> {
        let (mut parameters, mut names) = (Vec::new(), Vec::new());
        let owner = owner.filter(|_| !specifiers.modifiers.contains(Modifiers::STATIC));
        if let Some(owner) = owner {
            let this = Declaration::new("this", Type::Struct(owner), name.span);
            parameters.push(self.new_variable(this, Storage::Parameter));
            names.push(Token { text: "", ..name });
        }
        self.expect("(")?;
        if self.is("void") && self.ahead(1).text == ")" {
            self.advance();
        }
        let mut more = !self.is(")");
        while more {
            let (parameter, name) = self.parameter()?;
            parameters.push(parameter);
            names.push(name);
            more = self.eat(",");
        }
        self.expect(")")?;
        self.eat("const");
        let declaration = self.signature_declarator(specifiers, &self.full_name(name.text), name.span)?;
        Ok((Function { declaration, parameters, is_method: owner.is_some(), body: None }, names))
    }

    /// parameter: attributes specifiers name? lengths annotations (`=` initializer)?
    fn parameter(&mut self) -> Result<(VariableId, Token<'a>)> {
        let attributes = self.attributes()?;
        let first = self.token();
        let specifiers = self.specifiers(attributes)?;
        let name = if self.token().kind == Kind::Name { self.advance() } else { Token { text: "", ..first } };
        let mut declaration = self.signature_declarator(&specifiers, name.text, name.span)?;
        if declaration.ty == Type::Void {
            return Err(self.error(name.span, "a parameter cannot be `void`"));
        }
        let (mut default, mut unread) = (None, None);
        if self.eat("=") && self.scopes[self.context.scope].in_template {
            unread = Some((self.at, self.context.scope));
            self.skip_list_item(")");
        } else if self.tokens[self.at - 1].text == "=" {
            default = Some(self.initializer(declaration.ty)?);
        }
        self.annotations(&mut declaration)?;
        if matches!(
            self.program.types.kind(declaration.ty),
            Some(ObjectKind::Heap { .. } | ObjectKind::HeapEntry { .. })
        ) {
            return Err(
                self.error(name.span, "a descriptor heap cannot be passed; convert an entry to a resource's type")
            );
        }
        let needs_identity =
            declaration.is(Modifiers::GROUPSHARED) || declaration.attribute("vk::ext_reference").is_some();
        let parameter = self.new_variable(declaration, Storage::Parameter);
        self.unread_defaults.extend(unread.map(|unread| (parameter, unread)));
        let variable = &mut self.program.variables[parameter.index()];
        (variable.initializer, variable.needs_identity) = (default, needs_identity);
        Ok((parameter, name))
    }

    /// Reads a function's body now, or notes it for later, or reads the `;` that stands for it.
    pub(super) fn body(&mut self, function: FunctionId, parameter_names: Vec<Token<'a>>) -> Result<()> {
        if !self.is("{") {
            return self.expect(";");
        }
        if self.context.function.is_some() && self.open_structs == 0 {
            return Err(self.error(self.span(), "a function cannot be defined inside another"));
        }
        self.program.functions[function.index()].body = Some(Vec::new());
        let mut outer = self.context.block.clone();
        outer.retain(|_, (entity, depth)| {
            *depth = 0;
            !matches!(*entity, Entity::Variable(id) if self.program[id].constant.is_none())
        });
        let body = Body { function, start: self.at, scope: self.context.scope, parameter_names, outer };
        if self.scopes[body.scope].in_template {
            self.uncalled.insert(function, body);
            self.skip_group();
        } else if self.open_structs > 0 {
            self.methods.push(body);
            self.skip_group();
        } else {
            match self.read_body(body) {
                Some(end) => self.at = end,
                None => self.skip_group(),
            }
        }
        Ok(())
    }

    /// Reads the bodies within templates that are called, and those that these call.
    pub(super) fn read_called_bodies(&mut self) {
        loop {
            if let Some((body, span)) = self.called.pop() {
                let (mark, function) = (self.report.mark(), body.function);
                self.read_body(body);
                let name = &self.program[function].declaration.name;
                self.report.add_note(mark, span, || format!("in `{name}`, which is called here"));
            } else if let Some((function, span)) = self.awaited.pop() {
                self.find_definition(function);
                self.called.extend(self.uncalled.remove(&function).map(|body| (body, span)));
            } else {
                return;
            }
        }
    }

    /// Gives the token after the body, if it was read to its end.
    pub(super) fn read_body(&mut self, body: Body<'a>) -> Option<usize> {
        let open_structs = std::mem::take(&mut self.open_structs);
        let end = self.elsewhere(body.start, body.scope, |parser| {
            let Function { parameters, is_method, declaration, .. } = &parser.program[body.function];
            let (parameters, result, span) = (parameters.clone(), declaration.ty, declaration.span);
            parser.context.in_library = parser.program[body.function].is_library();
            parser.context.this = is_method.then(|| parameters[0]);
            parser.context.function = Some(body.function);
            parser.context.block = body.outer;
            parser.context.block_depth = 1;
            if result != Type::Void {
                parser.require_complete(result, span)?;
            }
            for (&parameter, name) in parameters.iter().zip(&body.parameter_names) {
                let ty = parser.program.types.innermost(parser.program[parameter].declaration.ty);
                parser.require_complete(ty, name.span)?;
                if !name.text.is_empty() {
                    parser.declare(name.text, name.span, Entity::Variable(parameter))?;
                }
            }
            let mark = parser.report.mark();
            let statements = parser.in_block(Self::statements_in_braces)?;
            let is_checked = result != Type::Void && !parser.options.lenient() && parser.report.mark() == mark;
            if is_checked && parser.program.may_reach_end(&statements) {
                let message =
                    format!("`{}` can end without returning a value", parser.program[body.function].declaration.name);
                parser.warn(warnings::RETURN_TYPE, parser.tokens[parser.at - 1].span, message);
            }
            parser.program.functions[body.function.index()].body = Some(statements);
            Ok(parser.at)
        });
        self.open_structs = open_structs;
        end.ok()
    }
}
