//! The built-in functions whose names are made of parts: conversions, vector loads and stores, blocks, and images.

use super::Element::{Is, Same};
use super::Pattern::{Fixed, Image, Numbers, Pointer};
use super::table::{ANY_SPACE, INT, NUMBERS, PLAIN, SIZE, T, VOID, WIDE_FLOATS, WRITABLE};
use super::{Builtin, Pattern, Signature};
use crate::types::{Base, COUNTS, IMAGE_NAMES, Qualifiers, Ty, parse_count};
use abreast_clstd::sub_group::SubGroup;
use abreast_ir::{ImageAccess, ImageOp, ImageShape, Property, Rounding, Scalar, Space, Texel, Type};

const ROUNDINGS: [(&str, Rounding); 4] =
    [("_rte", Rounding::Nearest), ("_rtz", Rounding::TowardZero), ("_rtp", Rounding::Up), ("_rtn", Rounding::Down)];

const TEXELS: [(&str, Texel, Base); 4] = [
    ("f", Texel::Float, Base::Float),
    ("h", Texel::Float, Base::Half),
    ("i", Texel::Signed, Base::Int),
    ("ui", Texel::Unsigned, Base::UInt),
];

const IMAGE_QUERIES: [&str; 7] =
    ["width", "height", "depth", "array_size", "dim", "channel_data_type", "channel_order"];

/// `count` as a list of one.
fn only(count: u8) -> &'static [u8] {
    COUNTS.chunks(1).find(|chunk| chunk[0] == count).unwrap_or(&[])
}

fn split_rounding(name: &str) -> (&str, Option<Rounding>) {
    let found = ROUNDINGS.iter().find_map(|&(suffix, rounding)| Some((name.strip_suffix(suffix)?, Some(rounding))));
    found.unwrap_or((name, None))
}

pub(super) fn signatures(name: &str) -> Option<Vec<Signature>> {
    if let Some(rest) = name.strip_prefix("convert_") {
        conversion(rest).map(|signature| vec![signature])
    } else if let Some(rest) = name.strip_prefix("as_") {
        reinterpretation(rest)
    } else if let Some(rest) = name.strip_prefix("vload") {
        vector_access(rest, false).map(|signature| vec![signature])
    } else if let Some(rest) = name.strip_prefix("vstore") {
        vector_access(rest, true).map(|signature| vec![signature])
    } else if let Some(rest) = name.strip_prefix("intel_sub_group_block_") {
        block_access(rest)
    } else {
        let signatures = IMAGE_NAMES.iter().flat_map(|&(_, shape)| image(name, shape).unwrap_or_default());
        Some(
            signatures
                .map(|(result, parameters, op)| Signature { bases: &[Base::Int], counts: &[1], result, parameters, op })
                .collect(),
        )
    }
}

// conversion = "convert_" type [ "_sat" ] [ rounding ]
fn conversion(name: &str) -> Option<Signature> {
    let (name, rounding) = split_rounding(name);
    let (name, saturate) = name.strip_suffix("_sat").map_or((name, false), |name| (name, true));
    let to = Ty::named(name).filter(|to| !(saturate && to.base().is_float()))?;
    let op = Builtin::Convert { saturate, rounding };
    Some(Signature { bases: NUMBERS, counts: only(to.count()), result: Fixed(to), parameters: vec![T], op })
}

fn reinterpretation(name: &str) -> Option<Vec<Signature>> {
    let to = match name {
        "size_t" | "uintptr_t" => Ty::ULONG,
        "ptrdiff_t" | "intptr_t" => Ty::LONG,
        _ => Ty::named(name)?,
    };
    let size = |base: Base, count: u8| base.size() * u32::from(count.next_power_of_two());
    let pairs = NUMBERS.chunks(1).flat_map(|bases| COUNTS.chunks(1).map(move |counts| (bases, counts)));
    let as_large = pairs.filter(|(bases, counts)| size(bases[0], counts[0]) == size(to.base(), to.count()));
    Some(
        as_large
            .map(|(bases, counts)| Signature {
                bases,
                counts,
                result: Fixed(to),
                parameters: vec![T],
                op: Builtin::Reinterpret,
            })
            .collect(),
    )
}

// access = ( "vload" | "vstore" ) [ [ "a" ] "_half" ] [ count ] [ rounding ]
fn vector_access(name: &str, is_store: bool) -> Option<Signature> {
    let half = name.strip_prefix("_half").or(name.strip_prefix("a_half"));
    let (digits, rounding) =
        if is_store && half.is_some() { split_rounding(half?) } else { (half.unwrap_or(name), None) };
    let counts = only(parse_count(digits).filter(|&count| count > 1 || half.is_some())?);
    let (aligned, element) = (name.starts_with('a'), if half.is_some() { Is(Base::Half) } else { Same });
    Some(if is_store {
        let (parameters, op) = (
            vec![T, SIZE, Pointer(WRITABLE, PLAIN, element, 1)],
            Builtin::Store(aligned, rounding.unwrap_or(Rounding::Nearest)),
        );
        Signature { bases: if half.is_some() { WIDE_FLOATS } else { NUMBERS }, counts, result: VOID, parameters, op }
    } else {
        let parameters = vec![SIZE, Pointer(ANY_SPACE, Qualifiers::CONST, element, 1)];
        Signature {
            bases: if half.is_some() { &[Base::Float] } else { NUMBERS },
            counts,
            result: T,
            parameters,
            op: Builtin::Load(aligned),
        }
    })
}

// block = "intel_sub_group_block_" ( "read" | "write" ) [ "_ui" ] [ count ]
fn block_access(name: &str) -> Option<Vec<Signature>> {
    let rest = name.strip_prefix("read").or(name.strip_prefix("write"))?;
    let count = parse_count(rest.strip_prefix("_ui").unwrap_or(rest)).filter(|count| [1, 2, 4, 8].contains(count))?;
    let (result, data, op, qualifiers, access) = match name.starts_with("read") {
        true => (T, None, SubGroup::BlockRead(Type::vector(Scalar::I32, count)), Qualifiers::CONST, ImageAccess::Read),
        false => (VOID, Some(T), SubGroup::BlockWrite, PLAIN, ImageAccess::Write),
    };
    let image = |access| vec![Image(ImageShape::D2, access), Numbers(Is(Base::Int), 2)];
    let addresses =
        [vec![Pointer(&[Space::Global], qualifiers, Same, 1)], image(access), image(ImageAccess::ReadWrite)];
    let signature = |mut parameters: Vec<Pattern>| {
        parameters.extend(data);
        Signature { bases: &[Base::UInt], counts: only(count), result, parameters, op: Builtin::SubGroup(op) }
    };
    Some(addresses.map(signature).into())
}

/// The result, parameters and operation of each overload for one shape of image.
fn image(name: &str, shape: ImageShape) -> Option<Vec<(Pattern, Vec<Pattern>, Builtin)>> {
    use ImageShape::*;
    let [readable, writable, both] =
        [ImageAccess::Read, ImageAccess::Write, ImageAccess::ReadWrite].map(|it| Image(shape, it));
    if let Some(query) = name.strip_prefix("get_image_") {
        let (result, op) = match (query, shape) {
            ("width", _) => (INT, Builtin::Describe(Property::Width)),
            ("height", D2 | D2Array | D3) => (INT, Builtin::Describe(Property::Height)),
            ("depth", D3) => (INT, Builtin::Describe(Property::Depth)),
            ("array_size", D1Array | D2Array) => (SIZE, Builtin::Describe(Property::Layers)),
            ("channel_data_type", _) => (INT, Builtin::Describe(Property::ChannelType)),
            ("channel_order", _) => (INT, Builtin::Describe(Property::ChannelOrder)),
            ("dim", D2 | D2Array | D3) => (Numbers(Same, if shape == D3 { 4 } else { 2 }), Builtin::ImageDimensions),
            _ => return None,
        };
        return Some([readable, writable, both].map(|image| (result, vec![image], op)).into());
    }
    let (verb, suffix) = name.split_once("_image")?;
    let &(_, texel, base) = TEXELS.iter().find(|(known, ..)| *known == suffix)?;
    let count = match shape {
        D1 | Buffer => 1,
        D1Array | D2 => 2,
        D2Array | D3 => 4,
    };
    let (color, integers, floats) =
        (Numbers(Is(base), 4), Numbers(Is(Base::Int), count), Numbers(Is(Base::Float), count));
    let read = |parameters| (color, parameters, Builtin::Image(ImageOp::Read(shape, texel)));
    let sampled = |coordinates| read(vec![readable, Fixed(Ty::SAMPLER), coordinates]);
    let unsampled = |image| read(vec![image, integers]);
    let write = |image| (VOID, vec![image, integers, color], Builtin::Image(ImageOp::Write(shape, texel)));
    match verb {
        "write" => Some(vec![write(writable), write(both)]),
        "read" if shape == Buffer => Some(vec![unsampled(readable), unsampled(both)]),
        "read" => Some(vec![unsampled(readable), sampled(integers), sampled(floats), unsampled(both)]),
        _ => None,
    }
}

/// Every name of these families, among some that name nothing.
pub(super) fn names() -> Vec<String> {
    let mut names: Vec<String> = IMAGE_QUERIES.iter().map(|query| format!("get_image_{query}")).collect();
    names
        .extend(TEXELS.iter().flat_map(|(suffix, ..)| [format!("read_image{suffix}"), format!("write_image{suffix}")]));
    names.extend(super::table::explicit_names());
    for digits in ["", "2", "3", "4", "8", "16"] {
        names.extend(NUMBERS.iter().map(|base| format!("as_{}{digits}", base.name())));
        names.extend(["read", "write"].map(|verb| format!("intel_sub_group_block_{verb}{digits}")));
        for rounding in ROUNDINGS.iter().map(|&(suffix, _)| suffix).chain([""]) {
            for saturate in ["", "_sat"] {
                names.extend(NUMBERS.iter().map(|base| format!("convert_{}{digits}{saturate}{rounding}", base.name())));
            }
            for half in ["", "_half", "a_half"] {
                names.extend(["vload", "vstore"].map(|verb| format!("{verb}{half}{digits}{rounding}")));
            }
        }
    }
    names
}
