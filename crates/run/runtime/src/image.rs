//! What makes a buffer an image.

use abreast_ir::ImageShape;

/// How a buffer's bytes form an image. A dimension that its shape lacks is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageDescription {
    /// Its dimensions.
    pub shape: ImageShape,
    /// The texels in a row.
    pub width: u32,
    /// The rows in a slice.
    pub height: u32,
    /// The slices.
    pub depth: u32,
    /// The length of an image array.
    pub layers: u32,
    /// The bytes between rows.
    pub row_pitch: u32,
    /// The bytes between slices, or between layers.
    pub slice_pitch: u32,
    /// OpenCL's number for it, such as `CL_RGBA`.
    pub channel_order: u32,
    /// OpenCL's number for it, such as `CL_FLOAT`.
    pub channel_type: u32,
}

impl ImageDescription {
    /// The properties of its origin, from the width on.
    pub(crate) fn properties(&self) -> [u32; 10] {
        let Self { width, height, depth, layers, row_pitch, slice_pitch, channel_order, channel_type, .. } = *self;
        [width, height, depth, layers, row_pitch, slice_pitch, channel_order, channel_type, 1, 0]
    }
}
