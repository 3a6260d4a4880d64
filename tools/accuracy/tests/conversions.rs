//! A directed conversion gives the nearest float on the side that was asked for.

use std::cmp::Ordering;

use abreast::{Buffer, Pod, Source};

/// `compare` orders a float and a source value exactly.
fn check<T: Pod + std::fmt::Debug>(from: &str, values: &[T], compare: fn(f32, T) -> Ordering) {
    let text = format!(
        "kernel void test(global {from} *x, global float *results) {{
            {from} a = x[get_global_id(0)];
            vstore3((float3)(convert_float_rtn(a), convert_float_rtp(a), convert_float_rtz(a)), get_global_id(0), results);
        }}"
    );
    let program = Source::new("test.cl", text).build().unwrap();
    for device in crate::devices() {
        let (inputs, results) = (Buffer::from_slice(values).unwrap(), Buffer::<f32>::zeros(3 * values.len()).unwrap());
        program.kernel("test", device).unwrap().launch([values.len()], &[&inputs, &results]).unwrap();
        for (&value, &[down, up, inward]) in values.iter().zip(results.to_vec().unwrap().as_chunks().0) {
            let is_right = compare(down, value).is_le()
                && compare(down.next_up(), value).is_gt()
                && compare(up, value).is_ge()
                && compare(up.next_down(), value).is_lt()
                && inward == if up > 0.0 { down } else { up };
            assert!(is_right, "{from} {value:?} on {device:?}: {down:e}, {up:e}, {inward:e}");
        }
    }
}

fn compare_integer<T: Into<i128>>(float: f32, integer: T) -> Ordering {
    (float.floor() as i128).cmp(&integer.into()).then(if float == float.floor() {
        Ordering::Equal
    } else {
        Ordering::Greater
    })
}

#[test]
fn conversions_round_in_their_direction() {
    let mut random = fastrand::Rng::with_seed(1);
    let edges = (0..64).flat_map(|shift| (-2..=2).map(move |step| (1i64 << shift).wrapping_add(step)));
    let drawn = (0..500).map(|_| random.i64(..) >> random.u32(0..64));
    let bits: Vec<i64> = edges.chain(drawn).flat_map(|bits| [bits, bits.wrapping_neg()]).collect();
    check("long", &bits, compare_integer);
    check("ulong", &bits.iter().map(|&bits| bits as u64).collect::<Vec<_>>(), compare_integer);
    check("int", &bits.iter().map(|&bits| bits as i32).collect::<Vec<_>>(), compare_integer);
    check("uint", &bits.iter().map(|&bits| bits as u32).collect::<Vec<_>>(), compare_integer);
    let doubles: Vec<f64> = bits.iter().map(|&bits| bits as f64 * 2f64.powi(random.i32(-200..140))).collect();
    check("double", &doubles, |float, double| f64::from(float).partial_cmp(&double).unwrap());
}
