//! Launches that only a card can check, beside the CPU: `cargo test -p abreast-runtime -- --ignored`.

use abreast_compile::{Options, link};
use abreast_runtime::{Argument, Buffer, Device, Kernel, Range};

use crate::host::{contents, object};

fn kernel(device: Device, source: &str) -> Kernel {
    device.kernel(link(&[&object("k.cl", source, "")], &Options::default()).unwrap().kernel("k").unwrap())
}

fn range(items: usize) -> Range {
    Range { dimensions: 1, offset: [0; 3], global: [items as u64, 1, 1], local: Some([64, 1, 1]) }
}

fn words(buffer: &Buffer) -> Vec<u32> {
    contents(buffer).as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect()
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn threads_with_several_work_items_give_the_results_of_the_cpu() {
    // The groups do not divide evenly among threads, and the last ones are past the input's end.
    let (items, length) = (64 * 100_003, 6_400_000);
    let mut random = fastrand::Rng::with_seed(0);
    let floats: Vec<f32> = (0..length).map(|_| (random.f32() - 0.5) * 2f32.powi(random.i32(-4..22))).collect();
    let input = Buffer::from_bytes(bytemuck::cast_slice(&floats)).unwrap();
    let bodies = [
        "if (i < n) out[i] = in[i] > 0 ? in[i] : i;",
        "out[i] = sin(in[i]);",
        "if (i < n) out[i] = tanh(in[i]) + pow(fabs(in[i]), 0.3f);",
        "if (i >= n) return; float x = in[i]; if (x < 0) return; out[i] = cos(x) + log1p(x) + get_group_id(0);",
        "if (i < n) { float x = i % 3 ? in[i - 1] : 2; if (x > 1) out[i] = tan(x); else if (i & 1) out[i] = erf(x); }",
        "if (i < n) { float x = in[i]; if (x > 0) { x = in[n - i]; out[i] = atan2(x, 3) + cos(x); } }",
        "if (i < n) out[i] = cos(in[i]); out[i] += exp(-fabs(in[i]));",
    ];
    for body in bodies {
        let source = format!(
            "kernel void k(global float *out, global const float *in, int n) {{ int i = get_global_id(0); {body} }}"
        );
        let [on_card, on_cpu] = ["cuda", "cpu"].map(|device| {
            let (output, n) = (Buffer::zeroed(4 * items).unwrap(), (length - 1000u32).to_le_bytes());
            let arguments = [Argument::Buffer(&output), Argument::Buffer(&input), Argument::Value(&n)];
            kernel(Device::named(device).unwrap(), &source).launch(&arguments, &range(items), &mut Vec::new()).unwrap();
            words(&output)
        });
        assert_eq!(on_card.iter().zip(&on_cpu).position(|(a, b)| a != b), None, "{body}");
    }
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn each_launch_in_a_stream_sees_all_that_the_last_one_wrote() {
    let parameters = [("uint step", "step"), ("struct Step step", "step.number")];
    for (items, launches) in [(64, 20_000), (16_384, 20_000), (1 << 20, 500)] {
        for (parameter, step) in parameters {
            let source = format!(
                "struct Step {{ uint number; }};
                kernel void k(global uint *out, global const uint *in, {parameter}) {{
                    uint i = get_global_id(0);
                    out[i] = 3 * in[(i * 97 + {step}) % {items}] + in[{items} - 1 - i] + i;
                }}"
            );
            let device = Device::named("cuda").unwrap();
            let (kernel, stream) = (kernel(device, &source), device.stream().unwrap().unwrap());
            let buffers = [(); 2].map(|()| Buffer::zeroed(4 * items).unwrap());
            let start = |step: usize| {
                let [out, input] = [step + 1, step].map(|index| Argument::Buffer(&buffers[index % 2]));
                kernel
                    .start(&[out, input, Argument::Value(&(step as u32).to_le_bytes())], &range(items), &stream)
                    .unwrap()
            };
            let _started: Vec<_> = (0..launches).map(start).collect();
            stream.finish().unwrap();

            let expected = (0..launches).fold(vec![0u32; items], |old, step| {
                let next = |i: usize| old[(i * 97 + step) % items].wrapping_mul(3).wrapping_add(old[items - 1 - i]);
                (0..items).map(|i| next(i).wrapping_add(i as u32)).collect()
            });
            assert!(words(&buffers[launches % 2]) == expected, "{items} work-items, with {parameter}");
        }
    }
}
