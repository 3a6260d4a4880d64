//! Gives the inputs and outputs of an entry point their locations.

use abreast_ir::shader::{EntryPoint, Stage, Storage, Variable, VariableId};
use abreast_ir::{Layout, LayoutData, Layouts, Module};
use abreast_source::Diagnostic;
use rustc_hash::FxHashMap;
use spirv::Decoration;

use crate::{Convention, Options};

/// The 32-bit components in a location.
const COMPONENTS: u32 = 4;

/// Where a variable starts.
#[derive(Clone, Copy)]
pub struct Location {
    pub number: u32,
    pub component: u32,
}

/// The location of each input and output that is not built in.
pub fn assign(
    module: &Module,
    entry: &EntryPoint,
    options: &Options,
    errors: &mut Vec<Diagnostic>,
) -> FxHashMap<VariableId, Location> {
    let variables = &module.shaders.variables;
    let dxc = options.convention == Convention::Dxc;
    let mut locations = FxHashMap::default();
    for storage in [Storage::Input, Storage::Output] {
        let mut listed = entry.interface.clone();
        listed.retain(|&id| variables[id].storage == storage && !places_itself(&variables[id]));
        let at_an_end =
            matches!((entry.stage, storage), (Stage::Vertex, Storage::Input) | (Stage::Pixel, Storage::Output));
        let any_is_stated = listed.iter().any(|&id| variables[id].attributes.location.is_some());
        if options.packed_locations && !(at_an_end || any_is_stated || options.alphabetical_locations) {
            listed.sort_by_key(|&id| !variables[id].attributes.patch);
            let mut used = Vec::new();
            locations.extend(listed.into_iter().map(|id| (id, pack(&module.layouts, &variables[id], &mut used))));
            continue;
        }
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
            if let Some(other) = clash(start).filter(|_| !is_decorated(variable, Decoration::Component)) {
                let message = format!("`{}` overlaps `{}` at location {start}", variable.name, variables[other.3].name);
                errors.push(Diagnostic::error(variable.span, message));
            }
            taken.push((start, start.saturating_add(count), index, id));
            locations.insert(id, Location { number: start, component: 0 });
        }
    }
    locations
}

fn is_decorated(variable: &Variable, decoration: Decoration) -> bool {
    variable.attributes.decorations.iter().any(|stated| stated.number == decoration as u32)
}

/// Whether a variable is built in, or inline SPIR-V gives it its place.
fn places_itself(variable: &Variable) -> bool {
    variable.attributes.builtin.is_some()
        || is_decorated(variable, Decoration::BuiltIn)
        || is_decorated(variable, Decoration::Location)
}

/// Puts a variable in the first locations that have room for it, given the components that are `used` in each.
fn pack(layouts: &Layouts, variable: &Variable, used: &mut Vec<u32>) -> Location {
    let mut element = variable.layout;
    while let LayoutData::Array { element: inner, .. } = layouts[element] {
        element = inner;
    }
    let (components, alignment) = match layouts[element] {
        LayoutData::Value { ty, .. } => {
            let words = ty.scalar().size().div_ceil(4);
            ((words * u32::from(ty.count())).min(COMPONENTS), words)
        }
        _ => (COMPONENTS, 1),
    };
    // No device has this many locations, so a larger count need not be exact.
    let count = location_count(layouts, variable).clamp(1, 1 << 12) as usize;
    let first_free = |run: &[u32]| run.iter().max().map_or(0, |most| most.next_multiple_of(alignment));
    let fitting = used.windows(count).position(|run| first_free(run) + components <= COMPONENTS);
    let start = fitting.unwrap_or(used.len());
    used.resize(used.len().max(start + count), 0);
    let component = first_free(&used[start..start + count]);
    used[start..start + count].fill(component + components);
    Location { number: start as u32, component }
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
