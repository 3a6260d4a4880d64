//! The encoder against a decoder that is not ours.

use super::*;
use crate::listing::decode;

/// Without spaces, and with numbers in decimal, since disassemblers differ in those.
fn plain(text: &str) -> String {
    let pieces = text.split_inclusive(|character: char| !character.is_alphanumeric()).map(|piece| {
        let word = piece.trim_end_matches(|character: char| !character.is_alphanumeric());
        let number = word.strip_prefix("0x").map(|digits| u64::from_str_radix(digits, 16).unwrap());
        number.map_or(piece.to_owned(), |number| format!("{number}{}", &piece[word.len()..]))
    });
    pieces.collect::<String>().replace(' ', "").replace("$+", "#").replace("$-", "#-")
}

fn written(write: impl FnOnce(&mut Encoder)) -> Vec<String> {
    let mut encoder = Encoder::default();
    write(&mut encoder);
    decode(&encoder.buffer.bytes).map(|(_, text)| plain(&text)).collect()
}

#[track_caller]
fn assert_reads(cases: &[(Opcode, &str)]) {
    let read =
        cases.iter().map(|&(opcode, expected)| (written(|encoder| encoder.word(opcode)).remove(0), plain(expected)));
    let wrong: Vec<_> = read.filter(|(found, expected)| found != expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn every_opcode_reads_as_it_says() {
    assert_reads(ALL);
}

#[test]
fn every_field_is_in_its_place() {
    assert_reads(&[
        (MADD.wide(true).on(&[1, 22, 30, 17]), "madd x1, x22, x30, x17"),
        (EOR.shifted(2, 7).on(&[1, 2, 3]), "eor w1, w2, w3, asr #7"),
        (UBFM.bit_field(true, 61, 60), "lsl x0, x0, #3"),
        (SBFM.bit_field(false, 5, 31), "asr w0, w0, #5"),
        (CSET.when(LESS.inverse()), "cset w0, lt"),
        (FCSEL.double(true).when(NEGATIVE), "fcsel d0, d0, d0, mi"),
        (B_COND.branch_if(NOT_ABOVE).ahead(-3), "b.ls #-12"),
        (UCVTF.wide(true), "ucvtf s0, x0"),
        (FCVTZS.double(true), "fcvtzs w0, d0"),
        (CASAL.upper(true).on(&[1, 2, 3]), "casal x3, x1, [x2]"),
        (V_ADD.lanes(8).on(&[31, 16, 15]), "add v31.2d, v16.2d, v15.2d"),
        (V_UMULL.lanes(4).upper(true), "umull2 v0.2d, v0.4s, v0.4s"),
        (V_SHL.left(4, 31), "shl v0.4s, v0.4s, #31"),
        (V_SRI.right(8, 1), "sri v0.2d, v0.2d, #1"),
        (V_DUP_GENERAL.element(8, 0), "dup v0.2d, x0"),
        (V_UMOV.element(4, 3), "mov w0, v0.s[3]"),
        (V_FMLA_SCALAR.double(true).on(&[1, 2, 30]), "fmla v1.2d, v2.2d, v30.d[0]"),
        (V_FCVTN.double(true).upper(true), "fcvtn2 v0.4s, v0.2d"),
        (V_TBL.with(13, 2, 1).on(&[1, 2, 4]), "tbl v1.16b, {v2.16b, v3.16b}, v4.16b"),
        (ST1_LANE.lane_at(1, 12), "st1 {v0.b}[12], [x0]"),
        (ST1_LANE.lane_at(2, 4), "st1 {v0.h}[2], [x0]"),
        (ST1_LANE.lane_at(4, 12).load(true), "ld1 {v0.s}[3], [x0]"),
        (ST1_LANE.lane_at(8, 8), "st1 {v0.d}[1], [x0]"),
    ]);
}

#[test]
fn a_logical_immediate_is_found_just_for_the_patterns_that_exist() {
    let mut patterns = std::collections::HashSet::new();
    for element in [2, 4, 8, 16, 32, 64] {
        for (ones, rotation) in (1..element).flat_map(|ones| (0..element).map(move |rotation| (ones, rotation))) {
            let run = (1u64 << ones) - 1;
            patterns
                .insert((0..64).step_by(element).map(|start| run << start).sum::<u64>().rotate_left(rotation as u32));
        }
    }
    assert_eq!(patterns.len(), 5334);
    for &pattern in &patterns {
        assert_reads(&[(
            immediate::logical(AND_IMMEDIATE, true, pattern).unwrap(),
            &format!("and x0, x0, #{pattern}"),
        )]);
        for near in (0..64).map(|bit| pattern ^ 1 << bit) {
            assert_eq!(immediate::logical(AND_IMMEDIATE, true, near).is_some(), patterns.contains(&near), "{near:#x}");
        }
    }
    assert_reads(&[(immediate::logical(AND_IMMEDIATE, false, 0xff00_00ff).unwrap(), "and w0, w0, #0xff0000ff")]);
}

#[test]
fn constants_take_the_fewest_instructions() {
    for (bits, expected) in [
        (0, &["mov w1, #0"][..]),
        (0x12_0000, &["mov w1, #0x120000"]),
        (0xffff_fffe, &["mov w1, #0xfffffffe"]),
        (u64::MAX, &["mov x1, #0xffffffffffffffff"]),
        (0x5555_5555, &["mov w1, #0x55555555"]),
        (0xffff_1234_ffff_5678, &["mov x1, #0xffffffffffff5678", "movk x1, #0x1234, lsl #32"]),
        (0x1234_0000_0000_5678, &["mov x1, #0x5678", "movk x1, #0x1234, lsl #48"]),
    ] {
        assert_eq!(
            written(|encoder| encoder.immediate(1, bits)),
            expected.iter().map(|it| plain(it)).collect::<Vec<_>>()
        );
    }
    let splat = |word: u32| immediate::vector(u128::from(word) * (u128::MAX / 0xffff_ffff));
    assert_reads(&[
        (splat(0x8000_0000).unwrap(), "movi v0.4s, #0x80, lsl #24"),
        (splat(!0x1f00).unwrap(), "mvni v0.4s, #0x1f, lsl #8"),
        (splat(0xffff).unwrap(), "movi v0.2d, #0xffff0000ffff"),
    ]);
    assert_eq!(splat(0x101), None);
}

#[test]
fn an_access_reaches_any_displacement_and_joins_its_neighbour() {
    let (vector, word) = (Access::load(Class::Vector, 16), Access::load(Class::General, 4));
    let check = |accesses: &[(Access, u8, i32)], expected: &str| {
        let found = written(|encoder| {
            accesses.iter().for_each(|&(access, register, at)| encoder.access(access, register, 2, at))
        });
        assert_eq!(found.join(";"), plain(expected));
    };
    check(&[(vector, 1, 65520)], "ldr q1, [x2, #65520]");
    check(&[(Access::store(Class::Vector, 2), 1, -255)], "stur h1, [x2, #-255]");
    check(&[(vector, 1, 0x12340)], "add x16, x2, #0x12, lsl #12; ldr q1, [x16, #0x340]");
    check(&[(vector, 1, -0x1004)], "sub x16, x2, #1, lsl #12; sub x16, x16, #4; ldr q1, [x16]");
    check(&[(word, 1, 0x1000_0004)], "mov w16, #0x10000000; add x16, x2, x16; ldr w1, [x16, #4]");
    check(&[(vector, 1, 16), (vector, 3, 0), (vector, 4, 32)], "ldp q3, q1, [x2]; ldr q4, [x2, #32]");
    check(&[(word, 1, -8), (word, 3, -4)], "ldp w1, w3, [x2, #-8]");
    check(&[(word, 2, 0), (word, 3, 4)], "ldr w2, [x2]; ldr w3, [x2, #4]");
    check(&[(word, 1, 0), (word, 1, 4)], "ldr w1, [x2]; ldr w1, [x2, #4]");
    let across_label = written(|encoder| {
        encoder.access(word, 1, 2, 0);
        let label = encoder.buffer.label();
        encoder.buffer.bind(label);
        encoder.access(word, 3, 2, 4);
    });
    assert_eq!(across_label.len(), 2);
}

#[test]
fn a_distance_is_filled_in_or_refused() {
    let patched = |opcode: Opcode, distance: i64| Opcode(patch(opcode.0, distance).unwrap());
    assert_reads(&[
        (patched(B, -(1 << 27)), "b #-0x8000000"),
        (patched(BL, 1 << 26), "bl #0x4000000"),
        (patched(B_COND, (1 << 20) - 4), "b.eq #0xffffc"),
        (patched(CBNZ, -8), "cbnz w0, #-8"),
        (patched(ADR, 0x12345), "adr x0, #0x12345"),
        (patched(MOVZ, 0x1234_5678), "mov w0, #0x5678"),
        (patched(MOVK.with(21, 2, 1), 0x1234_5678), "movk w0, #0x1234, lsl #16"),
    ]);
    assert_eq!([(B, 1 << 27), (B_COND, 1 << 20), (ADR, 1 << 20)].map(|(opcode, far)| patch(opcode.0, far)), [None; 3]);
}

#[test]
fn a_frame_cannot_step_over_a_guard_page() {
    let expected = "str x30, [sp, #-16]!; sub x16, sp, #1, lsl #12; ldr xzr, [x16]; sub x16, x16, #1, lsl #12; \
                    ldr xzr, [x16]; sub sp, sp, #2, lsl #12; sub sp, sp, #64";
    assert_eq!(written(|encoder| encoder.enter(8256)).join(";"), plain(expected));
}
