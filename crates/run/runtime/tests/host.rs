//! Buffers, separate compilation and program binaries, as a driver uses them.

use abreast_compile::{Binary, BinaryKind, ErrorKind, Executable, Input, NoIncludes, Object, Options, compile, link};
use abreast_runtime::{Argument, Buffer, Device, Range};

pub fn object(name: &str, text: &str, flags: &str) -> Object {
    let options = Options { flags: flags.into(), ..Options::default() };
    compile(Input::new(name, text), &options, &mut NoIncludes).unwrap()
}

fn launch(executable: &Executable, items: u64, buffer: &Buffer) -> abreast_runtime::Result<()> {
    let kernel = Device::named("cpu").unwrap().kernel(executable.kernel("k").unwrap());
    let range = Range { dimensions: 1, offset: [0; 3], global: [items, 1, 1], local: None };
    kernel.launch(&[Argument::Buffer(buffer)], &range, &mut Vec::new())
}

pub fn contents(buffer: &Buffer) -> Vec<u8> {
    let mut bytes = vec![0; buffer.size()];
    buffer.read(0, &mut bytes).unwrap();
    bytes
}

fn increment() -> Executable {
    link(&[&object("k.cl", "kernel void k(global uchar *p) { p[get_global_id(0)]++; }", "")], &Options::default())
        .unwrap()
}

#[test]
fn buffers_are_aligned_and_zero_at_every_size() {
    for size in [0, 1, 4096, 128 << 10, (2 << 20) + 1] {
        let buffer = Buffer::zeroed(size).unwrap();
        assert_eq!(buffer.host_pointer().unwrap().addr() % 128, 0);
        assert_eq!(contents(&buffer), vec![0; size]);
        // SAFETY: with no stream, the fill ends before the call returns.
        unsafe { buffer.range(0, size).unwrap().fill(&[1, 2, 3], None) }.unwrap();
        assert!(contents(&buffer).iter().enumerate().all(|(index, &byte)| usize::from(byte) == index % 3 + 1));
    }
}

#[test]
fn a_kernel_cannot_leave_a_part() {
    let whole = Buffer::from_bytes(&[0; 6]).unwrap();
    let part = whole.part(1, 4).unwrap().part(1, 2).unwrap();
    assert_eq!(launch(&increment(), 4, &part).unwrap_err().kind, abreast_runtime::ErrorKind::Fault);
    whole.range(4, 1).unwrap().copy_from(&part.range(1, 1).unwrap(), None).unwrap();
    assert_eq!(contents(&whole), [0, 0, 1, 1, 1, 0]);
    assert!(part.part(1, 2).is_err() && part.overlaps(&whole) && !part.overlaps(&whole.part(4, 2).unwrap()));
}

#[test]
fn a_short_borrowed_buffer_may_end_at_a_guard_page() {
    let mut pages = memmap2::MmapMut::map_anon(2 << 16).unwrap();
    let end = pages[1 << 16..].as_mut_ptr();
    // SAFETY: both ranges are in the mapping, which outlives the buffer; nothing touches the protected half.
    let buffer = unsafe {
        assert_eq!(libc::mprotect(end.cast(), 1 << 16, libc::PROT_NONE), 0);
        Buffer::borrowed(end.sub(2), 2)
    };
    launch(&increment(), 2, &buffer).unwrap();
    assert_eq!(contents(&buffer), [1, 1]);
}

const CALLER: &str = "uchar twice(uchar x); void put(global uchar *p, uchar x);
    kernel void k(global uchar *p) { put(p, twice(N)); }";
const CALLEE: &str = "uchar twice(uchar x) { return N * x; }\nvoid put(global uchar *p, uchar x) { *p = x; }";

#[test]
fn units_link_with_their_own_options_and_keep_their_lines_through_a_binary() {
    let library = Object::library(&[&object("callee.cl", CALLEE, "-DN=2")]).binary(BinaryKind::Library);
    let library = Binary::read(&library).unwrap();
    assert_eq!(library.kind(), BinaryKind::Library);
    let linked =
        link(&[&object("caller.cl", CALLER, "-DN=21"), &library.object().unwrap()], &Options::default()).unwrap();
    let restored = Binary::read(&linked.binary().unwrap()).unwrap().build(&Options::default()).unwrap();
    for executable in [linked, restored] {
        let buffer = Buffer::zeroed(1).unwrap();
        launch(&executable, 1, &buffer).unwrap();
        assert_eq!(contents(&buffer), [42]);
        let fault = launch(&executable, 1, &Buffer::zeroed(0).unwrap()).unwrap_err();
        assert!(fault.message.contains("callee.cl:2:"), "{fault}");
    }
}

#[test]
fn units_that_do_not_fit_are_refused() {
    let (caller, callee) = (object("caller.cl", CALLER, "-DN=1"), object("callee.cl", CALLEE, "-DN=1"));
    let there = object("there.cl", "void back(); void there() { back(); } kernel void k() { there(); }", "");
    let back = object("back.cl", "void there(); void back() { there(); }", "");
    for (objects, message) in
        [(&[&caller][..], "twice"), (&[&caller, &callee, &callee], "twice"), (&[&there, &back], "recurs")]
    {
        let error = link(objects, &Options::default()).err().unwrap();
        assert!(error.kind == ErrorKind::Link && error.log.contains(message), "{error}");
    }
}

#[test]
fn any_damage_to_a_binary_is_noticed() {
    let binary = increment().binary().unwrap();
    for index in 0..binary.len() {
        let mut changed = binary.clone();
        changed[index] ^= 4;
        assert_eq!(Binary::read(&changed).unwrap_err().kind, ErrorKind::Binary);
        assert_eq!(Binary::read(&binary[..index]).unwrap_err().kind, ErrorKind::Binary);
    }
}
