//! Kernel objects, and their arguments.

use std::ffi::{c_char, c_void};
use std::sync::{Arc, Mutex, Weak};

use abreast_ir::{ImageAccess, ParameterKind};
use abreast_runtime::{Argument, Buffer};
use opencl_sys::*;
use smallvec::SmallVec;

use crate::commands::launch::Runner;
use crate::device::Device;
use crate::ffi::{Class, Handle, In, Info, Maybe, Object, Out, Result, Shared, lock, require};
use crate::memory::Memory;
use crate::program::Program;
use crate::sampler::Sampler;
use crate::shared::Kind;

/// The kernel of one name on each device that the program is built for. There is at least one.
pub type Runners = Vec<(Shared<Device>, Arc<Runner>)>;

/// An argument that is set does not keep its memory object alive.
type Stored = Value<Weak<Object<Memory>>>;

pub struct Kernel {
    pub program: Shared<Program>,
    runners: Runners,
    arguments: Mutex<Vec<Option<Stored>>>,
    reach: Mutex<Reach>,
    /// While any kernel holds this, the program cannot be built again.
    attachment: Arc<()>,
}

/// An argument, which refers to a memory object with an `M`.
#[derive(Clone)]
pub enum Value<M> {
    Bytes(SmallVec<[u8; 16]>),
    Memory(M),
    /// An address in shared memory. A launch holds its allocation too.
    Pointer(usize, Option<Buffer>),
    Null,
    Local(usize),
}

/// The shared memory that a program has said a kernel may reach through pointers in memory.
#[derive(Clone, Default)]
struct Reach {
    /// Addresses in allocations: those of `CL_KERNEL_EXEC_INFO_SVM_PTRS`, and those of its twin for unified memory.
    listed: [Vec<usize>; 2],
    kinds: Vec<Kind>,
}

impl Value<Shared<Memory>> {
    pub fn argument(&self) -> Argument<'_> {
        match self {
            Self::Bytes(bytes) => Argument::Value(bytes),
            Self::Memory(memory) => match &memory.image {
                Some(image) => Argument::Image(&memory.buffer, &image.description),
                None => Argument::Buffer(&memory.buffer),
            },
            Self::Pointer(address, Some(whole)) => Argument::Pointer(whole, address - whole.host_address().addr()),
            Self::Pointer(_, None) | Self::Null => Argument::Null,
            Self::Local(size) => Argument::Local(*size as u64),
        }
    }
}

impl Class for Kernel {
    const INVALID: cl_int = CL_INVALID_KERNEL;
}

impl Kernel {
    fn new(program: &Handle<Program>, name: &str) -> Result<Shared<Self>> {
        let (runners, attachment) = program.attach(name)?;
        let arguments = Mutex::new(vec![None; runners[0].1.kernel.signature().parameters.len()]);
        Ok(Object::new(Self { program: program.keep(), runners, arguments, reach: Mutex::default(), attachment }))
    }

    fn signature(&self) -> &abreast_ir::Kernel {
        self.runners[0].1.kernel.signature()
    }

    pub fn runner(&self, device: &Object<Device>) -> Option<&Arc<Runner>> {
        self.runners.iter().find(|(own, _)| **own == *device).map(|(_, runner)| runner)
    }

    /// The runner that a query is about. The device may be left out if there is only one.
    pub fn runner_on(&self, device: Maybe<Device>) -> Result<&Arc<Runner>> {
        match (device.0, &self.runners[..]) {
            (Some(device), _) => self.runner(&device).ok_or(CL_INVALID_DEVICE),
            (None, [(_, only)]) => Ok(only),
            (None, _) => Err(CL_INVALID_DEVICE),
        }
    }

    /// The most work-items that one of its groups can have.
    pub fn largest_group(&self, runner: &Runner) -> Result<usize> {
        let limit = runner.kernel.group_limit().map_err(|error| self.program.context.report(error))? as usize;
        let items = |size: [u32; 3]| size.iter().fold(1usize, |items, &side| items.saturating_mul(side as usize));
        Ok(self.signature().required_local_size.map_or(limit, items).min(limit))
    }

    /// The arguments as they are now, for a launch.
    pub fn values(&self) -> Result<Vec<Value<Shared<Memory>>>> {
        let arguments = lock(&self.arguments);
        let pointer = |address: usize| {
            Some(Value::Pointer(address, Some(self.program.context.allocations.find(address)?.0.buffer)))
        };
        let mut values = Vec::with_capacity(arguments.len());
        for argument in arguments.iter() {
            values.push(match argument.as_ref().ok_or(CL_INVALID_KERNEL_ARGS)? {
                Value::Bytes(bytes) => Value::Bytes(SmallVec::from_slice(bytes)),
                Value::Memory(memory) => {
                    let memory = memory.upgrade().ok_or(CL_INVALID_MEM_OBJECT)?;
                    // A buffer in shared memory is a pointer into its allocation.
                    let is_shared = memory.buffer.sharing().is_some() && memory.image.is_none();
                    is_shared
                        .then(|| pointer(memory.buffer.host_address().addr()))
                        .flatten()
                        .unwrap_or(Value::Memory(memory))
                }
                &Value::Pointer(address, _) => pointer(address).ok_or(CL_INVALID_KERNEL_ARGS)?,
                Value::Null => Value::Null,
                Value::Local(size) => Value::Local(*size),
            });
        }
        Ok(values)
    }

    /// The allocations that a launch may reach through pointers in memory. The CPU can reach all at no cost, as programs
    /// that were written for other drivers count on; a card gets only those that are declared.
    pub fn reachable(&self, device: &Device) -> Vec<Buffer> {
        let (reach, allocations) = (lock(&self.reach), &self.program.context.allocations);
        let mut reached = allocations.buffers(|allocation| device.is_host() || reach.kinds.contains(&allocation.kind));
        reached.extend(reach.listed.iter().flatten().filter_map(|&address| Some(allocations.find(address)?.0.buffer)));
        reached
    }
}

pub fn create(program: Handle<Program>, name: In<c_char>) -> Result<Shared<Kernel>> {
    program.build_if_loaded();
    Kernel::new(&program, &name.text().ok_or(CL_INVALID_VALUE)?)
}

pub fn create_all(program: Handle<Program>, room: cl_uint, list: Out<cl_kernel>, count: Out<cl_uint>) -> Result {
    program.build_if_loaded();
    let names = program.kernel_names()?;
    if !list.is_null() {
        require(room as usize >= names.len(), CL_INVALID_VALUE)?;
        let kernels: Result<Vec<_>> = names.iter().map(|name| Kernel::new(&program, name)).collect();
        list.set_all(kernels?.into_iter().map(Object::publish));
    }
    count.set(names.len() as cl_uint);
    Ok(())
}

pub fn clone(kernel: Handle<Kernel>) -> Result<Shared<Kernel>> {
    Ok(Object::new(Kernel {
        program: kernel.program.clone(),
        runners: kernel.runners.clone(),
        arguments: Mutex::new(lock(&kernel.arguments).clone()),
        reach: Mutex::new(lock(&kernel.reach).clone()),
        attachment: kernel.attachment.clone(),
    }))
}

pub fn set_argument(kernel: Handle<Kernel>, index: cl_uint, size: usize, value: In<c_void>) -> Result {
    let parameter = kernel.signature().parameters.get(index as usize).ok_or(CL_INVALID_ARG_INDEX)?;
    let handle = value.cast::<*mut c_void>();
    let context = &kernel.program.context;
    match &parameter.kind {
        ParameterKind::Local(_) => {}
        ParameterKind::Value(ty) => require(size == ty.size() as usize, CL_INVALID_ARG_SIZE)?,
        _ => require(size == size_of::<cl_mem>(), CL_INVALID_ARG_SIZE)?,
    }
    let argument = match parameter.kind {
        ParameterKind::Local(_) if value.is_null() => Value::Local(size),
        ParameterKind::Global(_) | ParameterKind::Constant(_) if handle.get().is_none_or(|raw| raw.is_null()) => {
            Value::Null
        }
        ParameterKind::Local(_) => return Err(CL_INVALID_ARG_VALUE),
        ParameterKind::Value(_) if value.is_null() => return Err(CL_INVALID_ARG_VALUE),
        ParameterKind::Value(_) => Value::Bytes(SmallVec::from_slice(value.bytes(0, size))),
        ParameterKind::Sampler => {
            let sampler = handle.object::<Sampler>()?;
            require(sampler.context == *context, CL_INVALID_CONTEXT)?;
            Value::Bytes(SmallVec::from_slice(&sampler.bits().to_le_bytes()))
        }
        ParameterKind::Global(_) | ParameterKind::Constant(_) => {
            let buffer = handle.object::<Memory>()?;
            require(buffer.context == *context, CL_INVALID_CONTEXT)?;
            require(buffer.image.is_none(), CL_INVALID_MEM_OBJECT)?;
            Value::Memory(Arc::downgrade(&buffer.keep()))
        }
        ParameterKind::Image(shape, access) => {
            let memory = handle.object::<Memory>()?;
            let has_shape = memory.image.is_some_and(|image| image.description.shape == shape);
            require(memory.context == *context, CL_INVALID_CONTEXT)?;
            require(has_shape, CL_INVALID_MEM_OBJECT)?;
            let forbidding = match access {
                ImageAccess::Read => CL_MEM_WRITE_ONLY,
                ImageAccess::Write => CL_MEM_READ_ONLY,
                ImageAccess::ReadWrite => CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY,
            };
            require(memory.flags & forbidding == 0, CL_INVALID_ARG_VALUE)?;
            Value::Memory(Arc::downgrade(&memory.keep()))
        }
    };
    lock(&kernel.arguments)[index as usize] = Some(argument);
    Ok(())
}

pub fn set_pointer(kernel: Handle<Kernel>, index: cl_uint, pointer: In<c_void>) -> Result {
    let parameter = kernel.signature().parameters.get(index as usize).ok_or(CL_INVALID_ARG_INDEX)?;
    let (address, is_buffer) =
        (pointer.raw().addr(), matches!(parameter.kind, ParameterKind::Global(_) | ParameterKind::Constant(_)));
    require(
        is_buffer && (address == 0 || kernel.program.context.allocations.find(address).is_some()),
        CL_INVALID_ARG_VALUE,
    )?;
    lock(&kernel.arguments)[index as usize] =
        Some(if address == 0 { Value::Null } else { Value::Pointer(address, None) });
    Ok(())
}

pub fn set_execution_info(kernel: Handle<Kernel>, name: cl_kernel_exec_info, size: usize, value: In<c_void>) -> Result {
    let truth = || value.cast::<cl_bool>().get().filter(|_| size == size_of::<cl_bool>()).ok_or(CL_INVALID_VALUE);
    let kind = match name {
        CL_KERNEL_EXEC_INFO_SVM_PTRS | CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL => {
            require(size.is_multiple_of(size_of::<usize>()) && (size == 0 || !value.is_null()), CL_INVALID_VALUE)?;
            let addresses = value.cast().slice(size / size_of::<usize>()).unwrap_or_default().to_vec();
            lock(&kernel.reach).listed[usize::from(name != CL_KERNEL_EXEC_INFO_SVM_PTRS)] = addresses;
            return Ok(());
        }
        CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM => return require(truth()? == CL_FALSE, CL_INVALID_OPERATION),
        CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL => Kind::Unified(CL_MEM_TYPE_HOST_INTEL),
        CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL => Kind::Unified(CL_MEM_TYPE_DEVICE_INTEL),
        CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL => Kind::Unified(CL_MEM_TYPE_SHARED_INTEL),
        _ => return Err(CL_INVALID_VALUE),
    };
    let (is_reached, kinds) = (truth()? != CL_FALSE, &mut lock(&kernel.reach).kinds);
    kinds.retain(|&other| other != kind);
    kinds.extend(is_reached.then_some(kind));
    Ok(())
}

pub fn info(kernel: Handle<Kernel>, name: cl_kernel_info) -> Result<Info> {
    let signature = kernel.signature();
    Ok(match name {
        CL_KERNEL_FUNCTION_NAME => (&signature.name).into(),
        CL_KERNEL_NUM_ARGS => (signature.parameters.len() as cl_uint).into(),
        CL_KERNEL_REFERENCE_COUNT => kernel.references().into(),
        CL_KERNEL_CONTEXT => kernel.program.context.raw().into(),
        CL_KERNEL_PROGRAM => kernel.program.raw().into(),
        CL_KERNEL_ATTRIBUTES => (&signature.attributes).into(),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn argument_info(kernel: Handle<Kernel>, index: cl_uint, name: cl_kernel_arg_info) -> Result<Info> {
    let parameter = kernel.signature().parameters.get(index as usize).ok_or(CL_INVALID_ARG_INDEX)?;
    require(kernel.program.describes_arguments(), CL_KERNEL_ARG_INFO_NOT_AVAILABLE)?;
    let (space, access) = match parameter.kind {
        ParameterKind::Value(_) | ParameterKind::Sampler => (CL_KERNEL_ARG_ADDRESS_PRIVATE, CL_KERNEL_ARG_ACCESS_NONE),
        ParameterKind::Global(_) => (CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ACCESS_NONE),
        ParameterKind::Constant(_) => (CL_KERNEL_ARG_ADDRESS_CONSTANT, CL_KERNEL_ARG_ACCESS_NONE),
        ParameterKind::Local(_) => (CL_KERNEL_ARG_ADDRESS_LOCAL, CL_KERNEL_ARG_ACCESS_NONE),
        ParameterKind::Image(_, ImageAccess::Read) => (CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ACCESS_READ_ONLY),
        ParameterKind::Image(_, ImageAccess::Write) => (CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ACCESS_WRITE_ONLY),
        ParameterKind::Image(..) => (CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ACCESS_READ_WRITE),
    };
    let qualifiers = [
        (parameter.qualifiers.constant || space == CL_KERNEL_ARG_ADDRESS_CONSTANT, CL_KERNEL_ARG_TYPE_CONST),
        (parameter.qualifiers.restrict, CL_KERNEL_ARG_TYPE_RESTRICT),
        (parameter.qualifiers.volatile, CL_KERNEL_ARG_TYPE_VOLATILE),
    ];
    Ok(match name {
        CL_KERNEL_ARG_ADDRESS_QUALIFIER => space.into(),
        CL_KERNEL_ARG_ACCESS_QUALIFIER => access.into(),
        CL_KERNEL_ARG_TYPE_QUALIFIER => {
            qualifiers.iter().filter(|(has, _)| *has).map(|&(_, bit)| u64::from(bit)).sum::<u64>().into()
        }
        CL_KERNEL_ARG_TYPE_NAME => (&parameter.type_name).into(),
        CL_KERNEL_ARG_NAME => (&parameter.name).into(),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn group_info(kernel: Handle<Kernel>, device: Maybe<Device>, name: cl_kernel_work_group_info) -> Result<Info> {
    let runner = kernel.runner_on(device)?;
    let report = |error| kernel.program.context.report(error);
    let required = kernel.signature().required_local_size;
    Ok(match name {
        CL_KERNEL_WORK_GROUP_SIZE => kernel.largest_group(runner)?.into(),
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE => Info::list(&required.unwrap_or_default().map(|size| size as usize)),
        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => (runner.kernel.device().info().lanes as usize).into(),
        CL_KERNEL_PRIVATE_MEM_SIZE => u64::from(runner.kernel.private_bytes().map_err(report)?).into(),
        // Spills are part of the stack, on the CPU and on a card.
        CL_KERNEL_SPILL_MEM_SIZE_INTEL => 0u64.into(),
        CL_KERNEL_LOCAL_MEM_SIZE => {
            let arguments = lock(&kernel.arguments).clone();
            let parameters = kernel.signature().parameters.iter().zip(&arguments);
            let locals = parameters.filter(|(parameter, _)| matches!(parameter.kind, ParameterKind::Local(_)));
            let sizes = locals.map(|(_, value)| if let Some(Value::Local(size)) = value { *size as u64 } else { 0 });
            runner.kernel.local_bytes(sizes).map_err(report)?.into()
        }
        _ => return Err(CL_INVALID_VALUE),
    })
}
