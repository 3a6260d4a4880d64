//! NVIDIA cards, through PTX and the CUDA driver. A machine without either is normal.

mod backlog;
mod card;
mod driver;
mod event;
mod grid;
mod kernel;
mod memory;
mod module;
mod pinned;
mod sampler;
mod shape;
mod staging;
mod stream;
#[cfg(test)]
mod tests;
mod transfer;

use std::sync::Arc;

use abreast_compile::{CompiledKernel, Flat};
use abreast_ptx::{Capacity, GROUP_LIMIT, OLDEST_ARCHITECTURE, Ptx, WARP_SIZE};

use crate::{Backend, DeviceInfo, DeviceKind, DeviceMemory, Error, ErrorKind, Prepared, Result, Settings};
use card::Card;
use driver::{Driver, Need};
pub use event::Event as Timestamp;
use memory::Memory;
use module::Module;
pub use module::Running;
pub use pinned::Pinned;
pub use stream::Stream;
pub use transfer::Side;

struct Cuda {
    info: DeviceInfo,
    card: Option<Card>,
}

/// Each card in CUDA's order, or why it cannot be used. A driver that cannot be used gives one error.
fn cards() -> Vec<Result<Card>> {
    let driver = match Driver::get() {
        Ok(Some(driver)) => driver,
        Ok(None) => return Vec::new(),
        Err(error) => return vec![Err(error)],
    };
    let mut count = 0;
    // SAFETY: the pointer is to an integer.
    if let Err(error) = driver.check(unsafe { (driver.device_count)(&mut count) }, "count the cards") {
        return vec![Err(error)];
    }
    let open = |ordinal| {
        let card = Card::open(driver, ordinal)?;
        let architecture = card.architecture();
        if architecture >= OLDEST_ARCHITECTURE {
            return Ok(card);
        }
        let (major, minor) = (architecture / 10, architecture % 10);
        let (name, oldest) = (card.name(), OLDEST_ARCHITECTURE / 10);
        let message =
            format!("`cuda:{ordinal}`, {name}, has compute capability {major}.{minor}; {oldest}.0 is the least");
        Err(Error::new(ErrorKind::NoDevice, message))
    };
    (0..count).map(open).collect()
}

/// Why NVIDIA's driver, or some of its cards, cannot be used.
pub(crate) fn obstacles() -> Vec<Error> {
    cards().into_iter().filter_map(Result::err).collect()
}

/// Each card that can be used, by CUDA's numbers; and `cuda:ptx`, which only generates code.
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
        uuid: None,
    };
    let mut devices: Vec<Box<dyn Backend>> = Vec::new();
    for (ordinal, card) in cards().into_iter().enumerate() {
        let Ok(card) = card else { continue };
        let info = DeviceInfo {
            id: format!("cuda:{ordinal}"),
            name: card.name(),
            present: true,
            compute_units: card.attribute(driver::MULTIPROCESSOR_COUNT).max(1),
            local_memory: card.attribute(driver::MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
            global_memory: card.memory_size() as u64,
            uuid: card.uuid(),
            ..generator
        };
        devices.push(Box::new(Cuda { info, card: Some(card) }));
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

    fn load(&self, ptx: Ptx) -> Result<Module> {
        Module::load(self.card()?.context()?, ptx)
    }
}

impl Backend for Cuda {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn prepare(&'static self, _: &CompiledKernel, flat: Arc<Flat>, _: &Settings) -> Result<Box<dyn Prepared>> {
        Ok(Box::new(kernel::Kernel::new(self, flat)))
    }

    fn allocate(&'static self, size: usize) -> Result<Option<Box<dyn DeviceMemory>>> {
        Ok(Some(Box::new(Memory::allocate(self.card()?.context()?, size.saturating_add(4))?)))
    }

    fn stream(&'static self) -> Result<Option<Stream>> {
        let card = self.card()?;
        card.driver.has(Need::Streams).then(|| Stream::new(self, card.context()?)).transpose()
    }

    fn rest(&self) {
        self.card.iter().for_each(Card::rest);
    }
}
