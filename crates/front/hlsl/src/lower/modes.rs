//! What an entry point's attributes say about how its stage runs.

use abreast_ir::shader::{ExecutionMode as Mode, Extent, Stage};

use super::Unit;
use super::variables::Global;
use crate::ast::{Declaration, ExprKind, Modifiers};

pub const STAGES: &[(&str, Stage)] = &[
    ("vertex", Stage::Vertex),
    ("hull", Stage::Hull),
    ("domain", Stage::Domain),
    ("geometry", Stage::Geometry),
    ("pixel", Stage::Pixel),
    ("compute", Stage::Compute),
    ("amplification", Stage::Amplification),
    ("mesh", Stage::Mesh),
    ("raygeneration", Stage::RayGeneration),
    ("intersection", Stage::Intersection),
    ("anyhit", Stage::AnyHit),
    ("closesthit", Stage::ClosestHit),
    ("miss", Stage::Miss),
    ("callable", Stage::Callable),
];

/// A geometry shader's kinds of input, with their numbers of vertices.
pub const PRIMITIVES: &[(Modifiers, Mode, u32)] = &[
    (Modifiers::POINT, Mode::InputPoints, 1),
    (Modifiers::LINE, Mode::InputLines, 2),
    (Modifiers::TRIANGLE, Mode::Triangles, 3),
    (Modifiers::LINEADJ, Mode::InputLinesAdjacency, 4),
    (Modifiers::TRIANGLEADJ, Mode::InputTrianglesAdjacency, 6),
];

const PIXEL_FLAGS: &[(&str, Mode)] = &[
    ("earlydepthstencil", Mode::EarlyFragmentTests),
    ("vk::post_depth_coverage", Mode::PostDepthCoverage),
    ("vk::early_and_late_tests", Mode::EarlyAndLateFragmentTestsAMD),
    ("vk::depth_unchanged", Mode::DepthUnchanged),
    ("vk::stencil_ref_unchanged_front", Mode::StencilRefUnchangedFrontAMD),
    ("vk::stencil_ref_unchanged_back", Mode::StencilRefUnchangedBackAMD),
    ("vk::stencil_ref_greater_equal_front", Mode::StencilRefGreaterFrontAMD),
    ("vk::stencil_ref_greater_equal_back", Mode::StencilRefGreaterBackAMD),
    ("vk::stencil_ref_less_equal_front", Mode::StencilRefLessFrontAMD),
    ("vk::stencil_ref_less_equal_back", Mode::StencilRefLessBackAMD),
    ("waveopsincludehelperlanes", Mode::MaximallyReconvergesKHR),
    ("waveopsincludehelperlanes", Mode::RequireFullQuadsKHR),
];

const DOMAINS: &[(&str, Mode)] = &[("tri", Mode::Triangles), ("quad", Mode::Quads), ("isoline", Mode::Isolines)];

const SPACINGS: &[(&str, Mode)] = &[
    ("integer", Mode::SpacingEqual),
    ("pow2", Mode::SpacingEqual),
    ("fractional_even", Mode::SpacingFractionalEven),
    ("fractional_odd", Mode::SpacingFractionalOdd),
];

const TESSELLATED: &[(&str, Option<Mode>)] = &[
    ("point", Some(Mode::PointMode)),
    ("line", None),
    ("triangle_cw", Some(Mode::VertexOrderCw)),
    ("triangle_ccw", Some(Mode::VertexOrderCcw)),
];

const MESHES: &[(&str, Mode)] =
    &[("point", Mode::OutputPoints), ("line", Mode::OutputLinesEXT), ("triangle", Mode::OutputTrianglesEXT)];

/// The attributes that a stage cannot do without.
const REQUIRED: &[(Stage, &str)] =
    &[(Stage::Geometry, "maxvertexcount"), (Stage::Hull, "outputcontrolpoints"), (Stage::Mesh, "outputtopology")];

/// The most threads in a group.
const GROUP_LIMIT: u64 = 1024;

impl Unit<'_> {
    pub(super) fn add_mode(&mut self, mode: Mode, operands: &[u32]) {
        if self.entry.pipeline.modes.iter().all(|known| known.0 != mode) {
            self.entry.pipeline.modes.push((mode, operands.into()));
        }
    }

    pub(super) fn attributed_modes(&mut self, entry: &Declaration) {
        let stage = self.entry.pipeline.stage;
        for (_, name) in REQUIRED.iter().filter(|(needy, name)| *needy == stage && entry.attribute(name).is_none()) {
            self.report.error(entry.span, format!("a shader of the {stage:?} stage needs the attribute `[{name}(…)]`"));
        }
        for attribute in entry.attributes.iter().filter(|attribute| attribute.name == "vk::spvexecutionmode") {
            self.numbered_mode(attribute);
        }
        let (mut flags, mut counts) = (Vec::new(), Vec::new());
        match stage {
            Stage::Pixel => flags.extend(PIXEL_FLAGS.iter().map(|&(name, mode)| entry.attribute(name).map(|_| mode))),
            Stage::Hull | Stage::Domain => {
                flags.push(self.attribute_choice(entry, "domain", DOMAINS));
                flags.push(self.attribute_choice(entry, "partitioning", SPACINGS));
                flags.push(self.attribute_choice(entry, "outputtopology", TESSELLATED).flatten());
                counts.push((Mode::OutputVertices, self.attribute_number(entry, "outputcontrolpoints")));
            }
            Stage::Geometry => {
                counts.push((Mode::OutputVertices, self.attribute_number(entry, "maxvertexcount")));
                counts.push((Mode::Invocations, self.attribute_number(entry, "instance").or(Some(1))));
            }
            Stage::Mesh => flags.push(self.attribute_choice(entry, "outputtopology", MESHES)),
            _ => {}
        }
        flags.into_iter().flatten().for_each(|mode| self.add_mode(mode, &[]));
        for (mode, count) in counts {
            count.into_iter().for_each(|count| self.add_mode(mode, &[count]));
        }
    }

    /// `numthreads`, whose arguments may be specialisation constants.
    pub(super) fn local_size(&mut self, entry: &Declaration) -> Option<[Extent; 3]> {
        if !matches!(self.entry.pipeline.stage, Stage::Compute | Stage::Amplification | Stage::Mesh) {
            return None;
        }
        let Some(attribute) = entry.attribute("numthreads") else {
            if !self.program.options.lenient() {
                self.report.error(entry.span, "this entry point needs the attribute `[numthreads(x, y, z)]`");
            }
            return Some([Extent::Fixed(1); 3]);
        };
        let extents = [0, 1, 2].map(|axis| {
            if let Some(ExprKind::Variable(variable)) = attribute.arguments.get(axis).map(|&id| &self.program[id].kind)
                && let Some(&Global::Specialization(index)) = self.globals.get(variable)
            {
                return Extent::Constant(index);
            }
            Extent::Fixed(self.argument(attribute, axis).unwrap_or(1))
        });
        let fixed = extents.iter().map(|extent| if let Extent::Fixed(size) = *extent { size.into() } else { 1 });
        let threads = fixed.fold(1, u64::saturating_mul);
        if threads == 0 || threads > GROUP_LIMIT && !self.program.options.lenient() {
            self.report.error(attribute.span, format!("a group must have from 1 to {GROUP_LIMIT} threads"));
        }
        Some(extents)
    }

    /// The preferred size in `WaveSize`, or else its least.
    pub(super) fn wave_size(&mut self, entry: &Declaration) -> Option<u32> {
        let attribute = entry.attribute("wavesize")?;
        let size = self.argument(attribute, 2).or_else(|| self.argument(attribute, 0))?;
        if !size.is_power_of_two() || !(4..=128).contains(&size) {
            self.report.error(attribute.span, "a wave's size must be a power of two from 4 to 128");
        }
        Some(size)
    }
}
