//! `abreast devices`: what this machine has, and what it lacks.

use abreast::Device;

use crate::failure::Result;
use crate::output;

pub fn list() -> Result<()> {
    let describe = |device: &Device| {
        let (id, name, count, lanes) = (device.id(), device.name(), device.compute_units(), device.lanes());
        let units = if device.is_gpu() { "compute units" } else { "threads" };
        let memory = device.memory() as f64 / f64::from(1 << 30);
        format!("{id:<11} {name} ({units}: {count}, lanes: {lanes}, memory: {memory:.1} GiB)\n")
    };
    let devices = Device::all();
    output::print(devices.iter().map(describe).collect::<String>().as_bytes())?;
    devices.iter().filter_map(Device::warning).for_each(|warning| eprintln!("warning: {warning}"));
    if cfg!(target_os = "linux") && !has_opencl_loader() {
        eprintln!(
            "note: there is no OpenCL loader (libOpenCL.so.1), so OpenCL programs cannot use abreast's driver; install \
             one, such as Debian's `ocl-icd-libopencl1`. This command and PyPI's PyOpenCL need none"
        );
    }
    Ok(())
}

#[allow(unsafe_code)]
fn has_opencl_loader() -> bool {
    // SAFETY: this opens what every OpenCL program links with, and calls nothing in it.
    unsafe { libloading::Library::new("libOpenCL.so.1") }.is_ok()
}
