//! Images and samplers.

use abreast_ir::ImageShape;
use abreast_runtime::ImageDescription;

use crate::{Buffer, Error, ErrorKind, Result};

/// How one channel of a texel is stored. Kernels read `Unorm` and `Snorm` integers as floats in 0..1 and -1..1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Channel {
    // The values are OpenCL's.
    Snorm8 = 0x10d0,
    Snorm16 = 0x10d1,
    Unorm8 = 0x10d2,
    Unorm16 = 0x10d3,
    I8 = 0x10d7,
    I16 = 0x10d8,
    I32 = 0x10d9,
    U8 = 0x10da,
    U16 = 0x10db,
    U32 = 0x10dc,
    F16 = 0x10dd,
    F32 = 0x10de,
}

impl Channel {
    /// Its length in bytes.
    pub fn size(self) -> usize {
        match self {
            Self::Snorm8 | Self::Unorm8 | Self::I8 | Self::U8 => 1,
            Self::Snorm16 | Self::Unorm16 | Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
        }
    }
}

/// An image, or an HLSL texture. Its texels are packed, row after row.
#[derive(Debug)]
pub struct Image {
    texels: Buffer<u8>,
    pub(crate) description: ImageDescription,
}

impl Image {
    /// An image of zeros. `extent` has the width, then the height and the depth or the number of layers, as `shape`
    /// needs them. A texel has 1 (R), 2 (RG) or 4 (RGBA) `channels`.
    pub fn zeros(shape: ImageShape, extent: &[u32], channels: u8, channel: Channel) -> Result<Self> {
        let refuse = |message: String| Error::new(ErrorKind::Invalid, message);
        let [width, height, depth, layers] = match (shape, extent) {
            (ImageShape::D1 | ImageShape::Buffer, &[width]) => [width, 1, 1, 1],
            (ImageShape::D1Array, &[width, layers]) => [width, 1, 1, layers],
            (ImageShape::D2, &[width, height]) => [width, height, 1, 1],
            (ImageShape::D2Array, &[width, height, layers]) => [width, height, 1, layers],
            (ImageShape::D3, &[width, height, depth]) => [width, height, depth, 1],
            _ => return Err(refuse(format!("this image has {} dimensions, not {}", Self::rank(shape), extent.len()))),
        };
        let channel_order = match channels {
            1 => 0x10b0,
            2 => 0x10b2,
            4 => 0x10b5,
            _ => return Err(refuse(format!("a texel has 1, 2 or 4 channels, not {channels}"))),
        };
        let texel = u32::from(channels) * channel.size() as u32;
        let size = extent.iter().try_fold(texel, |size, &length| size.checked_mul(length));
        let size = size.filter(|size| (1..1 << 31).contains(size));
        let size = size.ok_or_else(|| refuse("an image holds at least one texel, and less than 2 GiB".into()))?;
        let (row_pitch, slice_pitch, channel_type) = (texel * width, texel * width * height, channel as u32);
        let description = ImageDescription {
            shape,
            width,
            height,
            depth,
            layers,
            row_pitch,
            slice_pitch,
            channel_order,
            channel_type,
        };
        Ok(Self { texels: Buffer::zeros(size as usize)?, description })
    }

    /// The number of lengths in the extent of an image of this shape.
    pub fn rank(shape: ImageShape) -> usize {
        match shape {
            ImageShape::D1 | ImageShape::Buffer => 1,
            ImageShape::D1Array | ImageShape::D2 => 2,
            ImageShape::D2Array | ImageShape::D3 => 3,
        }
    }

    /// The bytes of its texels, to be read or written.
    pub fn texels(&self) -> &Buffer<u8> {
        &self.texels
    }
}

/// What a sampler does with coordinates outside the image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Addressing {
    /// Gives the nearest texel on the edge.
    #[default]
    Edge = 2,
    /// Gives the border colour.
    Border = 4,
    /// Tiles the image. Needs normalised coordinates.
    Repeat = 6,
    /// Tiles the image, mirroring every other tile. Needs normalised coordinates.
    Mirror = 8,
}

/// How an image is sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sampler {
    /// Whether coordinates run from 0 to 1, and not in texels.
    pub normalized: bool,
    /// What lies outside the image.
    pub addressing: Addressing,
    /// Whether neighbouring texels are blended.
    pub linear: bool,
}

impl Sampler {
    /// OpenCL C's `CLK_` bits for it.
    pub(crate) fn bits(self) -> u32 {
        u32::from(self.normalized) | self.addressing as u32 | if self.linear { 0x20 } else { 0x10 }
    }
}

/// The test of a [`ComparisonSampler`]: how the shader's reference must compare with a texel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Comparison {
    // The values are Vulkan's.
    Never,
    Less,
    Equal,
    #[default]
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}

/// The argument for HLSL's `SamplerComparisonState`. A plain [`Sampler`] in its place tests "less or equal".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ComparisonSampler {
    /// Which texels are tested, and how the outcomes are blended.
    pub sampler: Sampler,
    /// The test.
    pub comparison: Comparison,
}

impl ComparisonSampler {
    pub(crate) fn bits(self) -> u32 {
        self.sampler.bits() | abreast_ir::shader::sampler::with_comparison(self.comparison as u32)
    }
}
