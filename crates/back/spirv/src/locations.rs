//! Gives the inputs and outputs of an entry point their locations.

use abreast_ir::shader::{EntryPoint, Stage, Storage, Variable, VariableId};
use abreast_ir::{Layout, LayoutData, Layouts, Module};
use abreast_source::Diagnostic;
use rustc_hash::FxHashMap;

use crate::{Convention, Options};

/// The location of each input and output that is not built in.
pub fn assign(
    module: &Module,
    entry: &EntryPoint,
    options: &Options,
    errors: &mut Vec<Diagnostic>,
) -> FxHashMap<VariableId, u32> {
    let variables = &module.shaders.variables;
    let dxc = options.convention == Convention::Dxc;
    let mut locations = FxHashMap::default();
    for storage in [Storage::Input, Storage::Output] {
        let mut listed = entry.interface.clone();
        listed.retain(|&id| variables[id].storage == storage && variables[id].attributes.builtin.is_none());
        // The two tessellation stages declare patch and vertex data in different orders, and must still agree.
        let tessellated =
            matches!((entry.stage, storage), (Stage::Hull, Storage::Output) | (Stage::Domain, Storage::Input));
        if options.alphabetical_locations || (dxc && tessellated) {
            listed.sort_by_key(|&id| &variables[id].attributes.semantic);
        }
        if !dxc {
            listed.sort_by_key(|&id| variables[id].attributes.patch);
        }
        let stated = |variable: &Variable| {
            let target = (entry.stage, storage) == (Stage::Pixel, Storage::Output);
            variable.attributes.location.or(target_index(variable).filter(|_| target))
        };
        listed.sort_by_key(|&id| stated(&variables[id]).is_none());

        // The ranges of locations that are taken, each with its blend index and owner.
        let mut taken: Vec<(u32, u32, u32, VariableId)> = Vec::new();
        let mut next = 0;
        for id in listed {
            let variable = &variables[id];
            let (count, index) = (location_count(&module.layouts, variable), variable.attributes.index.unwrap_or(0));
            let clash = |start: u32| {
                taken.iter().find(|other| other.2 == index && other.0 < start.saturating_add(count) && start < other.1)
            };
            let start = stated(variable).unwrap_or_else(|| {
                while let Some(other) = clash(next) {
                    next = other.1;
                }
                let start = next;
                next = next.saturating_add(count);
                start
            });
            if let Some(other) = clash(start).filter(|_| variable.attributes.decorations.is_empty()) {
                let message = format!("`{}` overlaps `{}` at location {start}", variable.name, variables[other.3].name);
                errors.push(Diagnostic::error(variable.span, message));
            }
            taken.push((start, start.saturating_add(count), index, id));
            locations.insert(id, start);
        }
    }
    locations
}

fn target_index(variable: &Variable) -> Option<u32> {
    let semantic = variable.attributes.semantic.as_ref()?.to_ascii_lowercase();
    let digits = semantic.strip_prefix("sv_target").or(semantic.strip_prefix("color"))?;
    if digits.is_empty() { Some(0) } else { digits.parse().ok() }
}

fn location_count(layouts: &Layouts, variable: &Variable) -> u32 {
    match layouts[variable.layout] {
        LayoutData::Array { element, .. } if variable.attributes.arrayed => locations_of(layouts, element),
        _ => locations_of(layouts, variable.layout),
    }
}

fn locations_of(layouts: &Layouts, layout: Layout) -> u32 {
    match &layouts[layout] {
        LayoutData::Value { ty, .. } => ty.size().div_ceil(16),
        LayoutData::Matrix { scalar, count, length, .. } => {
            u32::from(*count) * (scalar.size() * u32::from(*length)).div_ceil(16)
        }
        LayoutData::Array { element, length, .. } => {
            locations_of(layouts, *element).saturating_mul(length.unwrap_or(1))
        }
        LayoutData::Struct { fields, .. } => {
            fields.iter().fold(0, |sum, field| sum.saturating_add(locations_of(layouts, field.layout)))
        }
    }
}
