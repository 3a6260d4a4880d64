//! Statements as image filters have them: arithmetic on bytes and shorts, interleaved channels, reads of small tables and
//! of columns, and indices that a loop moves on. The CPU has special code for each.

use crate::generator::Generator;
use crate::tree::Statement;
use crate::types::{Kind, Type};

/// The rows of `picture`. A filter has one to itself, since which work-item owns a byte depends on the filter's type.
pub const PICTURE_ROWS: usize = 4;
/// The bytes of a row for each work-item.
pub const PIXEL_BYTES: usize = 32;

impl Generator {
    pub fn filter(&mut self) -> Option<Statement> {
        let text = match self.random.u8(0..10) {
            0 | 1 => self.table_read(),
            2 => self.moving_index(),
            3 => self.column_read(),
            4 | 5 => self.channel_write()?,
            _ => self.pixel_write()?,
        };
        Some(Statement::new(text))
    }

    /// The address of a row that no filter has yet.
    fn picture_row(&mut self) -> Option<String> {
        let row = Some(self.picture_rows).filter(|&row| row < PICTURE_ROWS && self.context.in_kernel)?;
        self.picture_rows += 1;
        Some(format!("(picture + {})", row * self.items * PIXEL_BYTES))
    }

    /// Copies some channels of each pixel, in another order, to pixels of another length.
    fn channel_write(&mut self) -> Option<String> {
        let (row, scalar, count) =
            (self.picture_row()?, self.pick(&["uint", "uint", "uchar"]), self.random.usize(1..4));
        let [from, to] = [(); 2].map(|()| self.pick(&[count, count, count + 1, 4, 5, 8]));
        let (source, target) =
            (format!("(global const {scalar} *)a + id * {from}"), format!("(global {scalar} *){row} + id * {to}"));
        Some(match count {
            1 => format!("*({target}) = *({source}) + 1;"),
            _ => format!("vstore{count}(vload{count}(0, {source}).{}, 0, {target});", &"zyx"[3 - count..]),
        })
    }

    /// Neighbours in y read neighbouring elements, which may make the lanes follow y.
    fn column_read(&mut self) -> String {
        let (x, y) =
            self.pick(&[("get_local_id(0)", "get_local_id(1)"), ("get_global_id(0) % 128", "get_global_id(1)")]);
        format!("for (int k = 0; k < u % 4; k++) h = h * 31 + a[{x} * 20 + {y} + k + get_group_id(1)];")
    }

    fn pixel_write(&mut self) -> Option<String> {
        let row = self.picture_row()?;
        let count = self.pick(&[1, 1, 1, 2, 3, 4, 4, 8]);
        let bits = self.pick(&[8, 8, 16]);
        let (ty, depth) = (self.pixel_type(bits, count), self.random.u32(1..5));
        let guard = self.pick(&["", "", "", "if (id % 5) ", "if (id > 2) "]);
        let (place, value) = (format!("((global {ty} *){row})[id]"), self.pixel(ty, bits, depth));
        let otherwise =
            if !guard.is_empty() && self.one_in(2) { format!(" else {place} = ({ty})(7);") } else { String::new() };
        // Assigning a vector of three may change the padding after it.
        if count == 3 {
            return Some(format!("{guard}vstore3({value}, id, (global {} *){row});", ty.scalar()));
        }
        Some(format!("{guard}{place} = {value};{otherwise}"))
    }

    fn pixel_type(&mut self, bits: u32, count: u32) -> Type {
        Type::new(self.pick(&[Kind::Unsigned, Kind::Unsigned, Kind::Signed]), bits).with_count(count)
    }

    /// An expression of a type, on pixels of so many bits.
    fn pixel(&mut self, ty: Type, bits: u32, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.pixel_leaf(ty, bits) };
        let unsigned = ty.with_kind(Kind::Unsigned);
        let wrapping = |value: &str| format!("as_{unsigned}({value})");
        let x = self.pixel(ty, bits, depth);
        let (number, count) = (self.pick(&[0, 1, 3, 7, 100, 127]), self.random.u32(1..ty.bits.min(12)));
        let (number, one) = (format!("({ty})({number})"), format!("({unsigned})(1)"));
        let of_unsigned = |value: String| format!("as_{ty}(({unsigned})({value}))");
        let choice = self.random.u8(0..16);
        let y = if choice < 9 { self.pixel(ty, bits, depth) } else { number.clone() };
        match choice {
            0..3 => of_unsigned(format!(
                "{} {} {}",
                wrapping(&x),
                self.pick(&["+", "+", "-", "-", "&", "|", "^"]),
                wrapping(&y)
            )),
            3..5 | 9 => format!("{}({x}, {y})", self.pick(&["min", "max"])),
            5 => format!("{}({x}, {y})", self.pick(&["add_sat", "sub_sat", "hadd", "rhadd"])),
            6 => of_unsigned(format!("abs_diff({x}, {y})")),
            7 | 8 => {
                let [then, otherwise] = [(); 2].map(|()| self.pixel_leaf(ty, bits));
                format!("({ty})({x} {} {y} ? {then} : {otherwise})", self.pick(&["<", "<=", ">", "==", "!="]))
            }
            10 => of_unsigned(format!("{} * {} + {one}", wrapping(&x), wrapping(&y))),
            11 => format!("({ty})({x} >> {count})"),
            12 => of_unsigned(self.pick(&[
                format!("{} << {count}", wrapping(&x)),
                format!("abs({x})"),
                format!("~{}", wrapping(&x)),
            ])),
            _ => {
                let other = self.pick(&[bits, 16, 16, 32, 32]);
                let other = self.pixel_type(other, ty.count);
                format!("convert_{ty}{}({})", self.pick(&["", "_sat"]), self.pixel(other, bits, depth + 1))
            }
        }
    }

    fn pixel_leaf(&mut self, ty: Type, bits: u32) -> String {
        let (from, buffer) = (self.pixel_type(bits, ty.count), self.pick(&["a", "b"]));
        let (scalar, step) = (from.scalar(), self.random.u8(0..4));
        let index = match self.random.u8(0..8) {
            0 => format!("min(id + {step}, {})", self.items - 1),
            1 => format!("max(id - {step}, 0)"),
            _ => format!("id + {step}"),
        };
        let read = match self.random.u8(0..12) {
            0 => format!("({from})(({scalar})u)"),
            1 => format!(
                "({from})({})",
                (0..ty.count).map(|_| self.random.u8(..128).to_string()).collect::<Vec<String>>().join(", ")
            ),
            2..5 if ty.count > 1 => format!("vload{}({index}, (global const {scalar} *){buffer} + {step})", ty.count),
            _ => format!("((global const {from} *){buffer})[{index}]"),
        };
        format!("convert_{ty}({read})")
    }

    fn table_read(&mut self) -> String {
        let limits = self.limits(false);
        let length = self.pick(&[3, 8, 11, 16, 20, 32, 50, 64, 100, 128, 256]);
        let (index, scalar) = (self.index(length, limits), self.pick(&["uint", "uint", "short", "uchar"]));
        let start = self.pick(&["0", "5", "u % 64"]);
        let scale = self.pick(&[1, 1, 1, 2, 3]);
        match self.features.out_of_range && self.one_in(2) {
            true => format!("h = h * 31 + {}[(int)({index}) - 2];", self.pick(&["table", "letters", "a"])),
            false => format!("h = h * 31 + ((global const {scalar} *)a + {start})[({index}) * {scale}];"),
        }
    }

    fn moving_index(&mut self) -> String {
        let start =
            self.pick(&["max(id - 1, 0)", "abs(id - 3)", "min(id + 2, 40)", "id / 20 * 32 + id % 20", "(id + 3) % 50"]);
        let (ty, step) = (self.pick(&["int", "uint", "long"]), self.pick(&["1", "64", "u % 7"]));
        let end = self.pick(&["u % 5", "id % 5"]);
        self.cost += 4 * self.context.repeats;
        format!(
            "{{ {ty} at = {start}; for (int k = 0; k < {end}; k++, at += {step}) h = h * 31 + a[at] + b[at * 2 + k]; h += at; }}"
        )
    }
}
