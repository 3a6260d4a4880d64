//! Lowers and runs each module in `programs/`, plain and specialised, and compares its buffer with the file's header.
//!
//! The kernel's one parameter is a buffer of `i32`s, as long as `// expect:` says. `// local:` and `// groups:` give
//! the launch, and `// fault:` the space and offset of the first dropped write.

mod lowering;

use abreast_interp::{Fault, Interpreter};
use abreast_ir::{Launch, Module, Origin, Program, Specialization};
use abreast_lower::{extract, flatten, specialize};

fn lowered(text: &str) -> Program {
    let module = extract(&text.parse::<Module>().unwrap(), 0);
    module.verify().unwrap();
    let program = flatten(&module).unwrap();
    program.verify().unwrap();
    program
}

fn run(program: &Program, buffer: &mut [i32], local_size: u32, groups: u32) -> Option<Fault> {
    let mut origins = [Origin::default(); 4];
    let extents = [
        (1, program.constants.as_ptr() as u64, program.constants.len()),
        (3, buffer.as_mut_ptr() as u64, size_of_val(buffer)),
    ];
    for (index, base, size) in extents {
        origins[index] =
            Origin { base, size: size as u64, address: Origin::numbered_address(index as u32), ..Origin::default() };
    }
    let launch = Launch {
        origins: &origins,
        arguments: &[],
        local_bytes: program.local_size,
        dimensions: 1,
        global_offset: [0; 3],
        local_size: [local_size, 1, 1],
        group_count: [groups, 1, 1],
    };
    // SAFETY: the origins are the program's constants and the borrowed buffer.
    unsafe { Interpreter::new(program).run(&launch, 0..groups.into()) }
}

#[test]
fn programs_give_their_buffers() {
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs")).unwrap() {
        let path = file.unwrap().path();
        println!("{}", path.display());
        let text = std::fs::read_to_string(path).unwrap();
        let header = |key: &str| text.lines().find_map(|line| line.strip_prefix(&format!("// {key}: ")));
        let [local_size, groups] = ["local", "groups"].map(|key| header(key).map_or(1, |count| count.parse().unwrap()));
        let expected: Vec<i32> = header("expect").unwrap().split(' ').map(|number| number.parse().unwrap()).collect();
        let narrow = Specialization { local_size: Some([local_size, 1, 1]), ..Specialization::default() };
        for specialization in [None, Some(narrow), Some(Specialization { wide: true, ..Specialization::default() })] {
            let mut program = lowered(&text);
            specialization.inspect(|specialization| specialize(&mut program, specialization));
            program.verify().unwrap();
            let mut buffer = vec![0; expected.len()];
            let fault = run(&program, &mut buffer, local_size, groups);
            assert_eq!(buffer, expected, "{program}");
            assert_eq!(fault.map(|fault| format!("{:?} {}", fault.space, fault.offset)).as_deref(), header("fault"));
        }
    }
}
