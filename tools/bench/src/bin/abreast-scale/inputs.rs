//! The large inputs. Each is text that both languages take, and Rust that computes the same.
//!
//! A work-item starts with its own `x` from the buffer `data`, and its result is `x` at the end.

use abreast::Language;

/// The numbers in `data`.
pub const DATA: u32 = 1024;

/// One kind of generated source.
pub struct Input {
    pub name: &'static str,
    /// The number of its statements, terms, arms or whatever it has many of.
    pub size: u32,
    /// The declarations and the kernel's statements, for a size. Words in capitals are macros of [`Input::source`].
    text: fn(u32) -> [String; 2],
    /// The result, for a size and the first `x`.
    pub result: fn(u32, u32) -> u32,
}

/// A number that looks random.
pub fn hash(number: u32) -> u32 {
    let product = number.wrapping_add(1).wrapping_mul(0x9e37_79b1);
    (product ^ product >> 15).wrapping_mul(0x85eb_ca6b)
}

fn data(index: u32) -> u32 {
    hash(index % DATA)
}

fn each(count: u32, piece: impl Fn(u32) -> String) -> String {
    (0..count).map(piece).collect()
}

fn body(statements: String) -> [String; 2] {
    [String::new(), statements]
}

/// `x * (2 * step + 3) + step`, which loses none of the bits of `x`.
fn mix(x: u32, step: u32) -> u32 {
    x.wrapping_mul(2 * step + 3).wrapping_add(step)
}

fn mix_text(step: u32) -> String {
    format!("x * {}u + {step}u", 2 * step + 3)
}

/// Every function calls the two before it, and `turns` keeps a run of it short.
fn call_graph(function: u32, x: u32, turns: u32) -> u32 {
    match (function, turns) {
        (0 | 1, _) | (_, 0) => mix(x, function),
        _ => call_graph(function - 1, data(x), turns - 1) ^ call_graph(function - 2, mix(x, function), turns / 2),
    }
}

/// The input whose size is a number of kernels.
pub const KERNELS: &str = "kernels";

pub const INPUTS: [Input; 10] = [
    Input {
        name: "statements",
        size: 200_000,
        text: |size| body(each(size / 2, |n| format!("x = {};\nx ^= x >> {};\n", mix_text(n), n % 13 + 1))),
        result: |size, x| (0..size / 2).fold(x, |x, n| mix(x, n) ^ mix(x, n) >> (n % 13 + 1)),
    },
    Input {
        name: "gathers",
        size: 200_000,
        text: |size| body(each(size, |n| format!("x = x * 3 + data[(x + {n}) % {DATA}];\n"))),
        result: |size, x| (0..size).fold(x, |x, n| x.wrapping_mul(3).wrapping_add(data(x.wrapping_add(n)))),
    },
    Input {
        name: "branches",
        size: 200_000,
        text: |size| body(each(size, |n| format!("if (x & {}) x = {};\n", 1 << (n % 16 + 8), mix_text(n)))),
        result: |size, x| (0..size).fold(x, |x, n| if x >> (n % 16 + 8) & 1 == 1 { mix(x, n) } else { x }),
    },
    Input {
        name: "terms",
        size: 50_000,
        text: |size| body(format!("x = x{};", each(size, |n| format!("\n+ (x ^ {}u) * {n}", hash(n))))),
        result: |size, x| (0..size).fold(x, |sum, n| sum.wrapping_add((x ^ hash(n)).wrapping_mul(n))),
    },
    Input {
        name: "else-if",
        size: 20_000,
        text: |size| {
            let arms = each(size, |n| format!("if (key == {n}) x = {};\nelse ", mix_text(n)));
            body(format!("uint key = x % {};\n{arms}x = ~x;", size + size / 8))
        },
        result: |size, x| Some(x % (size + size / 8)).filter(|&key| key < size).map_or(!x, |key| mix(x, key)),
    },
    Input {
        name: "cases",
        size: 40_000,
        text: |size| {
            let arms = each(size, |n| format!("case {}: x = {}; break;\n", 2 * n, mix_text(n)));
            body(format!("switch (x % {}) {{\n{arms}default: x = ~x;\n}}", 2 * size))
        },
        result: |size, x| if x % 2 == 0 { mix(x, x / 2 % size) } else { !x },
    },
    Input {
        name: "table",
        size: 2_500_000,
        text: |size| {
            let entries = each(size, |n| format!("{}u,{}", hash(n), if n % 8 == 7 { '\n' } else { ' ' }));
            [format!("CONSTANT uint table[] = {{\n{entries}}};"), format!("x = table[x % {size}];")]
        },
        result: |size, x| hash(x % size),
    },
    Input {
        name: "calls",
        size: 20_000,
        text: |size| {
            let function = |n: u32| {
                let own = mix_text(n);
                let rest = match n {
                    0 | 1 => own.clone(),
                    _ => format!("f{}(data, data[x % {DATA}], turns - 1) ^ f{}(data, {own}, turns / 2)", n - 1, n - 2),
                };
                format!(
                    "uint f{n}(BUFFER data, uint x, uint turns) {{ if (turns == 0) return {own}; return {rest}; }}\n"
                )
            };
            [each(size, function), format!("x = f{}(data, x, x % 16);", size - 1)]
        },
        result: |size, x| call_graph(size - 1, x, x % 16),
    },
    Input { name: KERNELS, size: 5000, text: |_| body(String::new()), result: |kernel, x| mix(x, kernel - 1) },
    Input {
        name: "array",
        size: (10 << 20) / 4,
        text: |size| {
            let fill = format!("uint array[{size}];\nfor (uint n = 0; n < {size}; n++) array[n] = x ^ n;\n");
            body(format!("{fill}x = array[x % {size}] + array[x / 3 % {size}];"))
        },
        result: |size, x| (x ^ (x % size)).wrapping_add(x ^ (x / 3 % size)),
    },
];

impl Input {
    /// The whole file. Its kernel is `k` and the size; the input of many kernels has those of every lesser size too.
    pub fn source(&self, language: Language, size: u32) -> String {
        let (prelude, head) = match language {
            Language::OpenCl => (
                "#define CONSTANT constant\n#define BUFFER global const uint *\n",
                "kernel void NAME(global const uint *data, global uint *result) {\nuint id = get_global_id(0);",
            ),
            Language::Hlsl => (
                "#define CONSTANT static const\n#define BUFFER StructuredBuffer<uint>\n\
                 StructuredBuffer<uint> data;\nRWStructuredBuffer<uint> result;\n",
                "[shader(\"compute\")] [numthreads(64, 1, 1)] void NAME(uint id : SV_DispatchThreadID) {",
            ),
        };
        let kernel = |size: u32, statements: &str| {
            let head = head.replace("NAME", &format!("k{size}"));
            format!("{head}\nuint x = data[id % {DATA}];\n{statements}\nresult[id] = x;\n}}\n")
        };
        let [declarations, statements] = (self.text)(size);
        let kernels = match self.name {
            KERNELS => each(size, |n| kernel(n + 1, &format!("x = {};", mix_text(n)))),
            _ => kernel(size, &statements),
        };
        format!("{prelude}{declarations}\n{kernels}")
    }
}
