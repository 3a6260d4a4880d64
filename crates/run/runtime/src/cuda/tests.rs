//! Runs the PTX back end's samples on a card, beside the interpreter: `cargo test -p abreast-runtime -- --ignored`.

#[path = "../../../../back/ptx/tests/samples/mod.rs"]
mod samples;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use abreast_ir::{Program, evaluate};
use abreast_ptx::{Bounds, Options};

use super::{Card, Memory, Module};
use crate::{DeviceMemory, ErrorKind, pool};

fn card() -> &'static Card {
    Box::leak(Box::new(super::cards().into_iter().find_map(Result::ok).expect("there is a card")))
}

/// The kinds of code that a program is compiled to.
#[derive(Clone, Copy, PartialEq)]
enum Code {
    Plain,
    Wide,
    /// For a sparse launch, with frames in shared memory.
    Tuned,
}

/// Both buffers after a launch on the card, and whether it faulted.
fn run(card: &'static Card, program: &Program, data: Vec<u8>, code: Code) -> ([Vec<u8>; 2], bool) {
    let mut actual = [samples::results(), data];
    let memory = actual.each_ref().map(|bytes| Memory::allocate(card.context().unwrap(), bytes.len() + 4).unwrap());
    memory[0].clear(0, actual[0].len()).unwrap();
    memory[1].write(0, &actual[1]).unwrap();
    let origins = samples::origins([0, 1].map(|index| (memory[index].address(), actual[index].len())));
    let launch = samples::launch(&origins);
    let bounds = Bounds::of(program, Some(&launch));
    let mut plan = bounds.plan(&launch);
    if code == Code::Tuned {
        bounds.share_frames(&mut plan, &launch, samples::CAPACITY);
        plan.is_sparse = true;
    }
    let options = Options {
        wide: code == Code::Wide,
        distinct_buffers: true,
        report_all: true,
        may_start_early: card.may_start_early(),
    };
    let ptx = abreast_ptx::compile(program, options, &plan).unwrap();
    let faulted = Arc::new(Module::load(card.context().unwrap(), ptx).unwrap()).run(&launch, None).unwrap().is_some();
    memory.iter().zip(&mut actual).for_each(|(memory, bytes)| memory.read(0, bytes).unwrap());
    (actual, faulted)
}

/// The outcome on the card, and on the interpreter.
fn outcomes(card: &'static Card, program: &Program, mut data: Vec<u8>, code: Code) -> [([Vec<u8>; 2], bool); 2] {
    let (actual, mut results) = (run(card, program, data.clone(), code), samples::results());
    let should_fault = samples::interpret(program, &mut results, &mut data);
    [actual, ([results, data], should_fault)]
}

/// Shares the seeds among threads, since the driver takes most of the time to compile.
fn assert_no_seed(count: u64, differs: impl Fn(&u64) -> bool + Sync) {
    let (next, failed) = (AtomicU64::new(0), Mutex::new(Vec::<u64>::new()));
    std::thread::scope(|scope| {
        for _ in 0..pool::threads() {
            let seeds =
                std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&seed| seed < count);
            scope.spawn(|| seeds.filter(&differs).for_each(|seed| failed.lock().unwrap().push(seed)));
        }
    });
    assert_eq!(failed.into_inner().unwrap(), [0u64; 0], "these seeds differ");
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn every_float_has_a_correctly_rounded_root() {
    let ([counts, _], _) = run(card(), &samples::roots(), vec![0], Code::Plain);
    assert!(counts == samples::results(), "some roots are wrong: {counts:?}");
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn operations_have_their_defined_values() {
    let (card, mut wrong) = (card(), Vec::new());
    for operation @ (_, _, from, to) in samples::operations() {
        let data = bytemuck::cast_slice(&samples::edges(from)).to_vec();
        let [actual, expected] =
            outcomes(card, &samples::operation(operation), data, Code::Plain).map(|([results, _], _)| results);
        let numbers =
            |bytes: &[u8]| bytes.as_chunks().0.iter().map(|bytes| u64::from_le_bytes(*bytes)).collect::<Vec<_>>();
        let is_nan = |bits| to.is_float() && evaluate::float_value(to, bits).is_nan();
        let mut pairs = numbers(&actual).into_iter().zip(numbers(&expected)).enumerate();
        if let Some((index, (actual, expected))) = pairs.find(|&(_, (a, b))| a != b && !(is_nan(a) && is_nan(b))) {
            wrong.push(format!(
                "{operation:?}, item {}, variant {}: {actual:#x}, not {expected:#x}",
                index / 8,
                index % 8
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn accesses_stay_in_range() {
    let card = card();
    let differs = |&seed: &u64| {
        let data = (0..[64, 403, 4096, 70_000][seed as usize % 4]).map(|index: u32| (index % 251) as u8).collect();
        let code = [Code::Plain, Code::Tuned, Code::Plain, Code::Tuned, Code::Wide][seed as usize % 5];
        let [actual, expected] = outcomes(card, &samples::indexing(seed, true), data, code);
        actual != expected
    };
    assert_no_seed(1000, differs);
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn switches_and_divisions_by_arguments_are_right() {
    let card = card();
    for program in samples::switches().chain(samples::divisions()) {
        let [actual, expected] = outcomes(card, &program, vec![0], Code::Plain);
        assert!(actual == expected, "{program}");
    }
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn frames_hold_what_was_written() {
    let card = card();
    for (program, code) in samples::frames().flat_map(|it| [(it.clone(), Code::Plain), (it, Code::Tuned)]) {
        let [actual, expected] = outcomes(card, &program, vec![0], code);
        assert!(actual == expected, "{program}");
    }
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn unrolled_loops_make_every_turn() {
    let card = card();
    for program in [false, true].into_iter().flat_map(samples::counted_loops) {
        let [actual, expected] =
            outcomes(card, &program, (0..400).map(|index: u32| index as u8).collect(), Code::Plain);
        assert!(actual == expected, "{program}");
    }
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn waves_converge_as_the_program_says() {
    let card = card();
    let differs = |&seed: &u64| {
        let code = if seed % 2 == 0 { Code::Plain } else { Code::Tuned };
        let [actual, expected] = outcomes(card, &samples::waves(seed), vec![0], code);
        actual != expected
    };
    assert_no_seed(600, differs);
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn exhausted_memory_is_an_error() {
    assert_eq!(
        Memory::allocate(card().context().unwrap(), 1 << 50).err().map(|error| error.kind),
        Some(ErrorKind::OutOfMemory)
    );
}
