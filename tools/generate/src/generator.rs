//! The state of generation, and the outline of a kernel: its launch, buffers, tables and functions.

use crate::filters::{PICTURE_ROWS, PIXEL_BYTES};
use crate::memory::{COUNTERS, INPUT_LENGTH, Output, SLOTS};
use crate::tree::Statement;
use crate::types::{Kind, Type};
use crate::{Argument, Case, Input, Launch, launches, rows, waits};
use fastrand::Rng;

/// What every function starts with: the work-item's place in the launch and in its group, and the running hash.
const PROLOGUE: [&str; 3] = ["const int id = ID;", "const int lid = LID;", "ulong h = 1;"];

/// A variable in scope.
#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub shape: Shape,
    /// Whether it is only given values that do not depend on the work-item. Control flow may still make it vary.
    pub uniform: bool,
}

/// What a variable holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Single,
    /// A loop's counter, between 0 and 16, that only the loop changes.
    Counter,
    /// This many elements that only this work-item touches: an array, or a pointer in any address space.
    Elements(u32),
    /// A `Record`.
    Record,
    /// An `Overlay`.
    Overlay,
    /// A pointer into the first half of an input buffer.
    InputPointer,
}

/// A function that later ones may call.
#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub result: Type,
    pub parameters: Vec<Type>,
    /// About how many statements a call runs.
    pub cost: usize,
}

/// What the statement being made may do, given those around it.
#[derive(Clone, Default)]
pub struct Context {
    pub in_kernel: bool,
    /// Every work-item of the group gets here together, so a barrier may follow.
    pub converged: bool,
    pub may_break: bool,
    pub may_continue: bool,
    /// The statement that leaves the function, where one may.
    pub exit: Option<String>,
    /// The labels ahead that a `goto` may name.
    pub labels: Vec<String>,
    /// The array that the group has filled and now only reads.
    pub shared: Option<&'static str>,
    /// The atomic function that may be applied to the group's `total`.
    pub local_atomic: Option<&'static str>,
    /// How often a statement here runs, at most.
    pub repeats: usize,
    pub depth: usize,
}

/// The parts of the language that one kernel uses. Leaving some out lets the rest meet each other more often.
pub struct Features {
    pub floats: bool,
    pub half: bool,
    pub vectors: bool,
    pub all_widths: bool,
    pub gotos: bool,
    pub barriers: bool,
    /// Whether it calls sub-group and work-group functions.
    pub collectives: bool,
    /// Whether it is OpenCL C 3.0, where a pointer that names no space is generic, and the last group may be short.
    pub generic: bool,
    /// Whether it has private arrays, structs and unions, which keep its gangs from being joined.
    pub aggregates: bool,
    pub out_of_range: bool,
    pub misaligned: bool,
    pub math: bool,
    pub waits: bool,
    /// Whether the kernel is nothing but loops over rows, as it must be for lanes to share their iterations.
    pub only_rows: bool,
    /// Whether it is nothing but the statements of image filters.
    pub only_filters: bool,
    pub expression_depth: u32,
}

/// The state of generation.
pub struct Generator {
    pub random: Rng,
    pub features: Features,
    pub items: usize,
    pub group_size: usize,
    pub outputs: Vec<Output>,
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
    pub context: Context,
    /// How many more statements the current function gets.
    pub budget: usize,
    /// About how many statements the current function runs.
    pub cost: usize,
    pub math_calls: u32,
    /// The rows of `picture` that have a filter.
    pub picture_rows: usize,
    names: usize,
}

/// Makes the kernel that belongs to a seed.
pub fn generate(seed: u64) -> Case {
    let mut random = Rng::with_seed(seed);
    let only_rows = random.u8(0..8) == 0;
    let only_filters = random.u8(0..6) == 0 && !only_rows;
    let is_small = only_rows && random.bool();
    let joins = random.u8(0..8) == 0 && !only_rows && !only_filters;
    let grid = if joins { launches::joinable_grid(&mut random) } else { launches::first_grid(&mut random, is_small) };
    let floats = random.bool();
    let generic = random.u8(0..3) == 0;
    let barriers = if joins { grid.local.len() == 1 || random.bool() } else { random.u8(0..4) == 0 && !only_rows };
    let features = Features {
        floats,
        half: random.u8(0..3) == 0,
        vectors: random.bool(),
        all_widths: random.u8(0..4) > 0,
        gotos: random.u8(0..4) == 0,
        barriers,
        collectives: generic && barriers && !joins,
        generic,
        aggregates: !joins,
        out_of_range: random.u8(0..4) == 0,
        misaligned: random.u8(0..4) == 0,
        math: random.u8(0..4) == 0 && floats,
        waits: random.u8(0..8) == 0 && !only_rows && !joins,
        only_rows,
        only_filters,
        expression_depth: random.u32(1..4),
    };
    let mut generator = Generator {
        random,
        features,
        items: grid.global.iter().product(),
        group_size: grid.local.iter().product(),
        outputs: Vec::new(),
        functions: Vec::new(),
        variables: Vec::new(),
        context: Context::default(),
        budget: 0,
        cost: 0,
        math_calls: 0,
        picture_rows: 0,
        names: 0,
    };
    let size = generator.pick(match () {
        () if only_rows || only_filters => &[1, 2, 3],
        () if joins => &[3, 5, 8, 12],
        () => &[3, 5, 8, 12, 20, 30, 50, 80],
    });
    let mut declarations = generator.preamble();
    for _ in 0..generator.random.usize(0..=size.min(20) / 5) {
        declarations.push(generator.function(size / 3 + 1));
    }
    let (parameters, arguments): (Vec<_>, _) = generator.parameters().into_iter().unzip();
    declarations.push(generator.kernel(&parameters.join(", "), size, grid.global.len()));
    let (launches, sequence) = generator.launches(Launch { grid, arguments }, size);
    let Features { waits, out_of_range: strays, .. } = generator.features;
    let flags = if generic { "-cl-std=CL3.0" } else { "-cl-std=CL1.2" };
    Case { seed, flags, launches, sequence, waits, strays, joins, declarations }
}

impl Generator {
    /// True once in so many times.
    pub fn one_in(&mut self, times: u32) -> bool {
        self.random.u32(0..times) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    /// A name that nothing else has.
    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn integer_type(&mut self) -> Type {
        let bits = if self.features.all_widths { self.pick(&[8, 16, 32, 32, 64]) } else { 32 };
        Type::new(self.pick(&[Kind::Signed, Kind::Unsigned]), bits)
    }

    pub fn scalar_type(&mut self) -> Type {
        if self.features.floats && self.one_in(3) {
            Type::new(Kind::Float, self.pick(if self.features.half { &[16, 16, 32] } else { &[32, 32, 64] }))
        } else {
            self.integer_type()
        }
    }

    pub fn any_type(&mut self) -> Type {
        let count = if self.features.vectors && self.one_in(3) { self.pick(&[2, 2, 3, 4, 4, 4, 8, 16]) } else { 1 };
        self.scalar_type().with_count(count)
    }

    pub fn declare(&mut self, name: &str, ty: Type, shape: Shape, uniform: bool) {
        self.variables.push(Variable { name: name.to_owned(), ty, shape, uniform });
    }

    /// A variable in scope that passes a test.
    pub fn variable(&mut self, test: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let candidates: Vec<_> = self.variables.iter().filter(|variable| test(variable)).collect();
        self.random.choice(candidates).cloned()
    }

    fn preamble(&mut self) -> Vec<Statement> {
        let from_start = |dimension| format!("(get_global_id({dimension}) - get_global_offset({dimension}))");
        let [x, y, z] = [0, 1, 2].map(from_start);
        let table: Vec<_> = (0..16).map(|_| Type::UINT.random_bits(&mut self.random).to_string() + "u").collect();
        let mut lines = vec![
            "#pragma OPENCL EXTENSION cl_khr_fp16 : enable".to_owned(),
            "#pragma OPENCL EXTENSION cl_khr_fp64 : enable".to_owned(),
            "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable".to_owned(),
            format!("#define ID ({x} + get_global_size(0) * ({y} + get_global_size(1) * {z}))"),
            "#define LID (get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)))".to_owned(),
            "#define GROUP (get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2)))".to_owned(),
            "#define NO_NAN(T, x) select(x, (T)7, isnan(x))".to_owned(),
            "typedef struct { uchar tag; short halves[3]; uint words[4]; long wide; } Record;".to_owned(),
            "typedef union { ulong wide[2]; uint words[4]; ushort halves[8]; uchar bytes[16]; } Overlay;".to_owned(),
            format!("constant uint table[16] = {{{}}};", table.join(", ")),
            "constant char letters[] = \"abreast\\x80\\xff kernel\";".to_owned(),
            "half no_nan16(half x) { return isnan(x) ? 7.0h : x; }".to_owned(),
            "float no_nan32(float x) { return x != x ? 7.0f : x; }".to_owned(),
            "double no_nan64(double x) { return isnan(x) ? 7.0 : x; }".to_owned(),
        ];
        if self.features.barriers {
            lines.push(
                "uint swap(local uint *tile, int from, int to, uint value) { tile[from] = value; \
                 barrier(CLK_LOCAL_MEM_FENCE); value = tile[to]; barrier(CLK_LOCAL_MEM_FENCE); return value; }"
                    .to_owned(),
            );
        }
        lines.extend(rows::HELPERS.map(str::to_owned));
        if self.features.waits {
            lines.extend(waits::helpers());
        }
        if self.one_in(2) {
            lines.push("#pragma OPENCL FP_CONTRACT OFF".to_owned());
        }
        lines.into_iter().map(Statement::new).collect()
    }

    fn start_function(&mut self, head: String, budget: usize) -> Statement {
        (self.budget, self.cost) = (budget, 0);
        self.context = Context { repeats: 1, ..Context::default() };
        self.variables.clear();
        PROLOGUE.iter().fold(Statement::new(head), |statement, line| statement.line(format!("    {line}")))
    }

    fn function(&mut self, budget: usize) -> Statement {
        let (name, result) = (self.name("f"), self.any_type());
        let parameters: Vec<_> = (0..self.random.usize(0..5)).map(|_| self.any_type()).collect();
        let list: String = parameters.iter().enumerate().map(|(index, ty)| format!(", {ty} x{index}")).collect();
        let attribute = self.pick(&["", "static ", "__attribute__((noinline)) ", "__attribute__((noinline)) "]);
        let head =
            format!("{attribute}{result} {name}(global const uint *a, global const uint *b, uint u, uint *p{list}) {{");
        let function = self.start_function(head, budget);
        self.declare("p", Type::UINT, Shape::Elements(4), false);
        for (index, &ty) in parameters.iter().enumerate() {
            let uniform = self.one_in(3);
            self.declare(&format!("x{index}"), ty, Shape::Single, uniform);
        }
        let [early, last] = [(); 2].map(|()| format!("{{ p[0] ^= h ^ h >> 32; return {}; }}", self.value(result)));
        self.context.exit = Some(early);
        let body = self.statements(budget);
        self.functions.push(Function { name, result, parameters, cost: self.cost });
        function.body(body).line(format!("    {last}")).line("}")
    }

    fn random_buffer(&mut self, ty: Type, length: usize) -> Input {
        let scalar = ty.scalar();
        let scalars = (0..length * ty.size() / scalar.size()).map(|_| scalar.random_bits(&mut self.random));
        Input::Buffer(scalars.flat_map(|bits| bits.to_le_bytes().into_iter().take(scalar.size())).collect())
    }

    /// Each parameter's declaration and argument.
    fn parameters(&mut self) -> Vec<(String, Argument)> {
        let mut list = vec![
            ("global ulong *", "out".to_owned(), Input::Buffer(vec![0; self.items * 8])),
            ("global const uint *", "a".to_owned(), self.random_buffer(Type::UINT, INPUT_LENGTH)),
            ("global const uint *", "b".to_owned(), self.random_buffer(Type::UINT, INPUT_LENGTH)),
            ("constant float *", "c".to_owned(), self.random_buffer(Type::FLOAT, INPUT_LENGTH)),
            ("global uint *", "counters".to_owned(), self.random_buffer(Type::UINT, COUNTERS)),
            ("uint ", "u".to_owned(), Input::Word(Type::UINT.random_bits(&mut self.random) as u32)),
            ("uint ", "n".to_owned(), Input::Word(self.row_length())),
            ("global uint *", "lines".to_owned(), Input::Buffer(vec![1; self.items * self.longest_row() as usize * 4])),
            ("global uchar *", "picture".to_owned(), Input::Buffer(vec![0; PICTURE_ROWS * self.items * PIXEL_BYTES])),
        ];
        if self.features.waits {
            let words = waits::ALL_LOCK_WORDS + self.items;
            list.push(("volatile global uint *", "locks".to_owned(), Input::Buffer(vec![0; words * 4])));
        }
        if self.features.generic {
            list.push(("global uint *", "spare".to_owned(), self.random_buffer(Type::UINT, self.items * 4)));
        }
        if self.features.barriers {
            list.push(("local uint *", "scratch".to_owned(), Input::Local(self.group_size)));
            list.push(("global uint *", "board".to_owned(), Input::Buffer(vec![0; self.items * 4])));
        }
        let declared = |(ty, name, input): (&str, String, Input)| (format!("{ty}{name}"), Argument { name, input });
        let mut parameters: Vec<_> = list.into_iter().map(declared).collect();
        for _ in 0..self.random.usize(0..4) {
            let output = self.output();
            let input = self.random_buffer(output.ty, self.items * SLOTS as usize);
            parameters.push(declared((&format!("global {} *", output.ty), output.name.clone(), input)));
            self.outputs.push(output);
        }
        parameters
    }

    fn kernel(&mut self, parameters: &str, budget: usize, dimensions: usize) -> Statement {
        let size = self.pick(&[4, 8, 16, 32]);
        let attribute = format!("__attribute__((intel_reqd_sub_group_size({size}))) ");
        let attribute = if self.features.collectives { attribute.as_str() } else { "" };
        let mut kernel = self.start_function(format!("{attribute}kernel void test({parameters}) {{"), budget);
        self.context.in_kernel = true;
        let mut body = Vec::new();
        if self.features.waits && dimensions == 1 && self.one_in(2) {
            body.push(self.chain());
        }
        if self.features.generic {
            kernel = kernel.line("    global uint *pg = spare + id * 4;");
            self.declare("pg", Type::UINT, Shape::Elements(4), false);
        }
        if self.features.collectives {
            kernel = kernel
                .line(format!("    local uint cells[{}][4], *pl = cells[lid];", self.group_size))
                .line("    pl[0] = pl[1] = pl[2] = pl[3] = id;");
            self.declare("pl", Type::UINT, Shape::Elements(4), false);
        }
        if self.features.barriers {
            let size = self.group_size;
            kernel = kernel
                .line(format!("    local uint tile[{size}], total, latch[4]; local ushort rows[{size}][3];"))
                .line("    local ushort *row = rows[lid]; row[0] = row[1] = row[2] = id;")
                .line(format!("    global uint *ours = board + GROUP * {size};"));
            self.declare("row", Type::USHORT, Shape::Elements(3), false);
            // No work-item returns before the last barrier.
            self.context.converged = true;
            self.budget = budget * 3 / 4;
            body.extend(self.statements(budget));
            (self.context.converged, self.budget) = (false, budget / 4);
        }
        self.context.exit = Some("{ out[id] = ~h; return; }".to_owned());
        if !(self.features.aggregates || self.features.barriers) {
            body.push(self.shared_loop());
        }
        body.extend(self.statements(budget));
        kernel.body(body).line("    out[id] = h;").line("}")
    }
}
