//! A benchmark kernel, and the launch and inputs that its header gives.
//!
//! | line | meaning |
//! |---|---|
//! | `global: X,Y,Z`, `local: X,Y,Z` | The launch. Any number may be a sum of products, such as `4*1024+1`. |
//! | `arg: NAME TYPE VALUE` | A number. |
//! | `arg: NAME local BYTES` | Local memory. |
//! | `arg: NAME TYPE[COUNT] FILL` | A buffer: `zeros`, `random LOW HIGH`, or the running `sums LOW HIGH` of random numbers. |
//! | `arg: NAME image[WxH] FILL` | An image of RGBA bytes. |
//! | `out: …` | A buffer that is compared after the first launch. |
//! | `tolerance: T`, `outliers: SHARE` | How far results may differ, and how many may differ more. |
//! | `bytes: N`, `flops: N` | The least work that one launch needs. |
//! | `launches: N` | How many launches are timed together, each with its wait. |

use std::path::{Path, PathBuf};

use crate::Result;

#[derive(Default)]
pub struct Case {
    pub name: String,
    pub path: PathBuf,
    pub text: String,
    pub global: Vec<usize>,
    pub local: Option<Vec<usize>>,
    pub arguments: Vec<Argument>,
    pub tolerance: Option<f64>,
    pub outliers: f64,
    /// The work in bytes, and in floating-point operations.
    pub work: [Option<f64>; 2],
    pub launches: usize,
}

pub enum Argument {
    Value(Vec<u8>),
    Local(usize),
    Buffer(Array),
    Image(Array, [usize; 2]),
}

pub struct Array {
    pub name: String,
    pub ty: Type,
    pub count: usize,
    pub is_output: bool,
    /// The range of its random numbers, and whether they are summed.
    fill: (f64, f64, bool),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Uchar,
    Int,
    Uint,
    Ulong,
    Float,
    Double,
}

impl Type {
    fn parse(name: &str) -> Result<Self> {
        use Type::*;
        let names =
            [("uchar", Uchar), ("int", Int), ("uint", Uint), ("ulong", Ulong), ("float", Float), ("double", Double)];
        Ok(names.iter().find(|(known, _)| *known == name).ok_or(format!("unknown type `{name}`"))?.1)
    }

    pub fn size(self) -> usize {
        match self {
            Self::Uchar => 1,
            Self::Int | Self::Uint | Self::Float => 4,
            Self::Ulong | Self::Double => 8,
        }
    }

    fn encode(self, value: f64) -> [u8; 8] {
        match self {
            Self::Float => u64::from((value as f32).to_bits()).to_le_bytes(),
            Self::Double => value.to_le_bytes(),
            _ => floor(value).to_le_bytes(),
        }
    }

    pub fn decode(self, bytes: &[u8]) -> f64 {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        match self {
            Self::Float => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
            Self::Int => (bits as i32).into(),
            _ => bits as f64,
        }
    }
}

/// `f64::floor` is a call on x86-64, and would be most of the time that a large input takes.
fn floor(value: f64) -> i64 {
    let whole = value as i64;
    whole.saturating_sub((whole as f64 > value).into())
}

impl Array {
    pub fn size(&self) -> usize {
        self.count * self.ty.size()
    }

    /// Its first contents, which depend only on its line of the header.
    pub fn bytes(&self) -> Vec<u8> {
        match self.ty.size() {
            1 => self.elements::<1>(),
            4 => self.elements::<4>(),
            _ => self.elements::<8>(),
        }
    }

    fn elements<const SIZE: usize>(&self) -> Vec<u8> {
        let mut elements = vec![[0; SIZE]; self.count];
        let (low, high, summed) = self.fill;
        let mut random = fastrand::Rng::with_seed(self.name.bytes().fold(0, |seed, byte| seed << 5 ^ u64::from(byte)));
        let mut sum = 0.0;
        for element in elements.iter_mut().take_while(|_| low != high) {
            let value = low + (high - low) * random.f64();
            element.copy_from_slice(&self.ty.encode(if summed { sum } else { value })[..SIZE]);
            if summed {
                sum += floor(value) as f64;
            }
        }
        elements.into_flattened()
    }
}

fn number(text: &str) -> Result<usize> {
    let product = |term: &str| {
        term.split('*').map(|factor| factor.trim().parse::<usize>()).product::<std::result::Result<usize, _>>()
    };
    Ok(text.split('+').map(product).sum::<std::result::Result<usize, _>>()?)
}

fn argument(text: &str, is_output: bool) -> Result<Argument> {
    let words: Vec<_> = text.split_whitespace().collect();
    let [name, ty, ref rest @ ..] = words[..] else { return Err("expected a name and a type".into()) };
    let Some((ty, count)) = ty.strip_suffix(']').and_then(|ty| ty.split_once('[')) else {
        return match (ty, rest) {
            ("local", [bytes]) => Ok(Argument::Local(number(bytes)?)),
            (_, [value]) => {
                Type::parse(ty).and_then(|ty| Ok(Argument::Value(ty.encode(value.parse()?)[..ty.size()].into())))
            }
            _ => Err("expected one value".into()),
        };
    };
    let fill = match *rest {
        ["zeros"] => (0.0, 0.0, false),
        [kind @ ("random" | "sums"), low, high] => (low.parse()?, high.parse()?, kind == "sums"),
        _ => return Err("expected `zeros`, `random LOW HIGH` or `sums LOW HIGH`".into()),
    };
    let array = |ty, count| Array { name: name.into(), ty, count, is_output, fill };
    Ok(match count.split_once('x').filter(|_| ty == "image") {
        Some((width, height)) => {
            let extent = [number(width)?, number(height)?];
            Argument::Image(array(Type::Uchar, 4 * extent[0] * extent[1]), extent)
        }
        None => Argument::Buffer(array(Type::parse(ty)?, number(count)?)),
    })
}

impl Case {
    pub fn read(path: &Path) -> Result<Self> {
        let (name, text) = (path.file_stem().unwrap_or_default().to_string_lossy(), std::fs::read_to_string(path)?);
        let mut case = Self { name: name.into(), path: path.into(), launches: 1, ..Self::default() };
        for line in text.lines().map_while(|line| line.strip_prefix("// ")) {
            case.apply(line).map_err(|error| format!("{}: `{line}`: {error}", path.display()))?;
        }
        if case.global.is_empty() || case.outputs().next().is_none() {
            return Err(format!("{}: the header needs `global:` and `out:`", path.display()).into());
        }
        Ok(Self { text, ..case })
    }

    fn apply(&mut self, line: &str) -> Result<()> {
        let Some((key, value)) = line.split_once(": ").filter(|(key, _)| !key.contains(' ')) else { return Ok(()) };
        match key {
            "global" => self.global = value.split(',').map(number).collect::<Result<_>>()?,
            "local" => self.local = Some(value.split(',').map(number).collect::<Result<_>>()?),
            "arg" | "out" => self.arguments.push(argument(value, key == "out")?),
            "tolerance" => self.tolerance = Some(value.parse()?),
            "outliers" => self.outliers = value.parse()?,
            "bytes" => self.work[0] = Some(number(value)? as f64),
            "flops" => self.work[1] = Some(number(value)? as f64),
            "launches" => self.launches = number(value)?,
            _ => return Err("unknown key".into()),
        }
        Ok(())
    }

    /// The buffers that are compared.
    pub fn outputs(&self) -> impl Iterator<Item = &Array> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Buffer(array) if array.is_output => Some(array),
            _ => None,
        })
    }
}
