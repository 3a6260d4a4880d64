//! Runs a case through abreast's Rust API.

use abreast::reflect::ImageShape;
use abreast::{Buffer, Bytes, Channel, Device, Image, Kernel, Local, Range, Source};

use crate::Result;
use crate::case::{Argument, Case};
use crate::worker::Runner;

/// How a kernel is built.
#[derive(Clone, Copy, PartialEq)]
pub enum Build {
    Plain,
    Checked,
    /// From what clang makes of it.
    Spirv,
}

struct Native {
    device: Device,
    build: Build,
    kernel: Option<Kernel>,
    values: Vec<Value>,
}

enum Value {
    Bytes(Vec<u8>),
    Local(Local),
    Buffer(Buffer<u8>),
    Image(Image),
}

/// A runner, and its device's name.
pub fn open(width: Option<u32>, build: Build) -> Result<(Box<dyn Runner>, String)> {
    let device = Device::preferred()?;
    let device = width.map_or(Ok(device), |width| device.with_gang_width(width))?;
    let name = format!("{}, {}, compute units: {}", device.id(), device.name(), device.compute_units());
    Ok((Box::new(Native { device, build, kernel: None, values: Vec::new() }), name))
}

fn to_spirv(text: &str) -> Result<Vec<u8>> {
    std::fs::write("kernel.cl", text)?;
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/to-spirv");
    let made = std::process::Command::new(script).args(["kernel.cl", "-O2"]).output()?;
    if made.status.success() { Ok(made.stdout) } else { Err(String::from_utf8_lossy(&made.stderr).into()) }
}

impl Native {
    fn call(
        &self,
        case: &Case,
        step: fn(&Kernel, Range, &[&dyn abreast::Argument]) -> abreast::Result<()>,
    ) -> Result<()> {
        let bytes: Vec<_> =
            self.values.iter().map(|value| Bytes(if let Value::Bytes(bytes) = value { bytes } else { &[] })).collect();
        let arguments = self.values.iter().zip(&bytes).map(|(value, bytes)| -> &dyn abreast::Argument {
            match value {
                Value::Bytes(_) => bytes,
                Value::Local(local) => local,
                Value::Buffer(buffer) => buffer,
                Value::Image(image) => image,
            }
        });
        let range = case.local.iter().fold(Range::new(&case.global), Range::local);
        Ok(step(self.kernel.as_ref().ok_or("nothing is built")?, range, &arguments.collect::<Vec<_>>())?)
    }
}

impl Runner for Native {
    fn load(&mut self, case: &Case) -> Result<()> {
        self.kernel = None;
        self.values.clear();
        for argument in &case.arguments {
            self.values.push(match argument {
                Argument::Value(bytes) => Value::Bytes(bytes.clone()),
                Argument::Local(size) => Value::Local(Local(*size)),
                Argument::Buffer(array) => Value::Buffer(Buffer::from_slice(&array.bytes())?),
                Argument::Image(array, extent) => {
                    let image = Image::zeros(ImageShape::D2, &extent.map(|length| length as u32), 4, Channel::Unorm8)?;
                    image.texels().write(0, &array.bytes())?;
                    Value::Image(image)
                }
            });
        }
        Ok(())
    }

    fn build(&mut self, case: &Case) -> Result<()> {
        let source = match self.build {
            Build::Spirv => Source::from_bytes(format!("{}.spv", case.name), &to_spirv(&case.text)?),
            _ => Source::new(format!("{}.cl", case.name), &case.text),
        };
        let program = source.check(self.build == Build::Checked).build()?;
        self.kernel = Some(program.kernel(program.kernel_names().next().ok_or("there is no kernel")?, self.device)?);
        self.call(case, |kernel, range, arguments| kernel.prepare(range, arguments))
    }

    fn launch(&mut self, case: &Case) -> Result<()> {
        self.call(case, |kernel, range, arguments| kernel.launch(range, arguments))
    }

    fn read(&mut self, index: usize, into: &mut [u8]) -> Result<()> {
        let Value::Buffer(buffer) = &self.values[index] else { return Err("only buffers are read".into()) };
        Ok(buffer.read(0, into)?)
    }
}
