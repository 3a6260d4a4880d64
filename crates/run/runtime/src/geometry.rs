//! The shape of a launch: as it is asked for, and as it is run.

use abreast_ir::{Hidden, Kernel};

use crate::{DeviceInfo, DeviceKind, Error, ErrorKind, Result};

/// The work-items that a caller asks for. Dimensions past `dimensions` are ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    /// 1, 2 or 3.
    pub dimensions: u32,
    /// The first global id.
    pub offset: [u64; 3],
    /// The number of work-items. A launch with a zero here does nothing.
    pub global: [u64; 3],
    /// The size of a group. Without one, the kernel's required size is used, or else the device chooses.
    pub local: Option<[u64; 3]>,
}

/// The work-items of a valid launch. Unused dimensions have one group of one work-item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    /// 1, 2 or 3.
    pub dimensions: u32,
    /// The first global id.
    pub offset: [u64; 3],
    /// The size of a group.
    pub local_size: [u32; 3],
    /// The number of groups: none is above `i32::MAX` if the kernel can tell, and all work-items together number less
    /// than 2^63.
    pub group_count: [u32; 3],
    /// The work-items that are left over for a last, short group. A device gets only grids that have none.
    pub remainder: [u32; 3],
}

/// Some of a launch's groups, which are all of one size.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub grid: Grid,
    /// Unless it is the whole launch, the numbers that [`Hidden::WHOLE`] lists.
    pub whole: Option<[[u64; 3]; Hidden::WHOLE.len()]>,
}

impl Grid {
    /// Whether all its groups have one size.
    pub fn is_uniform(&self) -> bool {
        self.remainder == [0; 3]
    }

    /// Its groups, by whether they are short in each dimension. An empty launch has no parts.
    pub(crate) fn parts(self) -> impl Iterator<Item = Part> {
        let part = move |short: u32| {
            let (mut grid, mut first_group) = (Self { remainder: [0; 3], ..self }, [0; 3]);
            for axis in (0..3).filter(|axis| short >> axis & 1 == 1) {
                first_group[axis] = u64::from(self.group_count[axis]);
                grid.offset[axis] += first_group[axis] * u64::from(self.local_size[axis]);
                (grid.local_size[axis], grid.group_count[axis]) = (self.remainder[axis], 1);
            }
            let groups = [0, 1, 2].map(|axis| u64::from(self.group_count[axis]) + u64::from(self.remainder[axis] > 0));
            let whole = || [first_group, groups, self.global_size(), self.offset, self.local_size.map(u64::from)];
            Part { grid, whole: (!self.is_uniform()).then(whole) }
        };
        (0..if self.is_uniform() { 1 } else { 8 }).map(part).filter(|part| part.grid.items() > 0)
    }

    /// The number of work-items in each dimension.
    pub fn global_size(&self) -> [u64; 3] {
        [0, 1, 2].map(|axis| {
            u64::from(self.local_size[axis]) * u64::from(self.group_count[axis]) + u64::from(self.remainder[axis])
        })
    }

    /// The number of groups in all that are not short.
    pub fn groups(&self) -> u64 {
        self.group_count.iter().map(|&count| u64::from(count)).product()
    }

    /// The number of work-items in all.
    pub fn items(&self) -> u64 {
        self.global_size().iter().product()
    }

    /// The number of work-items in a group.
    pub fn group_items(&self) -> u32 {
        self.local_size.iter().product()
    }
}

/// The largest local size that divides `global` and has at most `limit` work-items, filling x first.
pub fn largest_local_size(global: [u64; 3], mut limit: u32) -> [u32; 3] {
    global.map(|size| {
        let local = largest_divisor(size, limit);
        limit /= local;
        local
    })
}

/// The largest divisor of `size` up to `limit`. A multiple of 32 keeps lanes full, and is worth a smaller group.
fn largest_divisor(size: u64, limit: u32) -> u32 {
    let most = size.clamp(1, limit.into()) as u32;
    let mut candidates = (1..=most / 32).rev().map(|units| units * 32).chain((1..=most).rev());
    candidates.find(|&local| size.is_multiple_of(local.into())).unwrap_or(1)
}

impl Range {
    fn padded(&self, sizes: [u64; 3], unused: u64) -> [u64; 3] {
        [0, 1, 2].map(|axis| if axis < self.dimensions as usize { sizes[axis] } else { unused })
    }

    fn show(&self, sizes: [u64; 3]) -> String {
        let shown = sizes.iter().rposition(|&size| size != 1).map_or(0, |last| last + 1).max(self.dimensions as usize);
        sizes[..shown].iter().map(u64::to_string).collect::<Vec<_>>().join(",")
    }

    /// Validates the range, for a kernel that allows `limit` items in a group.
    pub(crate) fn resolve(
        &self,
        device: &DeviceInfo,
        kernel: &Kernel,
        limit: u32,
        observes_groups: bool,
        choose: impl Fn([u64; 3]) -> [u32; 3],
    ) -> Result<Grid> {
        let refuse = |kind, message: String| Err(Error::new(kind, message));
        if !(1..=3).contains(&self.dimensions) {
            return refuse(ErrorKind::Dimensions, format!("a launch has 1 to 3 dimensions, not {}", self.dimensions));
        }
        let (global, offset) = (self.padded(self.global, 1), self.padded(self.offset, 0));
        let too_large = || refuse(ErrorKind::GlobalSize, format!("the global size {} is too large", self.show(global)));
        if global.iter().try_fold(2u64, |items, &size| items.checked_mul(size.max(1))).is_none() {
            return too_large();
        }
        if (0..3).any(|axis| offset[axis].checked_add(global[axis]).is_none()) {
            return refuse(ErrorKind::GlobalOffset, format!("the global offset {} is too large", self.show(offset)));
        }

        let required = kernel.required_local_size.map(|size| size.map(u64::from));
        let chosen = || {
            let chosen = choose(global);
            [0, 1, 2].map(|axis| match device.extent_limit[axis] {
                most if chosen[axis] > most => largest_divisor(global[axis], most).into(),
                _ => chosen[axis].into(),
            })
        };
        let local = self.local.map(|local| self.padded(local, 1)).or(required).unwrap_or_else(chosen);
        let bad_local = |kind, why: String| refuse(kind, format!("the local size {} {why}", self.show(local)));
        if let Some(required) = required.filter(|&required| required != local) {
            return bad_local(
                ErrorKind::LocalSize,
                format!("is not the {} that the kernel requires", self.show(required)),
            );
        }
        if local.contains(&0) {
            return bad_local(ErrorKind::LocalSize, "has no work-items".into());
        }
        if local.iter().fold(1u64, |items, &size| items.saturating_mul(size)) > limit.into() {
            return bad_local(
                ErrorKind::LocalSize,
                format!("is more than the {limit} work-items that a group may have"),
            );
        }
        if (0..3).any(|axis| local[axis] > device.extent_limit[axis].into()) {
            let most = self.show(device.extent_limit.map(u64::from));
            return bad_local(ErrorKind::LocalExtent, format!("is beyond the device's limit of {most}"));
        }
        let divides = (0..3).all(|axis| global[axis].is_multiple_of(local[axis]));
        if !divides && !kernel.allows_short_groups {
            return bad_local(ErrorKind::LocalSize, format!("does not divide the global size {}", self.show(global)));
        }
        // A kernel that cannot tell how it is grouped needs no short groups.
        let local = if divides || observes_groups || required.is_some() { local } else { chosen() };
        let groups = [0, 1, 2].map(|axis| global[axis] / local[axis]);
        // A large prime has only groups of one. A card's grid has no more than `i32::MAX` of them.
        let most_groups = if observes_groups || device.kind == DeviceKind::Cuda { i32::MAX as u32 } else { u32::MAX };
        if groups.iter().any(|&count| count > most_groups.into()) {
            return too_large();
        }
        let (local_size, group_count) = (local.map(|size| size as u32), groups.map(|count| count as u32));
        let remainder = [0, 1, 2].map(|axis| (global[axis] % local[axis]) as u32);
        Ok(Grid { dimensions: self.dimensions, offset, local_size, group_count, remainder })
    }
}
