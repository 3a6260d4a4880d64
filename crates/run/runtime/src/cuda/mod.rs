//! NVIDIA cards, through PTX and the CUDA driver. A machine without either is normal.

mod card;
mod driver;
mod kernel;
#[cfg(test)]
mod tests;

use abreast_compile::CompiledKernel;
use abreast_ptx::{Capacity, GROUP_LIMIT, OLDEST_ARCHITECTURE, WARP_SIZE};

use crate::{Backend, DeviceInfo, DeviceKind, DeviceMemory, Error, ErrorKind, Prepared, Result, Settings};
use card::Card;

struct Cuda {
    info: DeviceInfo,
    card: Option<Card>,
}

/// Each card that is new enough, by CUDA's numbers; and `cuda:ptx`, which only generates code.
pub(crate) fn probe() -> Vec<Box<dyn Backend>> {
    let generator = DeviceInfo {
        id: "cuda:ptx".into(),
        name: "any NVIDIA card".into(),
        kind: DeviceKind::Cuda,
        present: false,
        compute_units: 1,
        lanes: WARP_SIZE,
        group_limit: GROUP_LIMIT,
        extent_limit: [GROUP_LIMIT, GROUP_LIMIT, 64],
        local_memory: 227 << 10,
        global_memory: 0,
    };
    let mut devices: Vec<Box<dyn Backend>> = Vec::new();
    for (index, card) in Card::all().into_iter().enumerate() {
        let [major, minor] =
            [driver::COMPUTE_CAPABILITY_MAJOR, driver::COMPUTE_CAPABILITY_MINOR].map(|part| card.attribute(part));
        if 10 * major + minor >= OLDEST_ARCHITECTURE {
            let (name, global_memory) = card.name_and_memory();
            let info = DeviceInfo {
                id: format!("cuda:{index}"),
                name,
                present: true,
                compute_units: card.attribute(driver::MULTIPROCESSOR_COUNT).max(1),
                local_memory: card.attribute(driver::MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
                global_memory,
                ..generator
            };
            devices.push(Box::new(Cuda { info, card: Some(card) }));
        }
    }
    devices.push(Box::new(Cuda { info: generator, card: None }));
    devices
}

impl Cuda {
    fn capacity(&self) -> Capacity {
        Capacity { multiprocessors: self.info.compute_units, shared_bytes: self.info.local_memory }
    }

    fn card(&self) -> Result<&Card> {
        self.card.as_ref().ok_or_else(|| Error::new(ErrorKind::NoDevice, "`cuda:ptx` only generates PTX"))
    }
}

impl Backend for Cuda {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn prepare(&'static self, kernel: &CompiledKernel, _: &Settings) -> Result<Box<dyn Prepared>> {
        Ok(Box::new(kernel::Kernel::new(self, kernel.flat()?.clone())))
    }

    fn allocate(&'static self, size: usize) -> Result<Option<Box<dyn DeviceMemory>>> {
        Ok(Some(Box::new(self.card()?.allocate(size.saturating_add(4))?)))
    }
}
