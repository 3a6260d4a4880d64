//! `printf` prints what C's does, in the order of work-items, and survives a full buffer.

use std::ffi::{CStr, CString, c_char, c_int};

use abreast::{Argument, Buffer, Range, Source};

unsafe extern "C" {
    fn snprintf(text: *mut c_char, size: usize, format: *const c_char, ...) -> c_int;
}

/// What C prints for a format of one conversion.
macro_rules! c_prints {
    ($format:expr, $value:expr) => {{
        let (mut text, format) = ([0 as c_char; 512], CString::new($format.as_str()).unwrap());
        // SAFETY: the format takes one value of this type, and the text always ends in a zero.
        unsafe {
            snprintf(text.as_mut_ptr(), text.len(), format.as_ptr(), $value);
            CStr::from_ptr(text.as_ptr()).to_str().unwrap().to_owned()
        }
    }};
}

/// What a kernel prints, which must be the same on every device.
fn printed(text: &str, range: Range, arguments: &[&dyn Argument]) -> Vec<String> {
    let program = Source::new("test.cl", text).build().unwrap();
    (crate::devices().into_iter())
        .map(|device| {
            let mut printed = Vec::new();
            program.kernel("test", device).unwrap().launch_capturing(range, arguments, &mut printed).unwrap();
            String::from_utf8(printed).unwrap()
        })
        .collect()
}

fn assert_prints(text: &str, range: Range, arguments: &[&dyn Argument], expected: &str) {
    for printed in printed(text, range, arguments) {
        printed.lines().zip(expected.lines()).for_each(|(line, expected)| assert_eq!(line, expected));
        assert_eq!(printed, expected);
    }
}

/// Prints each value by each conversion, under many flags, one to a line.
fn check_against_c<T: abreast::Pod>(ty: &str, letters: &[&str], values: &[T], c: impl Fn(&String, T) -> String) {
    let options = ["", "#", "+", " .0", "#.0", "-12.3", "012", "+#012.1", ".20"];
    let formats: Vec<String> = letters
        .iter()
        .flat_map(|letter| options.map(|option| format!("{option}{letter}: [%{option}{letter}]")))
        .collect();
    let calls: String = formats.iter().map(|format| format!("printf(\"{format}\\n\", x[get_global_id(0)]);")).collect();
    let expected: String =
        values.iter().flat_map(|&x| formats.iter().map(move |f| (f, x))).map(|(f, x)| c(f, x) + "\n").collect();
    let text = format!("kernel void test(global {ty} *x) {{ {calls} }}");
    assert_prints(&text, Range::new([values.len()]), &[&Buffer::from_slice(values).unwrap()], &expected);
}

#[test]
fn floats_print_as_in_c() {
    let values = [0.0, -0.0, 0.5, 1.5, 2.5, -1.03125, 9.9999996, 0.0001, 0.00001234, 123456.7, 1e100, 5e-324];
    let values = [&values[..], &[f64::INFINITY, f64::NEG_INFINITY, f64::NAN]].concat();
    check_against_c("double", &["f", "F", "e", "E", "g", "G", "a", "A"], &values, |format, x| c_prints!(format, x));
}

#[test]
fn integers_print_as_in_c() {
    let values = [0, 1, -1, 200, -40000, i32::MIN];
    check_against_c("int", &["d", "u", "o", "x", "X", "hhd", "hu"], &values, |format, x| c_prints!(format, x));
    check_against_c("long", &["li", "lu", "lx"], &[0, -1, i64::MIN, 1 << 40], |format, x| c_prints!(format, x));
}

#[test]
fn vectors_strings_and_stars() {
    let text = r#"kernel void test() {
        int i = get_global_id(0);
        printf("%2.1v3hlf %#v4hhx %v2ld ", (float3)(i, 2.5f, -3), (uchar4)(0xfa, 1, 2, i), (long2)(-1, 1L << 33));
        printf("%c%% [%-6s|%.2s] [%*.*f]\n", 'a' + i, i ? "three" : "", "text", 6 - 12 * i, 1, 0.25f);
    }"#;
    let expected = "0.0,2.5,-3.0 0xfa,0x1,0x2,0 -1,8589934592 a% [      |te] [   0.2]\n\
                    1.0,2.5,-3.0 0xfa,0x1,0x2,0x1 -1,8589934592 b% [three |te] [0.2   ]\n";
    assert_prints(text, Range::new([2]), &[], expected);
}

#[test]
fn a_barrier_orders_a_groups_output() {
    let text = r#"kernel void test() {
        printf("%d", (int)get_group_id(0));
        barrier(CLK_LOCAL_MEM_FENCE);
        printf("-");
    }"#;
    assert_prints(text, Range::new([6]).local([3]), &[], "000---111---");
}

#[test]
fn a_full_buffer_keeps_whole_lines_and_tells_the_kernel() {
    let text = r#"kernel void test(global int *successes) {
        if (printf("%v16ld\n", (long16)7) == 0) atomic_inc(successes);
    }"#;
    let (successes, items) = (Buffer::<i32>::zeros(1).unwrap(), 1 << 17);
    let all = printed(text, Range::new([items]), &[&successes]);
    let line = ["7"; 16].join(",");
    let lines = all.iter().flat_map(|text| text.lines()).filter(|each| *each == line).count();
    assert_eq!(successes.to_vec().unwrap(), [lines as i32]);
    assert!(lines > 0 && lines < all.len() * items);
}
