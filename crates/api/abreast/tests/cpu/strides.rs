//! Reads and writes of every width at many strides, in buffers that end with the last lane's last byte.

use abreast::{Buffer, Range};

use super::{cpus, kernel};

const TYPES: [(&str, usize); 4] = [("uchar", 1), ("ushort", 2), ("uint", 4), ("ulong", 8)];
/// Gives a work-item's row from its id and the number of work-items.
type RowOf = fn(usize, usize) -> usize;
/// Each way to name a work-item's row, with its value. The second is a stride that is only guessed.
const ROWS: [(&str, RowOf); 3] = [
    ("id", |id, _| id),
    ("max(id - 2, 0)", |id, _| id.saturating_sub(2)),
    ("ITEMS - 1 - id", |id, items| items - 1 - id),
];

#[test]
fn no_access_goes_beyond_its_lanes_bytes() {
    let mut random = fastrand::Rng::with_seed(2);
    for case in 0..900 {
        let ((ty, size), (row, row_of)) = (TYPES[case % 4], ROWS[case % 3]);
        let count = [1, 1, 2, 3, 3, 3, 4, 8][random.usize(..8)];
        let far = [count, count, count + 1, 2 * count, 1, 2, 3, 4, 5, 8, 33, 1024, 4099];
        let (stride, items) = (far[random.usize(..far.len())], [64, 128, 43][random.usize(..3)]);
        let (written_stride, skipped) = (stride.max(count), [items, 5][random.usize(..2)]);
        let copy = match count {
            1 => "*to = *from".to_owned(),
            _ => format!("vstore{count}(vload{count}(0, from), 0, to)"),
        };
        let guard = if skipped < items { format!("if (id % 7 != {skipped})") } else { String::new() };
        let text = format!(
            "#define ITEMS {items}
            kernel void test(global {ty} *out, global const {ty} *in) {{
                int id = get_global_id(0);
                global const {ty} *from = in + ({row}) * {stride};
                global {ty} *to = out + id * {written_stride};
                {guard} {copy};
            }}"
        );

        let last_row = (0..items).map(|id| row_of(id, items)).max().unwrap();
        let input: Vec<u8> = (0..(last_row * stride + count) * size).map(|_| random.u8(..)).collect();
        let mut expected = vec![0xaa; ((items - 1) * written_stride + count) * size];
        let fresh = expected.clone();
        for id in (0..items).filter(|id| id % 7 != skipped) {
            let from = &input[row_of(id, items) * stride * size..][..count * size];
            expected[id * written_stride * size..][..count * size].copy_from_slice(from);
        }
        for cpu in cpus() {
            let device = cpu.with_gang_width([4, 8, 16, 32, 64][random.usize(..5)]).unwrap();
            let kernel = kernel(&text, if random.u8(..4) == 0 { device.with_general_code() } else { device });
            let (out, from) = (Buffer::from_slice(&fresh).unwrap(), Buffer::from_slice(&input).unwrap());
            kernel.launch(Range::new([items]), &[&out, &from]).unwrap();
            assert!(out.to_vec().unwrap() == expected && from.to_vec().unwrap() == input, "on {device:?}:\n{text}");
            assert_eq!(kernel.profile().slow_accesses, 0, "on {device:?}:\n{text}");
        }
    }
}
