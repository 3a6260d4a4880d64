//! No value that occurs lies outside its fact. Each fact becomes an assertion in the program, which the interpreter runs.

use abreast_analysis::labels::Labels;
use abreast_analysis::loops::Loops;
use abreast_analysis::range::{Environment, Range, Ranges};
use abreast_analysis::uniformity::{Lanes, Shape, Uniformity};
use abreast_compile::targets::interp;
use abreast_compile::{Options, Variant};
use abreast_ir::Binary::{Add, And, Multiply, Or, Subtract};
use abreast_ir::{
    Access, Builder, Compare, Costs, Function, Instruction, Module, Op, Origin, Program, Region, Remarks, Scalar,
    Space, Value, Wave, WorkItem,
};

use crate::random::seeds;
use crate::{ITEMS, flat, launch_facts, loops, random, run};

/// Where a value is looked at.
enum Site {
    Definition(Value),
    Offset(Instruction),
}

/// Appends a write through the null origin, which fails the run, if a truth holds.
fn fail_if(builder: &mut Builder, is_wrong: Value) {
    builder.begin_if(is_wrong, &[]);
    let operands = [
        builder.integer(Scalar::I32, Origin::NULL.into()),
        builder.integer(Scalar::I64, 0),
        builder.integer(Scalar::I32, 0),
    ];
    builder.effect(Op::Write(Space::Global, Access::aligned(4)), &operands);
    builder.end();
}

/// Calls `assert` where each integer is defined, and before each access. It tells whether it had anything to assert.
fn instrument(function: &mut Function, region: Region, assert: &impl Fn(&mut Builder, Site) -> bool) -> usize {
    let data = function.regions[region].clone();
    function.regions[region].instructions.clear();
    let define = |builder: &mut Builder, values: Vec<Value>| {
        let asserted =
            values.into_iter().map(|it| builder.ty(it).scalar().is_integer() && assert(builder, Site::Definition(it)));
        asserted.filter(|&is_asserted| is_asserted).count()
    };
    let mut count = define(&mut Builder::at(function, region), data.parameters);
    for instruction in data.instructions {
        for child in function.children(instruction).collect::<Vec<_>>() {
            count += instrument(function, child, assert);
        }
        let builder = &mut Builder::at(function, region);
        if let Op::Read(..) | Op::Write(..) | Op::Atomic(..) = builder.function.op(instruction) {
            count += usize::from(assert(builder, Site::Offset(instruction)));
        }
        builder.append(instruction);
        count += define(builder, builder.function.results(instruction).to_vec());
    }
    count
}

fn assert_within(builder: &mut Builder, value: Value, range: Range) -> bool {
    let ty = builder.ty(value).scalar();
    let [min, max, zero] = [range.min, range.max, 0].map(|number| builder.integer(ty, number));
    let (below, above) =
        (builder.compare(Compare::SignedLess, value, min), builder.compare(Compare::SignedLess, max, value));
    let stray_bits = builder.binary_with(And, value, range.zeros() as i64);
    let has_stray_bits = builder.compare(Compare::NotEqual, stray_bits, zero);
    let is_outside = builder.binary(Or, below, above);
    let is_wrong = builder.binary(Or, is_outside, has_stray_bits);
    fail_if(builder, is_wrong);
    range != Range::full(ty)
}

/// Each active lane has the first one's value, plus the stride for each lane between them.
fn assert_stride(builder: &mut Builder, value: Value, stride: i64) -> bool {
    let ty = builder.ty(value).scalar();
    let lane = builder.value(Op::Wave(Wave::LaneIndex), &[], Scalar::I32);
    let lane = builder.resize(lane, false, ty);
    let [first_lane, first] = [lane, value].map(|it| builder.value(Op::Wave(Wave::ReadFirst), &[it], ty));
    let lanes_between = builder.binary(Subtract, lane, first_lane);
    let distance = builder.binary_with(Multiply, lanes_between, stride);
    let expected = builder.binary(Add, first, distance);
    let differs = builder.compare(Compare::NotEqual, value, expected);
    fail_if(builder, differs);
    true
}

fn ranges(program: &Program, has_idle_lanes: bool, effort: usize) -> Vec<Ranges> {
    let work_item = |question, dimension| {
        let is_id = matches!(question, WorkItem::GlobalId | WorkItem::LocalId) && dimension == 0;
        is_id.then(|| Range::up_to(Scalar::I32, i64::from(ITEMS) - 1).into())
    };
    let environment = Environment { launch: None, work_item: &work_item, wave_size: ITEMS, has_idle_lanes, effort };
    let functions = &program.module.functions.items;
    Ranges::of_all(functions, &functions.iter().map(Loops::of).collect::<Vec<_>>(), environment).items
}

/// Programs as the analyses meet them, with loops unrolled in part and not.
fn programs() -> impl Iterator<Item = (u64, Program)> {
    let optimized = |seed: u64, module: Module| {
        let variant = Variant { launch: &launch_facts(), distinct_buffers: false };
        let costs = [&Costs::GENERIC, &Costs::CPU, &abreast_ptx::COSTS][seed as usize % 3];
        (seed, interp::optimize(&flat(&module, &Options::default()), variant, costs, &mut Remarks::default()))
    };
    seeds(240).map(move |seed| optimized(seed, if seed % 4 == 0 { random::module(seed) } else { loops::module(seed) }))
}

#[test]
fn every_value_is_within_its_range() {
    let mut count = 0;
    for (seed, mut program) in programs() {
        println!("seed {seed}");
        let all = ranges(&program, seed % 2 == 0, if seed % 5 == 0 { 0 } else { usize::MAX });
        for (function, ranges) in program.module.functions.items.iter_mut().zip(&all) {
            count += instrument(function, function.body, &|builder, site| {
                let (value, fact) = match site {
                    Site::Definition(value) => (value, ranges.fact(value)),
                    Site::Offset(access) => (builder.function.operands(access)[1], ranges.offset(access)),
                };
                assert_within(builder, value, fact.any_lane);
                assert_within(builder, value, fact.active)
            });
        }
        run(&program);
    }
    assert!(count > 5000, "only {count} ranges say anything");
}

#[test]
fn every_value_has_its_shape() {
    let mut count = 0;
    for (seed, mut program) in programs() {
        println!("seed {seed}");
        let entry = program.entry;
        let ranges = &ranges(&program, true, usize::MAX)[entry.0 as usize];
        program.module.kernels[0].wave_size = Some(ITEMS);
        let function = &mut program.module.functions[entry];
        let lanes = Lanes { is_aligned: true, ..Lanes::along(0, ITEMS) };
        let mut callees = |call, _, _| vec![Shape::Varying; function.results(call).len()];
        let shapes = Uniformity::of(function, &Labels::of(function), Some(ranges), &lanes, &[], &mut callees).shapes;
        count += instrument(function, function.body, &|builder, site| match site {
            Site::Definition(value) if shapes[value] == Shape::Uniform => assert_stride(builder, value, 0),
            Site::Definition(value) => {
                matches!(shapes[value], Shape::Affine(stride) if assert_stride(builder, value, stride))
            }
            Site::Offset(_) => false,
        });
        run(&program);
    }
    assert!(count > 3000, "only {count} shapes say anything");
}

#[test]
#[should_panic(expected = "a write went astray")]
fn a_wrong_fact_is_found() {
    let (_, mut program) = programs().nth(1).unwrap();
    let function = &mut program.module.functions[program.entry];
    instrument(
        function,
        function.body,
        &|builder, site| matches!(site, Site::Definition(it) if assert_stride(builder, it, 0)),
    );
    run(&program);
}
