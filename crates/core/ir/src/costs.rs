//! What a target has, and what things cost on it. Passes read this table, never the target's name.

/// The signs of the bytes that a target's dot products take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DotProducts {
    /// It has none.
    None,
    /// Unsigned bytes with signed ones.
    Mixed,
    /// Both unsigned, or both signed.
    Alike,
}

/// One target's table. Prices are in plain instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Costs {
    /// The length of a vector register; on a card, of one register of a whole warp.
    pub register_bytes: u32,
    /// The number of vector registers. Values beyond them are spilled.
    pub registers: u32,
    /// Whether it has mask registers, with cheap masked stores of every size, and scatters.
    pub predication: bool,
    /// Whether its instruction for a gather is faster than a load for each lane.
    pub fast_gathers: bool,
    /// Whether it has vector instructions for unsigned comparisons and conversions, for 64-bit multiplies, minima,
    /// arithmetic shifts and conversions, and for rotates and leading zeros.
    pub full_arithmetic: bool,
    /// Whether any logic of three inputs is one instruction.
    pub three_input_logic: bool,
    /// How many registers one permute can choose its words from. It is 0 where there is no such instruction.
    pub permuted_registers: u32,
    /// Whether it has arithmetic on the bytes and shorts that are packed in a vector.
    pub packed_arithmetic: bool,
    /// The bytes of which one instruction adds up four products.
    pub dot_products: DotProducts,
    /// Whether it has every conversion between floats and integers, and they saturate as the IR's do.
    pub saturating_conversions: bool,
    /// Whether it has a minimum and maximum of floats that pass over a quiet NaN and tell the zeros apart.
    pub float_extremes: bool,
    /// Whether `a < b ? a : b` of floats is one instruction.
    pub compared_extremes: bool,
    /// Whether it counts and reverses the bits of scalars and of vectors.
    pub bit_counts: bool,
    /// Whether a plain read may be overtaken by later accesses, as other threads see them.
    pub weak_ordering: bool,
    /// The price of a read whose lanes go to unrelated places.
    pub gather: u32,
    /// The price of such a write.
    pub scatter: u32,
    /// The price of a branch on which lanes may disagree. Arms that cost no more become selects.
    pub branch: u32,
    /// The price of a call, with what it saves and what it hides from its caller. A callee that costs no more is inlined.
    pub call: u32,
    /// How many neighbouring scalars each lane reads for the price of one, once permutes have transposed them. It is 1
    /// where the hardware joins such reads itself.
    pub transposed: u32,
    /// How many instructions are worth making so that a loop's reads are in flight together. It is 0 where the hardware
    /// runs ahead by itself.
    pub read_latency: u32,
    /// How many instructions are worth making so that a loop's entries of a constant table become constants.
    pub table_lookup: u32,
}

impl Costs {
    /// What holds before a target is chosen. A target's table names what differs from it.
    pub const GENERIC: Self = Self {
        register_bytes: 16,
        registers: 16,
        predication: false,
        fast_gathers: false,
        full_arithmetic: false,
        three_input_logic: false,
        permuted_registers: 0,
        packed_arithmetic: false,
        dot_products: DotProducts::None,
        saturating_conversions: false,
        float_extremes: false,
        compared_extremes: false,
        bit_counts: false,
        weak_ordering: false,
        gather: 6,
        scatter: 10,
        branch: 14,
        call: 48,
        transposed: 1,
        read_latency: 0,
        table_lookup: 0,
    };

    /// What all CPUs share. A gang spreads the cost of a table's entry over its vectors, so none is worth unrolling for.
    pub const CPU: Self = Self { transposed: 4, ..Self::GENERIC };

    /// The lanes of 32 bits in one register.
    pub const fn lanes(&self) -> u32 {
        self.register_bytes / 4
    }
}
