//! Lays out a launch: its argument block and its table of origins.

use abreast_compile::{Exceptions, in_default_float_mode};
use abreast_ir::{Binding, Convention, Extent, Origin, Specialization};
use smallvec::{SmallVec, smallvec};

use super::{LOCAL_ALIGNMENT, Ready, Shared, findings};
use crate::geometry::Part;
use crate::{Argument, Buffer, Kernel, Launch, Layout, Range, Result, Sharing, Stream};

/// A launch as its caller gives it.
#[derive(Clone, Copy)]
struct Request<'a> {
    arguments: &'a [Argument<'a>],
    /// The shared allocations in which it may look pointers up, by address.
    allocations: &'a [&'a Buffer],
    purpose: Purpose<'a>,
}

/// What a launch is laid out for.
#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    /// To make its code. No buffer moves.
    Compile,
    /// To run it to its end, with a buffer for what it prints.
    Run(Option<&'a Buffer>),
    /// To give it to a stream.
    Start(&'a Stream),
}

impl Kernel {
    /// Lays out each part of a launch, and hands it to `work`.
    pub(super) fn each_part(
        &self,
        arguments: &[Argument<'_>],
        range: &Range,
        purpose: Purpose<'_>,
        mut work: impl FnMut(&Ready, &Launch<'_>) -> Result<()>,
    ) -> Result<()> {
        let (grid, usual) = (self.validate(arguments, range)?, self.ready()?);
        let allocations =
            if usual.flat.program.hidden.follows_pointers { self.allocations(arguments)? } else { Vec::new() };
        let convention = Convention {
            // Each size of the table has code of its own, so they are a factor of four apart.
            allocations: match allocations.len() {
                0 => 0,
                count => 1 << count.next_power_of_two().ilog2().next_multiple_of(2),
            },
            has_offsets: arguments.iter().any(|argument| matches!(argument, Argument::Pointer(_, 1..))),
            is_part: !grid.is_uniform(),
        };
        let is_usual = convention == Convention::default();
        let unusual =
            (!is_usual).then(|| self.0.unusual.get(&convention, || self.make_ready(convention))).transpose()?;
        let (ready, request) =
            (unusual.as_deref().unwrap_or(usual), Request { arguments, allocations: &allocations, purpose });
        grid.parts().try_for_each(|part| self.with_launch(ready, request, part, &mut work))
    }

    /// The shared allocations that a launch may reach, by address.
    fn allocations<'a>(&'a self, arguments: &[Argument<'a>]) -> Result<Vec<&'a Buffer>> {
        let mut all: Vec<&Buffer> = self.0.variables.of(self.0.compiled.executable())?.values().collect();
        all.extend(self.1.iter().flat_map(|allocations| allocations.iter()));
        all.extend(
            arguments.iter().filter_map(|it| if let Argument::Pointer(whole, _) = *it { Some(whole) } else { None }),
        );
        all.sort_unstable_by_key(|buffer| buffer.host_address());
        all.dedup_by_key(|buffer| buffer.host_address());
        Ok(all)
    }

    fn with_launch(
        &self,
        ready: &Ready,
        Request { arguments, allocations, purpose }: Request<'_>,
        Part { grid, whole }: Part,
        work: &mut impl FnMut(&Ready, &Launch<'_>) -> Result<()>,
    ) -> Result<()> {
        let (program, runs) = (&ready.flat.program, !matches!(purpose, Purpose::Compile));

        // A struct's bytes become a buffer. So do those of a caller's buffer that is too short to be read in place.
        let mut copies = Vec::new();
        for (&argument, binding) in arguments.iter().zip(&program.bindings) {
            match (argument, binding) {
                (Argument::Value(bytes), Binding::Origin(origin)) => {
                    let copy = Buffer::from_bytes(bytes)?;
                    if let Purpose::Start(stream) = purpose {
                        // Sending it when it is found stale would wait for the card.
                        let (whole, layout) = (copy.range(0, bytes.len())?, Layout::packed(0, [bytes.len(), 1, 1]));
                        // SAFETY: these are the buffer's own bytes, and the launch keeps it until the stream has passed.
                        unsafe { whole.write(copy.host_address(), layout, Some(stream)) }?;
                    }
                    copies.push((*origin as usize, copy, None));
                }
                (Argument::Buffer(buffer) | Argument::Image(buffer, _), Binding::Origin(origin))
                    if runs && buffer.needs_padding() =>
                {
                    let copy = Buffer::zeroed(buffer.size())?;
                    copy.range(0, copy.size())?.copy_from(&buffer.range(0, buffer.size())?, None)?;
                    copies.push((*origin as usize, copy, Some(buffer)));
                }
                _ => {}
            }
        }

        let mut check_buffers = Vec::new();
        let exceptions = ready.flat.exceptions.as_ref().map(|_| Buffer::zeroed(Exceptions::REPORT_SIZE)).transpose()?;
        let origin_count = program.origin_count as usize;
        let mut words: SmallVec<[u64; 16]> = smallvec![0; program.argument_size.div_ceil(8) as usize];
        let block = &mut bytemuck::cast_slice_mut(&mut words)[..program.argument_size as usize];
        let mut origins: SmallVec<[Origin; 10]> = smallvec![Origin::default(); origin_count];
        let mut buffers: SmallVec<[Option<&Buffer>; 16]> = smallvec![None; origin_count];
        buffers[Origin::CONSTANTS as usize] = Some(&ready.constants);
        buffers[Origin::PRINT as usize] = if let Purpose::Run(print) = purpose { print } else { None };
        let mut local_bytes = u64::from(program.local_size);
        for (&argument, &binding) in arguments.iter().zip(&program.bindings) {
            match (argument, binding) {
                (Argument::Value(bytes), Binding::Value(at)) => {
                    // The block need not hold the padding of a vector of three.
                    let place = &mut block[at as usize..];
                    let length = bytes.len().min(place.len());
                    place[..length].copy_from_slice(&bytes[..length]);
                }
                (Argument::Local(size), Binding::Local(at)) => {
                    let offset = local_bytes.next_multiple_of(LOCAL_ALIGNMENT);
                    let extent = Extent { place: offset as u32, size: size as u32 };
                    block[at as usize..][..8].copy_from_slice(&extent.bits().to_le_bytes());
                    local_bytes = offset + size;
                }
                (Argument::Buffer(buffer), Binding::Origin(origin)) => buffers[origin as usize] = Some(buffer),
                (Argument::Pointer(buffer, offset), Binding::Origin(origin)) => {
                    buffers[origin as usize] = Some(buffer);
                    if let Some(&(_, at)) = program.hidden.offsets.iter().find(|known| known.0 == origin) {
                        block[at as usize..][..8].copy_from_slice(&(offset as u64).to_le_bytes());
                    }
                }
                (Argument::Image(buffer, image), Binding::Origin(origin)) => {
                    buffers[origin as usize] = Some(buffer);
                    origins[origin as usize].image = image.properties();
                }
                _ => {}
            }
        }
        for (origin, copy, _) in &copies {
            buffers[*origin] = Some(copy);
        }
        for (origin, name) in &program.hidden.variables {
            buffers[*origin as usize] = self.0.variables.of(self.0.compiled.executable())?.get(name);
        }
        for (origin, &allocation) in program.hidden.allocations.clone().rev().zip(allocations.iter().rev()) {
            buffers[origin as usize] = Some(allocation);
        }
        if let Some((at, numbers)) = program.hidden.whole.zip(whole) {
            block[at as usize..][..size_of_val(&numbers)].copy_from_slice(bytemuck::cast_slice(&numbers));
        }

        if let Some(checks) = &ready.flat.checks {
            local_bytes = self.checked_local_bytes(checks, local_bytes, block)?;
            check_buffers = findings::check_buffers(checks, &buffers)?;
            buffers.truncate(checks.report_origin());
            buffers.extend(check_buffers.iter().map(Some));
        }
        if let Some(report) = &exceptions {
            buffers.truncate(origin_count - 1);
            buffers.push(Some(report));
        }

        let global = grid.global_size();
        let mut wide = (0..3).any(|axis| grid.offset[axis] + global[axis] > Specialization::NARROW_LIMIT);
        for (index, buffer) in buffers.iter().enumerate() {
            let stand_in = buffer.unwrap_or(&ready.nothing);
            let is_written = ready.flat.summary.written[index];
            let base = if runs { stand_in.address_on(self.0.device.backend, is_written)? } else { 0 };
            let size = stand_in.size() as u64;
            let address = match buffer {
                None => 0,
                Some(buffer) if buffer.sharing().is_some() => buffer.host_address().addr() as u64,
                Some(_) => {
                    let same = origins[..index].iter().find(|other| other.base == base && other.size == size);
                    same.map_or(Origin::numbered_address(index as u32), |first| first.address)
                }
            };
            origins[index] = Origin { base, address, size, image: origins[index].image };
            wide |= size > Specialization::NARROW_LIMIT;
        }

        let local_bytes = local_bytes as u32;
        let Shared { device, account, .. } = &*self.0;
        let launch = Launch {
            grid,
            arguments: block,
            origins: &origins,
            buffers: &buffers,
            local_bytes,
            wide,
            context: device.context(),
            time_limit: device.settings.time_limit,
            account,
        };
        in_default_float_mode(|| work(ready, &launch))?;
        if runs && !device.info().is_host() {
            let mut direct = buffers.iter().flatten().filter(|buffer| buffer.sharing() == Some(Sharing::Direct));
            direct.try_for_each(|buffer| buffer.host_pointer().map(drop))?;
        }
        for (_, copy, original) in &copies {
            if let Some(original) = original {
                copy_back_changes(copy, original)?;
            }
        }
        if runs && (ready.flat.check || exceptions.is_some()) {
            self.judge(&ready.flat, arguments, &grid, check_buffers.first(), exceptions.as_ref())?;
        }
        Ok(())
    }
}

/// Writes only if the kernel did, since a buffer that it only reads may be in read-only pages.
fn copy_back_changes(copy: &Buffer, original: &Buffer) -> Result<()> {
    let (mut new, mut old) = (vec![0; copy.size()], vec![0; copy.size()]);
    copy.read(0, &mut new)?;
    original.read(0, &mut old)?;
    if new == old { Ok(()) } else { original.write(0, &new) }
}
