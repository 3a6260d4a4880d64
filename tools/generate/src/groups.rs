//! Sub-group and work-group functions. All devices cut a group into the same sub-groups, so their results agree.

use crate::generator::{Generator, Shape};
use crate::tree::Statement;
use crate::types::Type;

impl Generator {
    /// A call that the whole group reaches together. Its operands are integers, whose sums have no order.
    pub fn collective(&mut self) -> Statement {
        // A sum that overflows is defined only for unsigned types.
        let (ty, limits) = (self.pick(&[Type::UINT, Type::UINT, Type::ULONG]), self.limits(false));
        let [value, other] = [(); 2].map(|()| self.value(ty));
        let (condition, lane) = (self.condition(limits), self.value(Type::UINT));
        let fold = self.pick(&["reduce", "scan_inclusive", "scan_exclusive"]);
        let operation = self.pick(&["add", "min", "max"]);
        let result = self.name("v");
        let call = match self.random.u8(0..11) {
            0 => format!("work_group_{fold}_{operation}({value})"),
            1 => format!("work_group_{}({condition}) != 0", self.pick(&["any", "all"])),
            2 => {
                let place = [0, 1, 2].map(|dimension| format!("u % get_local_size({dimension})")).join(", ");
                format!("work_group_broadcast({value}, {place})")
            }
            3 | 4 => format!("sub_group_{fold}_{operation}({value})"),
            5 => format!("sub_group_broadcast({value}, u % get_sub_group_size())"),
            6 => format!("sub_group_shuffle({value}, {lane} % get_sub_group_size())"),
            7 => format!("sub_group_ballot({condition}).x + get_sub_group_id() + get_sub_group_local_id()"),
            8 => format!("sub_group_clustered_reduce_{operation}({value}, {})", self.pick(&[1, 2, 4])),
            9 => format!("{condition} ? sub_group_broadcast_first({value}) : {other}"),
            _ => {
                let operation = self.pick(&[operation, "mul", "and", "or", "xor"]);
                format!("{condition} ? sub_group_non_uniform_{fold}_{operation}({value}) : {other}")
            }
        };
        self.declare(&result, ty, Shape::Single, false);
        Statement::new(format!("{ty} {result} = {call};"))
    }
}
