//! The types of objects in memory. Shaders need them; OpenCL C addresses bytes and leaves them out.

use rustc_hash::FxHashMap;

use crate::shader::Decoration;
use crate::{IdVec, Layout, Scalar, Type};

/// The type of an object in memory, with every offset fixed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum LayoutData {
    /// One value.
    Value {
        /// Its type.
        ty: Type,
        /// Whether the source declared it a signed integer.
        signed: bool,
    },
    /// An array.
    Array {
        /// The type of its elements.
        element: Layout,
        /// Their number, unless only the buffer's size limits it.
        length: Option<u32>,
        /// The bytes between them.
        stride: u32,
    },
    /// A matrix of floats: `count` vectors of `length` components.
    Matrix {
        /// The type of its components.
        scalar: Scalar,
        /// The number of vectors.
        count: u8,
        /// The components in each.
        length: u8,
        /// The bytes between vectors or, if transposed, between a vector's components.
        stride: u32,
        /// Whether memory holds the first components of all vectors together, then the second, and so on.
        transposed: bool,
    },
    /// A struct.
    Struct {
        /// Its name in the source.
        name: String,
        /// Its fields.
        fields: Vec<Field>,
        /// Its length in bytes.
        size: u32,
    },
}

/// A member of a struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// Its name in the source.
    pub name: String,
    /// Its type.
    pub layout: Layout,
    /// Its distance in bytes from the start of the struct.
    pub offset: u32,
    /// What SPIR-V is to say about it, beside its place.
    pub decorations: Vec<Decoration>,
}

/// The layouts of a module. Equal layouts have equal ids.
#[derive(Clone, Debug, Default)]
pub struct Layouts {
    layouts: IdVec<Layout, LayoutData>,
    ids: FxHashMap<LayoutData, Layout>,
}

impl Layouts {
    /// The id of a layout.
    pub fn intern(&mut self, layout: LayoutData) -> Layout {
        *self.ids.entry(layout).or_insert_with_key(|layout| self.layouts.push(layout.clone()))
    }

    /// Every layout, each after those that it holds.
    pub fn iter(&self) -> impl Iterator<Item = (Layout, &LayoutData)> {
        self.layouts.iter()
    }
}

impl std::ops::Index<Layout> for Layouts {
    type Output = LayoutData;

    fn index(&self, layout: Layout) -> &LayoutData {
        &self.layouts[layout]
    }
}
