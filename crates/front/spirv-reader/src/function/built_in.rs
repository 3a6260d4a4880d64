//! Built-in variables. Each use gets a private copy, which promotion then takes apart.

use abreast_clstd::Base;
use abreast_clstd::sub_group::{self, Lanes, SubGroup};
use abreast_clstd::work_item::{ask, linear_id};
use abreast_ir::{Access, Value, WorkItem};
use spirv::{BuiltIn, Decoration};

use super::Lowering;
use crate::{Id, Result, WRONG_TYPES, refuse, require};

enum Source {
    EachDimension(WorkItem),
    Dimensions,
    /// A place along each dimension, and that dimension's length.
    Linear(WorkItem, WorkItem),
    SubGroup(SubGroup),
}

fn source_of(built_in: BuiltIn) -> Option<Source> {
    use Source::{EachDimension, Linear};
    let mask = |lanes| Source::SubGroup(SubGroup::Mask(lanes));
    Some(match built_in {
        BuiltIn::GlobalInvocationId => EachDimension(WorkItem::GlobalId),
        BuiltIn::LocalInvocationId => EachDimension(WorkItem::LocalId),
        BuiltIn::WorkgroupId => EachDimension(WorkItem::GroupId),
        BuiltIn::GlobalSize => EachDimension(WorkItem::GlobalSize),
        BuiltIn::WorkgroupSize => EachDimension(WorkItem::LocalSize),
        BuiltIn::EnqueuedWorkgroupSize => EachDimension(WorkItem::EnqueuedLocalSize),
        BuiltIn::NumWorkgroups => EachDimension(WorkItem::GroupCount),
        BuiltIn::GlobalOffset => EachDimension(WorkItem::GlobalOffset),
        BuiltIn::WorkDim => Source::Dimensions,
        BuiltIn::GlobalLinearId => Linear(WorkItem::GlobalId, WorkItem::GlobalSize),
        BuiltIn::LocalInvocationIndex => Linear(WorkItem::LocalId, WorkItem::LocalSize),
        BuiltIn::SubgroupSize => Source::SubGroup(SubGroup::Size),
        BuiltIn::SubgroupMaxSize => Source::SubGroup(SubGroup::FullSize),
        BuiltIn::NumSubgroups => Source::SubGroup(SubGroup::Count),
        BuiltIn::NumEnqueuedSubgroups => Source::SubGroup(SubGroup::EnqueuedCount),
        BuiltIn::SubgroupId => Source::SubGroup(SubGroup::Id),
        BuiltIn::SubgroupLocalInvocationId => Source::SubGroup(SubGroup::Lane),
        BuiltIn::SubgroupEqMask => mask(Lanes::OWN),
        BuiltIn::SubgroupGeMask => mask(Lanes::LATER.and(Lanes::OWN)),
        BuiltIn::SubgroupGtMask => mask(Lanes::LATER),
        BuiltIn::SubgroupLeMask => mask(Lanes::EARLIER.and(Lanes::OWN)),
        BuiltIn::SubgroupLtMask => mask(Lanes::EARLIER),
        _ => return None,
    })
}

impl Lowering<'_, '_, '_> {
    /// The address of a variable's value, if it is built in.
    pub(super) fn built_in(&mut self, variable: Id) -> Result<Option<Value>> {
        let Some(number) = self.unit.decorations.number(variable, Decoration::BuiltIn) else { return Ok(None) };
        let Some(built_in) = BuiltIn::from_u32(number) else {
            return refuse(format!("the built-in {number} is not known"));
        };
        let Some(source) = source_of(built_in) else {
            return refuse(format!("the built-in {built_in:?} is not supported"));
        };
        let b = &mut self.builder;
        let value = match source {
            Source::EachDimension(question) => {
                let answers = [0, 1, 2].map(|dimension| ask(b, question, dimension));
                Some(b.construct(&answers))
            }
            Source::Dimensions => Some(ask(b, WorkItem::Dimensions, 0)),
            Source::Linear(place, length) => Some(linear_id(b, place, length).0),
            Source::SubGroup(function) => sub_group::function(b, self.linker.module, function, Base::UInt, &[]),
        };
        let ty = self.unit.variables[&variable].ty;
        let value = self.resized(value.expect("each of these functions gives a value"), ty)?;
        require(self.builder.ty(value) == self.unit.numbers(ty)?, WRONG_TYPES)?;
        let copy = self.temporary(ty)?;
        self.builder.store(copy, value, Access::aligned(self.unit.ty(ty)?.align));
        Ok(Some(copy))
    }
}
