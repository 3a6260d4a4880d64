//! The one platform, and its list of devices.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use abreast_runtime::os;
use abreast_runtime::sync::Once;
use opencl_sys::*;

use crate::device::Device;
use crate::ffi::{Class, Info, Maybe, Object, Out, Result, Shared, require};
use crate::scheduler;

pub const NAME: &str = "abreast";
pub const VERSION: &str = concat!("OpenCL 3.1 abreast ", env!("CARGO_PKG_VERSION"));
pub const NUMERIC_VERSION: cl_version = make_version(3, 1, 0);
pub const EXTENSION: &str = "cl_khr_icd";
pub const EXTENSION_VERSION: cl_version = make_version(1, 0, 0);

pub struct Platform {
    /// The CPU, or the one device that the environment names.
    first: Once<Option<Shared<Device>>>,
    /// They are looked for only when they are asked for, since starting CUDA takes time and forbids it after a `fork`.
    cards: Once<Vec<Shared<Device>>>,
}

impl Class for Platform {
    const INVALID: cl_int = CL_INVALID_PLATFORM;
}

pub static PLATFORM: LazyLock<Shared<Platform>> = LazyLock::new(|| {
    os::library::stay_loaded();
    scheduler::survive_forks();
    Object::new(Platform { first: Once::new(), cards: Once::new() })
});

/// A number that changes when the driver is built again. Programs key their caches on it.
pub fn build_hash() -> u32 {
    let file = os::library::own_path().and_then(|path| path.metadata().ok());
    let mut hasher = DefaultHasher::new();
    file.map(|file| (file.len(), file.modified().ok())).hash(&mut hasher);
    hasher.finish() as u32
}

fn find_first() -> Option<Shared<Device>> {
    let runtime =
        abreast_runtime::Device::preferred().inspect_err(|error| os::console::complain(&error.message)).ok()?;
    runtime.warning().inspect(|warning| os::console::complain(warning));
    Some(Device::new(runtime))
}

/// Each NVIDIA card, unless the environment names one device. Vulkan cannot run OpenCL C.
fn find_cards() -> Vec<Shared<Device>> {
    if abreast_runtime::Device::from_environment().is_some() {
        return Vec::new();
    }
    let (cards, obstacles) = abreast_runtime::Device::cards();
    obstacles.iter().for_each(|obstacle| os::console::complain(&obstacle.message));
    cards.into_iter().map(Device::new).collect()
}

/// The devices of some types. The first device is the default one.
pub fn devices(types: cl_device_type) -> Result<Vec<Shared<Device>>> {
    let known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR;
    // C programs that pass `-1` for all types set the high bits too.
    let is_all = types & CL_DEVICE_TYPE_ALL == CL_DEVICE_TYPE_ALL;
    require(is_all || (types != 0 && types & !(known | CL_DEVICE_TYPE_CUSTOM) == 0), CL_INVALID_DEVICE_TYPE)?;
    let first = PLATFORM.first.get_or_init(find_first).iter();
    let mut matching: Vec<_> =
        first.filter(|first| types & (first.device_type() | CL_DEVICE_TYPE_DEFAULT) != 0).cloned().collect();
    if types & CL_DEVICE_TYPE_GPU != 0 {
        matching.extend_from_slice(PLATFORM.cards.get_or_init(find_cards));
    }
    require(!matching.is_empty(), CL_DEVICE_NOT_FOUND)?;
    Ok(matching)
}

fn check_room<T>(room: cl_uint, list: &Out<T>, count: &Out<cl_uint>) -> Result {
    require(if list.is_null() { !count.is_null() } else { room > 0 }, CL_INVALID_VALUE)
}

pub fn get_ids(room: cl_uint, platforms: Out<cl_platform_id>, count: Out<cl_uint>) -> Result {
    check_room(room, &platforms, &count)?;
    platforms.set(PLATFORM.raw());
    count.set(1);
    Ok(())
}

pub fn get_device_ids(
    _: Maybe<Platform>,
    types: cl_device_type,
    room: cl_uint,
    list: Out<cl_device_id>,
    count: Out<cl_uint>,
) -> Result {
    check_room(room, &list, &count)?;
    count.set(0);
    let devices = devices(types)?;
    list.set_all(devices.iter().take(room as usize).map(|device| device.raw()));
    count.set(devices.len() as cl_uint);
    Ok(())
}

pub fn info(_: Maybe<Platform>, name: cl_platform_info) -> Result<Info> {
    Ok(match name {
        CL_PLATFORM_PROFILE => "FULL_PROFILE".into(),
        CL_PLATFORM_VERSION => VERSION.into(),
        CL_PLATFORM_NUMERIC_VERSION => NUMERIC_VERSION.into(),
        CL_PLATFORM_NAME | CL_PLATFORM_VENDOR | CL_PLATFORM_ICD_SUFFIX_KHR => NAME.into(),
        CL_PLATFORM_EXTENSIONS => EXTENSION.into(),
        CL_PLATFORM_EXTENSIONS_WITH_VERSION => Info::versioned([(EXTENSION, EXTENSION_VERSION)]),
        CL_PLATFORM_HOST_TIMER_RESOLUTION => 1u64.into(),
        _ => return Err(CL_INVALID_VALUE),
    })
}
