//! The geometry of a cube map, whose faces are six layers of an image, as Vulkan and Direct3D both define it.

use abreast_ir::{Binary, Builder, Compare, Type, Unary, Value};

/// Where a direction meets the cube: two coordinates from 0 to 1, and the number of the face.
pub(super) fn project(b: &mut Builder, [x, y, z]: [Value; 3]) -> [Value; 3] {
    let [zero, half] = [0.0, 0.5].map(|number| b.float(Type::F32, number));
    let [size_x, size_y, size_z] = [x, y, z].map(|it| b.unary(Unary::FloatAbs, it));
    let [minus_x, minus_y, minus_z] = [x, y, z].map(|it| b.unary(Unary::FloatNegate, it));
    let face = |b: &mut Builder, major: Value, size: Value, first: f64, positive: [Value; 2], negative: [Value; 2]| {
        let [front, back] = [(positive, first), (negative, first + 1.0)].map(|([s, t], face)| {
            let face = b.float(Type::F32, face);
            b.construct(&[s, t, face, size])
        });
        let is_back = b.compare(Compare::FloatLess, major, zero);
        b.select(is_back, back, front)
    };
    let along_x = face(b, x, size_x, 0.0, [minus_z, minus_y], [z, minus_y]);
    let along_y = face(b, y, size_y, 2.0, [x, z], [x, minus_z]);
    let along_z = face(b, z, size_z, 4.0, [x, minus_y], [minus_x, minus_y]);
    let largest = |b: &mut Builder, first: Value, second: Value| {
        let [first_size, second_size] = [first, second].map(|face| b.extract(face, 3));
        let is_second = b.compare(Compare::FloatLessEqual, first_size, second_size);
        b.select(is_second, second, first)
    };
    let chosen = largest(b, along_x, along_y);
    let chosen = largest(b, chosen, along_z);
    let [s, t, face, size] = [0, 1, 2, 3].map(|index| b.extract(chosen, index));
    let [u, v] = [s, t].map(|coordinate| {
        let ratio = b.binary(Binary::FloatDivide, coordinate, size);
        let halved = b.binary(Binary::FloatMultiply, ratio, half);
        b.binary(Binary::FloatAdd, halved, half)
    });
    [u, v, face]
}

/// The texel that stands for one whose centre may lie one step off its face, as [`project`] gives it; and whether it is
/// off in both directions, where the cube has none. `centre` and `size` are in texels.
pub(super) fn across_edges(b: &mut Builder, centre: [Value; 2], face: Value, size: Value) -> ([Value; 3], Value) {
    // In half texels from the middle of the cube every number here is whole, and so exact.
    let [one, two] = [1.0, 2.0].map(|number| b.float(Type::F32, number));
    let minus_size = b.unary(Unary::FloatNegate, size);
    let [(s, is_s_off), (t, is_t_off)] = centre.map(|centre| {
        let doubled = b.binary(Binary::FloatMultiply, centre, two);
        let distance = b.binary(Binary::FloatSubtract, doubled, size);
        let magnitude = b.unary(Unary::FloatAbs, distance);
        let is_off = b.compare(Compare::FloatLess, size, magnitude);
        let raised = b.binary(Binary::FloatMax, distance, minus_size);
        (b.binary(Binary::FloatMin, raised, size), is_off)
    });
    // Folding the texel round the edge takes it half a texel down the next face.
    let is_off = b.binary(Binary::Or, is_s_off, is_t_off);
    let folded = b.binary(Binary::FloatSubtract, size, one);
    let major = b.select(is_off, folded, size);

    let [minus_s, minus_t, minus_major] = [s, t, major].map(|it| b.unary(Unary::FloatNegate, it));
    let directions = [
        [major, minus_t, minus_s],
        [minus_major, minus_t, s],
        [s, major, t],
        [s, minus_major, minus_t],
        [s, minus_t, major],
        [minus_s, minus_t, minus_major],
    ];
    let mut direction = b.construct(&directions[0]);
    for (number, own) in directions.iter().enumerate().skip(1) {
        let (number, own) = (b.float(Type::F32, number as f64), b.construct(own));
        let is_it = b.compare(Compare::FloatEqual, face, number);
        direction = b.select(is_it, own, direction);
    }
    let direction = [0, 1, 2].map(|axis| b.extract(direction, axis));
    (project(b, direction), b.binary(Binary::And, is_s_off, is_t_off))
}

/// The first layer of a cube in an array that has this many layers. A number out of range is the nearest cube's.
pub(super) fn first_layer(b: &mut Builder, cube: Value, layers: Value) -> Value {
    let [zero, six] = [0.0, 6.0].map(|number| b.float(Type::F32, number));
    let cube = b.unary(Unary::RoundEven, cube);
    let first = b.binary(Binary::FloatMultiply, cube, six);
    let last = b.binary(Binary::FloatSubtract, layers, six);
    let first = b.binary(Binary::FloatMax, first, zero);
    b.binary(Binary::FloatMin, first, last)
}
