//! Lists of statements, and the statements that hold no others.

use crate::generator::{Generator, Shape, Variable};
use crate::tree::Statement;
use crate::types::{Kind, Type};

/// About the most statements that one call may run, the loops around it included.
const MOST_CALL_COST: usize = 1500;

impl Generator {
    /// Up to so many statements, and then those that hash the variables they declared.
    pub fn statements(&mut self, most: usize) -> Vec<Statement> {
        let outer = self.variables.len();
        let mut list = Vec::new();
        while list.len() < most && self.budget > 0 {
            self.budget -= 1;
            self.cost += self.context.repeats;
            list.push(self.statement());
        }
        let declared = self.variables[outer..].to_vec();
        for variable in declared {
            list.extend(self.observe(&variable).map(Statement::new));
        }
        if self.context.depth > 0 {
            self.variables.truncate(outer);
        }
        list
    }

    fn statement(&mut self) -> Statement {
        loop {
            let statement = match self.random.u8(0..30) {
                _ if self.features.only_rows && self.one_in(3) => self.nest(),
                _ if self.features.only_rows => self.row_loop(),
                _ if self.features.only_filters => self.filter(),
                _ if self.variables.len() < 2 => self.declaration(),
                0..20 if self.context.converged && !self.features.aggregates => self.compound(),
                0..4 => self.declaration(),
                4..9 => self.assignment(),
                9 | 10 => self.output_access(),
                11 => self.atomic(),
                12 | 13 => self.call(),
                14 => self.side_effect_in_condition(),
                15 => self.copy(),
                16 | 17 => self.jump(),
                18 => self.row_loop(),
                19 | 20 => self.global_lock(),
                21 => self.filter(),
                22 => self.window_loop(),
                _ => self.compound(),
            };
            if let Some(statement) = statement {
                return statement;
            }
        }
    }

    fn observe(&mut self, Variable { name, ty, shape, .. }: &Variable) -> Option<String> {
        let words = format!("for (int k = 0; k < 4; k++) h = h * 31 + {name}.words[k];");
        match shape {
            Shape::Elements(4) if self.features.generic && name.starts_with('p') && *ty == Type::UINT => Some(format!(
                "for (int k = 0; k < 4; k++) h = h * 31 + {name}[k]; h += to_global({name}) ? 1 : to_local({name}) ? 2 : 3;"
            )),
            Shape::Single => Some(self.hash(name, *ty)),
            Shape::Elements(length) => {
                Some(format!("for (int k = 0; k < {length}; k++) {}", self.hash(&format!("{name}[k]"), *ty)))
            }
            Shape::Record => Some(format!("{words} h += {name}.wide ^ {name}.tag ^ {name}.halves[id % 3];")),
            Shape::Overlay => Some(words),
            Shape::Counter | Shape::InputPointer => None,
        }
    }

    fn declaration(&mut self) -> Option<Statement> {
        let (mut name, mut ty, uniform) = (self.name("v"), self.any_type(), self.one_in(4));
        let limits = self.limits(uniform);
        let (text, shape) = match self.random.u8(if self.features.aggregates { 0..14 } else { 5..14 }) {
            0 | 1 => {
                let length = self.pick(&[2, 3, 4, 8, 17]);
                let values: Vec<_> = (0..length.min(3)).map(|_| self.expression(ty, limits)).collect();
                (format!("{ty} {name}[{length}] = {{{}}};", values.join(", ")), Shape::Elements(length))
            }
            2 => {
                ty = self.pick(&[Type::UINT, ty.scalar()]);
                let (length, value) = (self.pick(&[4, 5, 16, 40]), self.expression(Type::UINT, limits));
                self.cost += self.context.repeats * length as usize;
                let fill = format!("for (int k = 0; k < {length}; k++) {name}[k] = {value} + k * 77;");
                (format!("{ty} {name}[{length}]; {fill}"), Shape::Elements(length))
            }
            3 => {
                ty = Type::UINT;
                let [first, second] = [(); 2].map(|()| self.expression(ty, limits));
                (format!("Record {name} = {{{first}, {{1, -2, 3}}, .words[1] = {second}}};"), Shape::Record)
            }
            4 => {
                ty = Type::UINT;
                let value = self.expression(Type::ULONG, limits);
                (format!("Overlay {name} = {{{{{value}, 0x8899aabbccddeeff}}}};"), Shape::Overlay)
            }
            5 => {
                let [first, second] = [(); 2].map(|()| self.input_index(limits));
                let condition = self.condition(limits);
                (
                    format!("global const uint *{name} = {condition} ? a + ({first}) : &b[{second}];"),
                    Shape::InputPointer,
                )
            }
            6 if !uniform => {
                (name, ty) = (self.name("p"), Type::UINT);
                (format!("uint *{name} = {};", self.own_words()?), Shape::Elements(4))
            }
            7 if ty.count == 1 && self.one_in(3) => {
                (format!("volatile {ty} {name} = {};", self.expression(ty, limits)), Shape::Single)
            }
            _ => (format!("{ty} {name} = {};", self.expression(ty, limits)), Shape::Single),
        };
        self.declare(&name, ty, shape, uniform);
        Some(Statement::new(text))
    }

    /// A pointer to four `uint`s of this work-item's own, perhaps chosen at run time. Only a generic one leaves private
    /// memory.
    fn own_words(&mut self) -> Option<String> {
        let limits = self.limits(false);
        let [first, second] = [(); 2].map(|()| {
            let variable = self.variable(|variable| {
                let long_enough = matches!(variable.shape, Shape::Record | Shape::Elements(4..));
                long_enough && variable.ty == Type::UINT && variable.name.starts_with(['v', 'p'])
            })?;
            Some(match variable.shape {
                Shape::Elements(length) => format!("(uint *){} + {}", variable.name, self.index(length - 3, limits)),
                _ => format!("(uint *){}.words", variable.name),
            })
        });
        if self.one_in(2) { first } else { Some(format!("{} ? {} : {}", self.condition(limits), first?, second?)) }
    }

    fn assignment(&mut self) -> Option<Statement> {
        let uniform = self.one_in(4);
        let limits = crate::expression::Limits { uniform, ..self.limits(false) };
        if self.one_in(10) {
            let pointer = self.variable(|variable| variable.shape == Shape::InputPointer)?.name;
            let (buffer, index) = (self.pick(&["a", "b"]), self.input_index(limits));
            return Some(Statement::new(format!("{pointer} = {buffer} + ({index});")));
        }
        let (place, ty) = self.place(None, limits, true)?;
        let operator = match ty.kind {
            Kind::Float => self.pick(&["=", "+=", "-=", "*="]),
            Kind::Unsigned if ty.bits != 16 => self.pick(&["=", "=", "+=", "-=", "*=", "^=", "|=", ">>="]),
            _ => self.pick(&["=", "=", "^=", "&="]),
        };
        Some(Statement::new(match ty.kind {
            Kind::Unsigned if self.one_in(8) => format!("{place}{};", self.pick(&["++", "--"])),
            _ => format!("{place} {operator} {};", self.expression(ty, limits)),
        }))
    }

    /// Assigns a whole struct or union.
    fn copy(&mut self) -> Option<Statement> {
        let to = self.variable(|variable| matches!(variable.shape, Shape::Record | Shape::Overlay))?;
        let [first, second] = [(); 2].map(|()| self.variable(|variable| variable.shape == to.shape));
        let limits = self.limits(false);
        Some(Statement::new(format!("{} = {} ? {} : {};", to.name, self.condition(limits), first?.name, second?.name)))
    }

    fn side_effect_in_condition(&mut self) -> Option<Statement> {
        let limits = self.limits(false);
        let [first, second] = [(); 2].map(|()| self.condition(limits));
        let (value, operator) = (self.value(Type::UINT), self.pick(&["&&", "||"]));
        Some(Statement::new(match self.one_in(3) {
            true => format!("{first} ? (h += {value}) : {second} ? h++ : 0;"),
            false => format!("if ({first} {operator} (h = h * 3 + {value}, {second})) h ^= 0x55;"),
        }))
    }

    fn call(&mut self) -> Option<Statement> {
        let function = self.random.choice(&self.functions).filter(|_| self.features.aggregates)?.clone();
        let cost = Some(function.cost * self.context.repeats).filter(|&cost| cost <= MOST_CALL_COST)?;
        self.cost += cost;
        let limits = self.limits(false);
        let buffers = match self.random.u8(0..4) {
            0 => "b, a".to_owned(),
            1 => format!("{} ? a : b, b", self.condition(limits)),
            _ => "a, b".to_owned(),
        };
        let (mut text, words) = match self.own_words() {
            Some(words) => (String::new(), words),
            None => {
                let name = self.name("v");
                self.declare(&name, Type::UINT, Shape::Elements(4), false);
                (format!("uint {name}[4] = {{id, 2, u, 4}}; "), name)
            }
        };
        let arguments: String = function.parameters.iter().map(|&ty| format!(", {}", self.value(ty))).collect();
        let (result, ty) = (self.name("v"), function.result);
        text += &format!("{ty} {result} = {}({buffers}, u, {words}{arguments});", function.name);
        self.declare(&result, ty, Shape::Single, false);
        Some(Statement::new(text))
    }
}
