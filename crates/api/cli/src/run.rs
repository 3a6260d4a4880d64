//! `abreast run`.

use std::path::Path;
use std::time::Instant;

use abreast::{Device, Kernel, Range};

use crate::arguments::{Arguments, Contents};
use crate::command::Run;
use crate::data::{Format, Hints};
use crate::failure::{Failure, Result, refuse};
use crate::output;

pub fn run(run: &Run) -> Result<()> {
    let input = &run.input;
    let device = input.device(Device::named)?;
    let device = run.timeout.map_or(device, |limit| device.with_timeout(limit));
    device.warning().inspect(|warning| eprintln!("warning: {warning}"));
    let inspector = input.inspect.start(false);
    let (program, building) = timed(|| input.program(&inspector));
    let kernel = input.kernel(&program?, device)?;
    let (range, global) = range(run, &kernel)?;
    let arguments = Arguments::parse(&kernel, input.language()?, &run.arguments)?;

    // Refuse what cannot be printed or saved before the kernel spends any time.
    let printed = run.print.iter().map(|name| arguments.array(name)).collect::<Result<Vec<_>>>()?;
    let hints = Hints { global: &global, is_deep: arguments.has_deep_picture };
    let mut saved = Vec::new();
    for (name, file) in &run.save {
        let (array, path) = (arguments.array(name)?, Path::new(file));
        let writer = Format::of(path).and_then(|format| format.writer(array.bytes, array.layout, hints));
        saved.push((path, writer.map_err(|failure| failure.within(format!("cannot save `{name}` as `{file}`")))?));
    }

    let mut text = Vec::new();
    let (prepared, generating) = timed(|| arguments.with(|arguments| kernel.prepare(range, arguments)));
    prepared?;
    let (launched, running) =
        timed(|| arguments.with(|arguments| kernel.launch_capturing(range, arguments, &mut text)));
    let shown = output::print(&text);
    eprint!("{}", inspector.report()?);
    launched?;

    let print = |array: &Contents| output::print_with(&|output| array.layout.element.print(array.bytes, output));
    let shown = shown.and_then(|()| printed.iter().try_for_each(print));
    output::save_files(&saved)?;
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
