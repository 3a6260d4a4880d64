//! Switches like an interpreter's, whose short arms read and write the same few elements.

use crate::generator::{Generator, Shape};
use crate::tree::Statement;
use crate::types::Type;

impl Generator {
    /// Such a switch, if there is an array for it.
    pub fn machine(&mut self) -> Option<Statement> {
        let array = self.variable(|it| matches!(it.shape, Shape::Elements(_)) && !it.uniform && !it.ty.is_float())?;
        let (Shape::Elements(length), ty, limits) = (array.shape, array.ty, self.limits(false)) else { return None };
        let [first, second] = [(); 2].map(|()| self.index(length, limits));
        let selector = match self.random.u8(0..4) {
            0 => "(id / 32 + u)".to_owned(),
            _ => format!("(a[id] + {})", self.value(Type::UINT)),
        };
        let (range, least) = (self.pick(&[3, 5, 9, 14]), self.pick(&[0, 0, 40, -2]));
        let mut statement = Statement::new(format!("{{ const int at = {first}, other = {second};"))
            .line(format!("switch ((int)({selector} % {range}) + {least}) {{"));
        let mut labels: Vec<_> = (0..range).map(|value| format!("case {}:", value + least)).collect();
        labels[self.random.usize(..range as usize)] = self.pick(&["default:", ""]).to_owned();
        self.random.shuffle(&mut labels);
        for label in labels.iter().filter(|label| !label.is_empty()) {
            let [here, there] = ["at", "other"].map(|index| format!("{}[{index}]", array.name));
            let number = format!("({ty}){}", self.random.u8(..100));
            let arm = match self.random.u8(0..12) {
                0 | 1 => format!("{here} ^= {number};"),
                2 | 3 => format!("{here} = {there} & ~{number};"),
                4 => format!("{there} = {number};"),
                5 => format!("{there} = {number}; {here} |= {here} >> 1;"),
                6 => format!("{here} = {number}; {}", self.hash(&there, ty)),
                7 => format!("if ({}) break; {here} = ~{here};", self.condition(limits)),
                8 => self.hash(&here, ty),
                9 => format!("h /= id + {};", self.random.u8(1..9)),
                _ => format!("h += {};", self.random.u8(..)),
            };
            statement = statement.line(format!("{label} {{ {arm} }}{}", if self.one_in(6) { "" } else { " break;" }));
        }
        Some(statement.line("} }"))
    }
}
