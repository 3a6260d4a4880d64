//! Launches of checked kernels: the buffers that the checks need, and what they found as diagnostics.

use abreast_compile::{Bug, Checks, Exception, Finding, Flat, Raised};
use abreast_ir::{Origin, Space, Span};
use abreast_source::Diagnostic;

use super::objects::{hidden_name, parameter_of};
use crate::{Argument, Buffer, Error, ErrorKind, Fault, Grid, Kernel, Result};

/// The most findings that one launch shows.
const SHOWN: usize = 20;

/// The report, and the shadows of the kernel's own buffers.
pub(super) fn check_buffers(checks: &Checks, own: &[Option<&Buffer>]) -> Result<Vec<Buffer>> {
    checks.buffer_sizes(own.iter().map(|buffer| buffer.map_or(0, Buffer::size))).map(Buffer::zeroed).collect()
}

impl Kernel {
    /// The local memory of a checked launch, whose own is `own` bytes.
    pub(super) fn checked_local_bytes(&self, checks: &Checks, own: u64, block: &mut [u8]) -> Result<u64> {
        let (needed, most) = (checks.local_bytes(own, block), self.device().info().local_memory);
        if needed <= most.into() {
            return Ok(needed);
        }
        let name = &self.signature().name;
        let message = format!("checking `{name}` needs {needed} bytes of local memory, and the device has {most}");
        Err(Error::new(ErrorKind::Resources, message))
    }

    /// An error that shows what a launch's reports of bugs and of exceptions hold, if anything.
    pub(super) fn judge(
        &self,
        flat: &Flat,
        arguments: &[Argument<'_>],
        grid: &Grid,
        bugs: Option<&Buffer>,
        exceptions: Option<&Buffer>,
    ) -> Result<()> {
        let mut texts = Vec::new();
        if let Some((checks, report)) = flat.checks.as_ref().zip(bugs) {
            let mut findings = checks.findings(&contents(report)?);
            // An access out of range confuses the other checks.
            let is_outside = |finding: &Finding| {
                matches!(finding.site.bug, Bug::ReadOutside | Bug::WriteOutside | Bug::OutsideMember(_))
            };
            if findings.iter().any(is_outside) {
                findings.retain(is_outside);
            }
            texts.extend(findings.iter().take(SHOWN).map(|finding| self.describe(flat, arguments, finding)));
            texts.extend((findings.len() > SHOWN).then(|| format!("and {} more", findings.len() - SHOWN)));
        }
        if let Some((exceptions, report)) = flat.exceptions.as_ref().zip(exceptions) {
            let raised = exceptions.raised(&contents(report)?);
            texts.extend(raised.into_iter().map(|raised| self.describe_exception(grid, raised)));
        }
        if texts.is_empty() { Ok(()) } else { Err(Error::new(ErrorKind::Fault, texts.join("\n\n"))) }
    }

    fn describe_exception(&self, grid: &Grid, Raised { exception, span, work_item }: Raised) -> String {
        let what = match exception {
            Exception::Invalid => "invalid operation",
            Exception::DivisionByZero => "division by zero",
            Exception::Overflow => "overflow",
            Exception::Underflow => "underflow",
        };
        let [width, height, _] = grid.global_size();
        let id = [work_item % width, work_item / width % height, work_item / width / height];
        let [x, y, z] = [0, 1, 2].map(|axis| id[axis] + grid.offset[axis]);
        let message = format!("the kernel `{}` raised a floating-point exception: {what}", self.signature().name);
        self.render(&Diagnostic::error(span, message).with_note(Span::default(), format!("work-item ({x}, {y}, {z})")))
    }

    fn describe(&self, flat: &Flat, arguments: &[Argument<'_>], finding: &Finding) -> String {
        let (signature, &Finding { site, other, origin, offset, work_item }) = (self.signature(), finding);
        let parameter = site.space.and_then(|space| parameter_of(flat, space, origin));
        let is_print = (site.space, origin) == (Some(Space::Global), Origin::PRINT.into());
        let memory = match (site.space, parameter) {
            (Some(Space::Private), _) => "private memory".into(),
            (Some(Space::Local), _) => "local memory".into(),
            (_, Some(index)) => format!("`{}`", signature.parameters[index].name),
            _ => hidden_name(flat, Some(origin)).unwrap_or_else(|| "constant memory".into()),
        };
        let what = match site.bug {
            Bug::ReadOutside | Bug::WriteOutside => {
                let (span, space, is_read) = (site.span, site.space, site.bug == Bug::ReadOutside);
                let work_item = Some(work_item.map(u64::from));
                let fault = Fault {
                    span,
                    is_read,
                    space,
                    origin: Some(origin),
                    offset: Some(offset),
                    work_item,
                    ..Fault::default()
                };
                return self.describe_fault(flat, arguments, &fault, site.bytes).message;
            }
            Bug::OutsideMember(length) => {
                format!("used the index {offset} in a struct's member that is an array of {length} elements")
            }
            Bug::Misaligned(align) => {
                format!("made a misaligned access to {memory}, which should be aligned to {align} bytes")
            }
            Bug::RacingRead => format!("has a data race: this read of {memory} is not ordered with a write"),
            Bug::RacingWrite => format!("has a data race: this write to {memory} is not ordered with another access"),
            Bug::UndefinedCondition => "branched on an uninitialised value".into(),
            Bug::UndefinedAddress => "used an uninitialised value in an address".into(),
            Bug::UndefinedValue if is_print => "printed an uninitialised value".into(),
            Bug::UndefinedValue => format!("put an uninitialised value in {memory}"),
            Bug::DivergentBarrier => "has a barrier that only part of a work-group reached".into(),
        };
        let span = if site.span.is_nowhere() { signature.span } else { site.span };
        let mut diagnostic = Diagnostic::error(span, format!("the kernel `{}` {what}", signature.name));
        if let Some(other) = other {
            let verb = if other.bug == Bug::RacingRead { "read" } else { "wrote" };
            diagnostic = diagnostic.with_note(other.span, format!("another work-item {verb} it here"));
        }
        let space = site.space.filter(|_| !is_print);
        let place =
            space.map(|space| self.locate(flat, arguments, space, Some(origin), Some(offset), site.bytes).to_string());
        let ([x, y, z], at) = (work_item, place.map(|place| format!(", {place}")).unwrap_or_default());
        self.render(&diagnostic.with_note(Span::default(), format!("work-item ({x}, {y}, {z}){at}")))
    }
}

fn contents(report: &Buffer) -> Result<Vec<u8>> {
    let mut bytes = vec![0; report.size()];
    report.read(0, &mut bytes)?;
    Ok(bytes)
}
