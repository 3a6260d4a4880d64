//! The one platform, and its list of devices.

use std::sync::{LazyLock, OnceLock};

use opencl_sys::*;

use crate::device::Device;
use crate::ffi::{Class, Info, Maybe, Object, Out, Result, Shared, require};
use crate::{host, scheduler};

pub const NAME: &str = "abreast";
pub const VERSION: &str = concat!("OpenCL 3.0 abreast ", env!("CARGO_PKG_VERSION"));
pub const NUMERIC_VERSION: cl_version = make_version(3, 0, 0);
pub const EXTENSION: &str = "cl_khr_icd";
pub const EXTENSION_VERSION: cl_version = make_version(1, 0, 0);

pub struct Platform {
    devices: OnceLock<Vec<Shared<Device>>>,
}

impl Class for Platform {
    const INVALID: cl_int = CL_INVALID_PLATFORM;
}

pub static PLATFORM: LazyLock<Shared<Platform>> = LazyLock::new(|| {
    host::stay_loaded();
    scheduler::survive_forks();
    Object::new(Platform { devices: OnceLock::new() })
});

/// The CPU and each NVIDIA card, or the one device that the environment names. Vulkan cannot run OpenCL C.
fn find_devices() -> Vec<abreast_runtime::Device> {
    use abreast_runtime::Device;
    let cards = (0..).map_while(|number| Device::named(&format!("cuda:{number}")).ok());
    match Device::from_environment() {
        None => Device::named("cpu").into_iter().chain(cards).collect(),
        Some(named) => named.inspect_err(|error| host::complain(&error.message)).into_iter().collect(),
    }
}

/// The devices of some types. The first device is the default one.
pub fn devices(types: cl_device_type) -> Result<Vec<Shared<Device>>> {
    let known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR;
    // C programs that pass `-1` for all types set the high bits too.
    let is_all = types & CL_DEVICE_TYPE_ALL == CL_DEVICE_TYPE_ALL;
    require(is_all || (types != 0 && types & !(known | CL_DEVICE_TYPE_CUSTOM) == 0), CL_INVALID_DEVICE_TYPE)?;
    let all = PLATFORM.devices.get_or_init(|| {
        let found = find_devices();
        found.iter().filter_map(abreast_runtime::Device::warning).for_each(host::complain);
        found.into_iter().map(|runtime| Object::new(Device { runtime })).collect()
    });
    let matching = all.iter().enumerate().filter(|&(index, device)| {
        types & device.device_type() != 0 || (index == 0 && types & CL_DEVICE_TYPE_DEFAULT != 0)
    });
    let matching: Vec<_> = matching.map(|(_, device)| device.clone()).collect();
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
