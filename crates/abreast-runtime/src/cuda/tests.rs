//! Runs the PTX back end's samples on a card, beside the interpreter: `cargo test -p abreast-runtime -- --ignored`.

#[path = "../../../abreast-ptx/tests/samples/mod.rs"]
mod samples;

use abreast_ir::{Program, evaluate};
use abreast_ptx::{Bounds, Options};

use super::card::Card;
use crate::{DeviceMemory, ErrorKind};

fn card() -> &'static Card {
    Box::leak(Box::new(Card::all().into_iter().next().expect("there is a card")))
}

/// Both buffers after a launch and whether it faulted: on the card, and on the interpreter.
fn outcomes(card: &'static Card, program: &Program, data: Vec<u8>, wide: bool) -> [([Vec<u8>; 2], bool); 2] {
    let (mut actual, mut expected) = ([samples::results(), data.clone()], [samples::results(), data]);
    let memory = actual.each_ref().map(|bytes| card.allocate(bytes.len() + 4).unwrap());
    memory[1].write(0, &actual[1]).unwrap();
    let origins = samples::origins([0, 1].map(|index| (memory[index].address(), actual[index].len())));
    let launch = samples::launch(&origins);
    let plan = Bounds::of(program, Some(&launch)).plan(&launch);
    let ptx = abreast_ptx::compile(program, Options { wide, distinct_buffers: true, report_all: true }, &plan).unwrap();
    let faulted = card.load(ptx).unwrap().run(&launch).unwrap().is_some();
    memory.iter().zip(&mut actual).for_each(|(memory, bytes)| memory.read(0, bytes).unwrap());
    let [results, data] = &mut expected;
    let should_fault = samples::interpret(program, results, data);
    [(actual, faulted), (expected, should_fault)]
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn operations_have_their_defined_values() {
    let (card, mut wrong) = (card(), Vec::new());
    for operation @ (_, _, from, to) in samples::operations() {
        let data = bytemuck::cast_slice(&samples::edges(from)).to_vec();
        let [actual, expected] =
            outcomes(card, &samples::operation(operation), data, false).map(|([results, _], _)| results);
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
        let [actual, expected] = outcomes(card, &samples::indexing(seed, true), data, seed % 7 == 0);
        actual != expected
    };
    assert_eq!((0..600).filter(differs).collect::<Vec<_>>(), [0u64; 0], "these seeds differ");
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn unrolled_loops_make_every_turn() {
    let card = card();
    for program in samples::counted_loops() {
        let [actual, expected] = outcomes(card, &program, (0..400).map(|index: u32| index as u8).collect(), false);
        assert!(actual == expected, "{program}");
    }
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn waves_converge_as_the_program_says() {
    let card = card();
    let differs = |&seed: &u64| {
        let [actual, expected] = outcomes(card, &samples::waves(seed), vec![0], false);
        actual != expected
    };
    assert_eq!((0..200).filter(differs).collect::<Vec<_>>(), [0u64; 0], "these seeds differ");
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn exhausted_memory_is_an_error() {
    assert_eq!(card().allocate(1 << 50).err().map(|error| error.kind), Some(ErrorKind::OutOfMemory));
}
