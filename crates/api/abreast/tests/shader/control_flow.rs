//! Generated control flow must be valid SPIR-V, and take the same path on Vulkan as in the interpreter.
//!
//! A `return` in a called function is a jump out of any number of loops and switches, which SPIR-V lacks.

use abreast::{Buffer, Device, Source};

const FUNCTIONS: u32 = 4;
const THREADS: usize = 64;

struct Generator {
    state: u64,
    /// The number of functions that may be called.
    callable: u32,
    /// Whether functions are deep, call each other, and have `do` loops.
    large: bool,
}

impl Generator {
    fn below(&mut self, limit: u32) -> u32 {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as u32 % limit
    }

    fn block(&mut self, depth: u32, can_break: bool, can_continue: bool) -> String {
        let statements: String =
            (0..self.below(3) + 1).map(|_| self.statement(depth, can_break, can_continue)).collect();
        let last = match self.below(9) {
            0 => "return x + y;",
            1 | 2 if can_break => "break;",
            3 if can_continue => "continue;",
            _ => "",
        };
        format!("{{ {statements} {last} }}\n")
    }

    fn statement(&mut self, depth: u32, can_break: bool, can_continue: bool) -> String {
        let (number, test, inner) = (self.below(1000), format!("(x >> {}) & 1", self.below(6)), depth + 1);
        match self.below(if depth < 3 + u32::from(self.large) { 11 } else { 4 }) {
            0 if self.large && self.callable > 0 && depth < 2 => format!("y += f{}(x);", self.below(self.callable)),
            0 | 1 => format!("x = x * 73 + y + {number};"),
            2 => format!("y ^= x + {number}; trace = trace * 31 + y;"),
            3 => format!(
                "if ({test}) {};",
                ["return y", "break", "continue"]
                    [self.below(1 + u32::from(can_break) + u32::from(can_continue)) as usize]
            ),
            4 | 5 => format!("if ({test}) {}", self.block(inner, can_break, can_continue)),
            6 => format!(
                "if ({test}) {} else {}",
                self.block(inner, can_break, can_continue),
                self.block(inner, can_break, can_continue)
            ),
            7 | 8 => format!("for (uint i{depth} = x & 1; i{depth} < 3; i{depth}++) {}", self.block(inner, true, true)),
            9 if self.large => {
                format!("{{ uint n{depth} = 0; do {} while (++n{depth} < (y & 3)); }}", self.block(inner, true, true))
            }
            _ => {
                let arms: String = ["case 0", "case 1: case 3", "default"]
                    .map(|label| format!("{label}: {}", self.block(inner, true, can_continue)))
                    .concat();
                format!("switch (x % 5) {{ {arms} }}")
            }
        }
    }
}

fn shader(seed: u64, large: bool) -> String {
    let mut generator = Generator { state: seed, callable: 0, large };
    let mut text = "RWStructuredBuffer<uint> result; static uint trace = 1;\n".to_owned();
    for function in 0..FUNCTIONS {
        generator.callable = function;
        let body: String = (0..if large { 3 } else { 1 }).map(|_| generator.statement(0, false, false)).collect();
        text += &format!("uint f{function}(uint x) {{ uint y = x * 5; {body} return x ^ y; }}\n");
    }
    let calls: String = (0..FUNCTIONS).map(|function| format!("x = x * 3 + f{function}(x + id);")).collect();
    // Lavapipe 22.3 gives wrong results for large seed 2 when threads share a group. NVIDIA's driver does not.
    let group = if large { 1 } else { THREADS };
    text + &format!(
        "[numthreads({group}, 1, 1)]
         void main(uint id : SV_DispatchThreadID) {{ uint x = id; {calls} result[id] = x + trace; }}"
    )
}

fn assert_agrees(seed: u64, large: bool) {
    let text = shader(seed, large);
    let source = Source::new("jumps.hlsl", &text);
    super::validate(&source.spirv().unwrap()).unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"));
    let [expected, actual] = [("interp", false), ("vulkan", true)].map(|(device, optimize)| {
        let kernel = source.clone().optimize(optimize).build().unwrap().kernel("main", Device::named(device).unwrap());
        let result = Buffer::<u32>::zeros(THREADS).unwrap();
        kernel.unwrap().launch([THREADS], &[&result]).unwrap();
        result.to_vec().unwrap()
    });
    assert_eq!(actual, expected, "seed {seed}:\n{text}");
}

#[test]
fn generated_jumps_agree_with_the_interpreter() {
    let count = std::env::var("ABREAST_SEEDS").map_or(24, |count| count.parse().unwrap());
    (0..count).for_each(|seed| assert_agrees(seed, false));
}

#[test]
fn large_generated_jumps_agree_with_the_interpreter() {
    (0..3).for_each(|seed| assert_agrees(seed, true));
}
