//! Decides whether two implementations computed the same thing.

use crate::case::{Case, Type};

/// Implementations may fuse products and round library functions differently.
const FLOAT_TOLERANCE: f64 = 1e-4;

/// How `actual` differs from `expected`, if beyond what the case allows. Each holds the case's outputs end to end.
pub fn difference(case: &Case, mut actual: &[u8], mut expected: &[u8]) -> Option<String> {
    for array in case.outputs() {
        let (Some(actual), Some(expected)) = (actual.split_off(..array.size()), expected.split_off(..array.size()))
        else {
            return Some(format!("`{}` is cut short", array.name));
        };
        if actual == expected {
            continue;
        }
        let ty = array.ty;
        let tolerance = case.tolerance.or(matches!(ty, Type::Float | Type::Double).then_some(FLOAT_TOLERANCE));
        // A sum that cancels is as uncertain as its terms, so errors are measured against a typical element too.
        let sizes = expected.chunks(ty.size()).map(|bytes| ty.decode(bytes).abs()).filter(|size| size.is_finite());
        let typical = sizes.sum::<f64>() / array.count as f64;
        let is_close =
            |a: f64, b: f64| tolerance.is_some_and(|tolerance| (a - b).abs() <= tolerance * (b.abs() + typical));
        let pairs = actual.chunks(ty.size()).zip(expected.chunks(ty.size())).enumerate();
        let unequal = pairs.filter(|(_, (a, b))| a != b).map(|(index, (a, b))| (index, ty.decode(a), ty.decode(b)));
        let mut wrong = unequal.filter(|&(_, a, b)| !(b.is_finite() && is_close(a, b)));
        if let Some((index, a, b)) = wrong.next() {
            let count = 1 + wrong.count();
            if count as f64 > case.outliers * array.count as f64 {
                return Some(format!("{count} of {} elements; {}[{index}] is {a}, not {b}", array.count, array.name));
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn differs(header: &str, actual: [f32; 4], expected: [f32; 4]) -> bool {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("// global: 4\n// out: y float[4] zeros\n{header}")).unwrap();
        let bytes = |values: [f32; 4]| values.map(f32::to_le_bytes).concat();
        difference(&Case::read(file.path()).unwrap(), &bytes(actual), &bytes(expected)).is_some()
    }

    #[test]
    fn rounding_agrees_and_wrong_values_do_not() {
        let expected = [1.0, 2.0, 3.0, 0.0];
        assert!(!differs("", [1.00001, 2.0, 3.0, 1e-6], expected));
        assert!(differs("", [1.0, 2.01, 3.0, 0.0], expected));
        assert!(differs("", [1.0, f32::NAN, 3.0, 0.0], expected));
        assert!(!differs("// outliers: 0.25", [1.0, 9.0, 3.0, 0.0], expected));
        assert!(differs("// outliers: 0.25", [9.0, 9.0, 3.0, 0.0], expected));
    }
}
