//! The work-items of a launch.

/// The work-items of a launch, in one to three dimensions. `[1024]` or `[640, 480]` converts to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range(pub(crate) abreast_runtime::Range);

fn padded(sizes: &[usize], unused: u64) -> [u64; 3] {
    [0, 1, 2].map(|axis| sizes.get(axis).map_or(unused, |&size| size as u64))
}

impl Range {
    /// This many work-items in each dimension. The groups have the kernel's required size, or one that suits the device.
    pub fn new(global: impl AsRef<[usize]>) -> Self {
        let (dimensions, global) = (global.as_ref().len() as u32, padded(global.as_ref(), 1));
        Self(abreast_runtime::Range { dimensions, offset: [0; 3], global, local: None })
    }

    /// Sets the size of a group, which must divide the global size unless the kernel is OpenCL C 2.0 or later, or SPIR-V.
    /// Dimensions that are left out are 1.
    pub fn local(mut self, local: impl AsRef<[usize]>) -> Self {
        self.0.dimensions = self.0.dimensions.max(local.as_ref().len() as u32);
        self.0.local = Some(padded(local.as_ref(), 1));
        self
    }

    /// Sets the first global id. Dimensions that are left out are 0.
    pub fn offset(mut self, offset: impl AsRef<[usize]>) -> Self {
        self.0.dimensions = self.0.dimensions.max(offset.as_ref().len() as u32);
        self.0.offset = padded(offset.as_ref(), 0);
        self
    }
}

impl<const N: usize> From<[usize; N]> for Range {
    fn from(global: [usize; N]) -> Self {
        Self::new(global)
    }
}
