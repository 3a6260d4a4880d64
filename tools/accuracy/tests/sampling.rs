//! Every shape, address mode and filter samples as the specification's formulas say.

use abreast::reflect::ImageShape;
use abreast::{Addressing, Buffer, Channel, Image, Sampler, Source};

/// Each shape with its type, the coordinates that it takes, its extent, and how many axes are filtered.
const SHAPES: [(ImageShape, &str, &str, &[u32], usize); 5] = [
    (ImageShape::D1, "image1d_t", "x", &[5], 1),
    (ImageShape::D1Array, "image1d_array_t", "xy", &[5, 3], 1),
    (ImageShape::D2, "image2d_t", "xy", &[5, 3], 2),
    (ImageShape::D2Array, "image2d_array_t", "xyzw", &[5, 3, 2], 2),
    (ImageShape::D3, "image3d_t", "xyzw", &[5, 3, 2], 3),
];

fn samplers() -> impl Iterator<Item = Sampler> {
    let modes = [Addressing::Edge, Addressing::Border, Addressing::Repeat, Addressing::Mirror];
    let normalized = modes.map(|mode| (mode, true)).into_iter().chain([(modes[0], false), (modes[1], false)]);
    normalized
        .flat_map(|(addressing, normalized)| [false, true].map(|linear| Sampler { normalized, addressing, linear }))
}

/// The texels along one axis that a coordinate touches, with their weights. The border is left out, being zero.
fn taps(sampler: Sampler, coordinate: f32, size: i32) -> Vec<(i32, f32)> {
    let position = if sampler.normalized { size as f32 } else { 1.0 }
        * match sampler.addressing {
            Addressing::Repeat => coordinate - coordinate.floor(),
            Addressing::Mirror => (coordinate - 2.0 * (0.5 * coordinate).round_ties_even()).abs(),
            _ => coordinate,
        };
    let (first, share) = ((position - 0.5).floor() as i32, (position - 0.5).rem_euclid(1.0));
    let taps = if sampler.linear {
        vec![(first, 1.0 - share), (first + 1, share)]
    } else {
        vec![(position.floor() as i32, 1.0)]
    };
    let address = |index: i32| match sampler.addressing {
        Addressing::Repeat => Some(index.rem_euclid(size)),
        Addressing::Border => (0..size).contains(&index).then_some(index),
        _ => Some(index.clamp(0, size - 1)),
    };
    taps.into_iter().filter_map(|(index, weight)| Some((address(index)?, weight))).collect()
}

fn sample(texels: &[u8], extent: &[u32], dimensions: usize, sampler: Sampler, at: [f32; 4]) -> f32 {
    let mut corners = vec![(0, 1.0)];
    for (axis, &size) in extent.iter().enumerate().rev() {
        let size = size as i32;
        let layer = vec![((at[axis].round_ties_even() as i32).clamp(0, size - 1), 1.0)];
        let taps = if axis < dimensions { taps(sampler, at[axis], size) } else { layer };
        corners = corners.iter().flat_map(|&(i, w)| taps.iter().map(move |&(j, v)| (i * size + j, w * v))).collect();
    }
    corners.iter().map(|&(index, weight)| f32::from(texels[index as usize]) * weight).sum()
}

#[test]
fn every_sampler_on_every_shape() {
    let mut random = fastrand::Rng::with_seed(1);
    for (shape, image_type, axes, extent, dimensions) in SHAPES {
        let text = format!(
            "kernel void test({image_type} floats, {image_type} integers, sampler_t sampler, global float4 *points) {{
                float4 at = points[get_global_id(0)], color = read_imagef(floats, sampler, at.{axes});
                uint by_float = read_imageui(integers, sampler, at.{axes}).x;
                uint by_index = read_imageui(integers, sampler, convert_int4_rtn(at).{axes}).x;
                points[get_global_id(0)] = (float4)(255 * color.x, color.w, by_float, by_index);
            }}"
        );
        let program = Source::new("test.cl", text).build().unwrap();
        let texels: Vec<u8> = (0..extent.iter().product()).map(|_: u32| random.u8(1..)).collect();
        let [floats, integers] =
            [Channel::Unorm8, Channel::U8].map(|channel| Image::zeros(shape, extent, 1, channel).unwrap());
        [&floats, &integers].iter().for_each(|image| image.texels().write(0, &texels).unwrap());
        for device in crate::devices() {
            let kernel = program.kernel("test", device).unwrap();
            for sampler in samplers() {
                // Steps of a power of two land on texels' edges and centres, and keep the arithmetic exact.
                let step = if sampler.normalized { 1.0 / 16.0 } else { 1.0 / 8.0 };
                let points: Vec<[f32; 4]> =
                    (0..300).map(|_| [(); 4].map(|()| random.i32(-16..48) as f32 * step)).collect();
                let results = Buffer::from_slice(points.as_flattened()).unwrap();
                kernel.launch([points.len()], &[&floats, &integers, &sampler, &results]).unwrap();
                for (&at, &[red, alpha, by_float, by_index]) in
                    points.iter().zip(results.to_vec().unwrap().as_chunks().0)
                {
                    let expected = sample(&texels, extent, dimensions, sampler, at);
                    let context = || format!("{image_type} at {at:?} with {sampler:?} on {device:?}");
                    assert!((red - expected).abs() < 1e-3 && alpha == 1.0, "{red}, not {expected}: {}", context());
                    if !sampler.linear {
                        assert_eq!(by_float, expected, "{}", context());
                    }
                    if !sampler.linear && !sampler.normalized {
                        let expected = sample(&texels, extent, dimensions, sampler, at.map(f32::floor));
                        assert_eq!(by_index, expected, "{}", context());
                    }
                }
            }
        }
    }
}
