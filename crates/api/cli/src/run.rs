//! `abreast run`.

use std::path::Path;
use std::time::Instant;

use abreast::{Device, Kernel, Range};

use crate::arguments::Arguments;
use crate::command::Run;
use crate::data::Format;
use crate::failure::{Failure, Result, refuse};
use crate::output;

pub fn run(run: &Run) -> Result<()> {
    let input = &run.input;
    let device = input.device(Device::named)?;
    let device = run.timeout.map_or(device, |limit| device.with_timeout(limit));
    device.warning().inspect(|warning| eprintln!("warning: {warning}"));
    let (program, building) = timed(|| input.program());
    let kernel = input.kernel(&program?, device)?;
    let (range, global) = range(run, &kernel)?;
    let arguments = Arguments::parse(&kernel, &run.arguments)?;

    // Refuse what cannot be printed or saved before the kernel spends any time.
    let printed = run.print.iter().map(|name| arguments.array(name)).collect::<Result<Vec<_>>>()?;
    let mut saved = Vec::new();
    for (name, file) in &run.save {
        let (array, path) = (arguments.array(name)?, Path::new(file));
        let writer = Format::of(path).and_then(|format| format.writer(array.layout, array.bytes.len(), &global));
        saved.push((
            path,
            writer.map_err(|failure| failure.within(format!("cannot save `{name}` as `{file}`")))?,
            array,
        ));
    }

    let mut text = Vec::new();
    let (prepared, generating) = timed(|| arguments.with(|arguments| kernel.prepare(range, arguments)));
    prepared?;
    let (launched, running) =
        timed(|| arguments.with(|arguments| kernel.launch_capturing(range, arguments, &mut text)));
    if launched.is_ok() {
        for array in printed {
            array.layout.element.print(&array.bytes.to_vec()?, &mut text);
        }
    }
    let shown = output::print(&text);
    launched?;

    let encoded = saved.iter().map(|(_, writer, array)| writer(array.bytes.to_vec()?)).collect::<Result<Vec<_>>>()?;
    output::write_files(&saved.iter().zip(&encoded).map(|(save, bytes)| (save.0, &bytes[..])).collect::<Vec<_>>())?;
    if run.time {
        let id = device.id();
        eprintln!("build {building:.3} ms, code generation {generating:.3} ms, run {running:.3} ms on {id}");
    }
    shown
}

/// The result of `work`, and its milliseconds.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64() * 1e3)
}

/// The launch, and its global size.
fn range(run: &Run, kernel: &Kernel) -> Result<(Range, Vec<usize>)> {
    let local = run.input.local.as_ref().map(|local| local.0.clone());
    let global = match (&run.global, &run.groups) {
        (Some(global), _) => global.0.clone(),
        (None, Some(groups)) => {
            let Some(size) = local.clone().or(kernel.required_local_size().map(Vec::from)) else {
                refuse!("`--groups` needs `--local`, since `{}` does not fix the size of its groups", kernel.name());
            };
            let used = size.iter().rposition(|&length| length != 1).map_or(0, |last| last + 1);
            let length = |sizes: &[usize], axis: usize| sizes.get(axis).copied().unwrap_or(1);
            let items = |axis| length(&groups.0, axis).saturating_mul(length(&size, axis));
            (0..groups.0.len().max(used)).map(items).collect()
        }
        (None, None) => return Err(Failure::Usage("give `--global` or `--groups`".into())),
    };
    if global.contains(&0) {
        refuse!("the launch has no work-items: a size is 0");
    }
    let range = local.into_iter().fold(Range::new(&global), Range::local);
    Ok((run.offset.iter().fold(range, |range, offset| range.offset(&offset.0)), global))
}
