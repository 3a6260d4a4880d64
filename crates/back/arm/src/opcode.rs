//! The instructions that we emit, as data: the word of each with register 0 in every field, and how it then reads.

use abreast_cpu::machine::Condition;

/// An instruction's word, or as much of it as is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Opcode(pub u32);

/// Where the register fields start: the result, and the first, second and third input.
pub const FIELDS: [u32; 4] = [0, 5, 16, 10];

impl Opcode {
    /// With `value` in the `length` bits from `start` on.
    pub const fn with(self, start: u32, length: u32, value: u32) -> Self {
        let mask = ((1 << length) - 1) << start;
        Self(self.0 & !mask | value << start & mask)
    }

    /// With a register in one of the [`FIELDS`].
    pub const fn register(self, field: usize, register: u8) -> Self {
        self.with(FIELDS[field], 5, register as u32)
    }

    /// With registers in its first fields.
    pub fn on(self, registers: &[u8]) -> Self {
        registers.iter().enumerate().fold(self, |opcode, (field, &register)| opcode.register(field, register))
    }

    /// With 64-bit general registers, if `wide`.
    pub const fn wide(self, wide: bool) -> Self {
        self.with(31, 1, wide as u32)
    }

    /// With 64-bit floats, if `double`.
    pub const fn double(self, double: bool) -> Self {
        self.with(22, 1, double as u32)
    }

    /// On all of a vector, or on its upper half, if `upper`. In an atomic operation, on 64 bits.
    pub const fn upper(self, upper: bool) -> Self {
        self.with(30, 1, upper as u32)
    }

    /// With integer lanes of `size` bytes.
    pub const fn lanes(self, size: u32) -> Self {
        self.with(22, 2, size.ilog2())
    }

    /// The load that mirrors a store.
    pub const fn load(self, is_load: bool) -> Self {
        self.with(22, 1, is_load as u32)
    }

    /// A shift of lanes of `size` bytes to the left, by less than their width.
    pub const fn left(self, size: u32, count: u32) -> Self {
        self.with(16, 7, 8 * size + count)
    }

    /// A shift of lanes of `size` bytes to the right, by 1 up to their width.
    pub const fn right(self, size: u32, count: u32) -> Self {
        self.with(16, 7, 16 * size - count)
    }

    /// On one lane of `size` bytes.
    pub const fn element(self, size: u32, lane: usize) -> Self {
        self.with(16, 5, (2 * lane as u32 + 1) * size)
    }

    /// [`ST1_LANE`] of the `size` bytes that start `offset` bytes into the register.
    pub const fn lane_at(self, size: u32, offset: u32) -> Self {
        let (kind, mark) = if size == 8 { (2, 1) } else { (size.ilog2(), 0) };
        self.upper(offset >= 8).with(14, 2, kind).with(10, 3, offset | mark)
    }

    /// Of general registers, with the second input shifted: 0 is left, 1 is right, and 2 keeps the sign.
    pub const fn shifted(self, kind: u32, count: u32) -> Self {
        self.with(22, 2, kind).with(10, 6, count)
    }

    /// [`UBFM`] or [`SBFM`] that rotates to the right, and keeps what were the bits up to `top`.
    pub const fn bit_field(self, wide: bool, rotation: u32, top: u32) -> Self {
        self.wide(wide).double(wide).with(16, 6, rotation).with(10, 6, top)
    }

    /// A choice by a condition.
    pub const fn when(self, condition: Condition) -> Self {
        self.with(12, 4, condition.0 as u32)
    }

    /// [`B_COND`] on a condition.
    pub const fn branch_if(self, condition: Condition) -> Self {
        self.with(0, 4, condition.0 as u32)
    }

    /// A conditional branch, by this many instructions.
    pub const fn ahead(self, instructions: i32) -> Self {
        self.with(5, 19, instructions as u32)
    }
}

macro_rules! opcodes {
    ($($name:ident = $word:literal, $text:literal;)*) => {
        $(pub const $name: Opcode = Opcode($word);)*

        #[cfg(test)]
        pub const ALL: &[(Opcode, &str)] = &[$(($name, $text),)*];
    };
}

opcodes! {
    // Integers in general registers. `wide` gives the 64-bit form.
    ADD = 0x0b00_0000, "add w0, w0, w0";
    SUB = 0x4b00_0000, "sub w0, w0, w0";
    NEG = 0x4b00_03e0, "neg w0, w0";
    AND = 0x0a00_0000, "and w0, w0, w0";
    ORR = 0x2a00_0000, "orr w0, w0, w0";
    EOR = 0x4a00_0000, "eor w0, w0, w0";
    MVN = 0x2a20_03e0, "mvn w0, w0";
    MOV = 0x2a00_03e0, "mov w0, w0";
    CMP = 0x6b00_001f, "cmp w0, w0";
    ADD_IMMEDIATE = 0x1100_0000, "add w0, w0, #0x0";
    SUB_IMMEDIATE = 0x5100_0000, "sub w0, w0, #0x0";
    CMP_IMMEDIATE = 0x7100_001f, "cmp w0, #0x0";
    CMN_IMMEDIATE = 0x3100_001f, "cmn w0, #0x0";
    AND_IMMEDIATE = 0x1200_0000, "and w0, w0, #0x1";
    ORR_IMMEDIATE = 0x3200_0000, "orr w0, w0, #0x1";
    EOR_IMMEDIATE = 0x5200_0000, "eor w0, w0, #0x1";
    ADD_EXTENDED = 0x8b20_6000, "add x0, x0, x0";
    ADD_SIGNED_WORD = 0x8b20_c000, "add x0, x0, w0, sxtw";
    MOVZ = 0x5280_0000, "mov w0, #0x0";
    MOVN = 0x1280_0000, "mov w0, #0xffffffff";
    MOVK = 0x7280_0000, "movk w0, #0x0";
    MUL = 0x1b00_7c00, "mul w0, w0, w0";
    MADD = 0x1b00_0000, "madd w0, w0, w0, w0";
    MSUB = 0x1b00_8000, "msub w0, w0, w0, w0";
    SMULL = 0x9b20_7c00, "smull x0, w0, w0";
    UMULL = 0x9ba0_7c00, "umull x0, w0, w0";
    SMULH = 0x9b40_7c00, "smulh x0, x0, x0";
    UMULH = 0x9bc0_7c00, "umulh x0, x0, x0";
    SDIV = 0x1ac0_0c00, "sdiv w0, w0, w0";
    UDIV = 0x1ac0_0800, "udiv w0, w0, w0";
    LSLV = 0x1ac0_2000, "lsl w0, w0, w0";
    LSRV = 0x1ac0_2400, "lsr w0, w0, w0";
    ASRV = 0x1ac0_2800, "asr w0, w0, w0";
    RORV = 0x1ac0_2c00, "ror w0, w0, w0";
    UBFM = 0x5300_0000, "ubfx w0, w0, #0, #1";
    SBFM = 0x1300_0000, "sbfx w0, w0, #0, #1";
    EXTR = 0x1380_0000, "ror w0, w0, #0";
    SXTW = 0x9340_7c00, "sxtw x0, w0";
    CLZ = 0x5ac0_1000, "clz w0, w0";
    RBIT = 0x5ac0_0000, "rbit w0, w0";
    REV_WORD = 0x5ac0_0800, "rev w0, w0";
    REV = 0xdac0_0c00, "rev x0, x0";
    CSEL = 0x1a80_0000, "csel w0, w0, w0, eq";
    CSET = 0x1a9f_07e0, "cset w0, ne";

    // Control.
    B = 0x1400_0000, "b #0";
    B_COND = 0x5400_0000, "b.eq #0";
    BL = 0x9400_0000, "bl #0";
    CBZ = 0x3400_0000, "cbz w0, #0";
    CBNZ = 0x3500_0000, "cbnz w0, #0";
    ADR = 0x1000_0000, "adr x0, #0";
    BR = 0xd61f_0000, "br x0";
    BLR = 0xd63f_0000, "blr x0";
    RET = 0xd65f_03c0, "ret";
    NOP = 0xd503_201f, "nop";
    DMB = 0xd503_3bbf, "dmb ish";
    READ_FPCR = 0xd53b_4400, "mrs x0, s3_3_c4_c4_0";
    WRITE_FPCR = 0xd51b_4400, "msr s3_3_c4_c4_0, x0";
    READ_FPSR = 0xd53b_4420, "mrs x0, s3_3_c4_c4_1";
    WRITE_FPSR = 0xd51b_4420, "msr s3_3_c4_c4_1, x0";

    // Memory. `Access` makes the other sizes, classes and loads from the first four.
    PRFM = 0xf980_0000, "prfm pldl1keep, [x0]";
    STR = 0x3900_0000, "strb w0, [x0]";
    STUR = 0x3800_0000, "sturb w0, [x0]";
    STR_INDEXED = 0x3820_6800, "strb w0, [x0, x0]";
    STP = 0x2900_0000, "stp w0, w0, [x0]";
    PUSH = 0xf81f_0fe0, "str x0, [sp, #-16]!";
    POP = 0xf841_07e0, "ldr x0, [sp], #16";
    ST1_LANE = 0x0d00_0000, "st1 {v0.b}[0], [x0]";
    ST2 = 0x0c00_8000, "st2 {v0.8b, v1.8b}, [x0]";
    ST3 = 0x0c00_4000, "st3 {v0.8b, v1.8b, v2.8b}, [x0]";
    ST4 = 0x0c00_0000, "st4 {v0.8b, v1.8b, v2.8b, v3.8b}, [x0]";

    // Atomic operations, which acquire if they read and release if they write. `upper` gives the 64-bit form.
    LDADDAL = 0xb8e0_0000, "ldaddal w0, w0, [x0]";
    SWPAL = 0xb8e0_8000, "swpal w0, w0, [x0]";
    CASAL = 0x88e0_fc00, "casal w0, w0, [x0]";
    LDAR = 0x88df_fc00, "ldar w0, [x0]";
    LDAXR = 0x885f_fc00, "ldaxr w0, [x0]";
    STLXR = 0x8811_fc00, "stlxr w17, w0, [x0]";

    // Scalar floats. `double` gives the 64-bit float, and `wide` the 64-bit integer.
    FADD = 0x1e20_2800, "fadd s0, s0, s0";
    FSUB = 0x1e20_3800, "fsub s0, s0, s0";
    FMUL = 0x1e20_0800, "fmul s0, s0, s0";
    FDIV = 0x1e20_1800, "fdiv s0, s0, s0";
    FMINNM = 0x1e20_7800, "fminnm s0, s0, s0";
    FMAXNM = 0x1e20_6800, "fmaxnm s0, s0, s0";
    FMADD = 0x1f00_0000, "fmadd s0, s0, s0, s0";
    FMSUB = 0x1f00_8000, "fmsub s0, s0, s0, s0";
    FNEG = 0x1e21_4000, "fneg s0, s0";
    FABS = 0x1e20_c000, "fabs s0, s0";
    FSQRT = 0x1e21_c000, "fsqrt s0, s0";
    FRINTN = 0x1e24_4000, "frintn s0, s0";
    FRINTM = 0x1e25_4000, "frintm s0, s0";
    FRINTP = 0x1e24_c000, "frintp s0, s0";
    FRINTZ = 0x1e25_c000, "frintz s0, s0";
    FCMP = 0x1e20_2000, "fcmp s0, s0";
    FCSEL = 0x1e20_0c00, "fcsel s0, s0, s0, eq";
    SCVTF = 0x1e22_0000, "scvtf s0, w0";
    UCVTF = 0x1e23_0000, "ucvtf s0, w0";
    FCVTZS = 0x1e38_0000, "fcvtzs w0, s0";
    FCVTZU = 0x1e39_0000, "fcvtzu w0, s0";
    FMOV_TO_GENERAL = 0x1e26_0000, "fmov w0, s0";
    FMOV_FROM_GENERAL = 0x1e27_0000, "fmov s0, w0";
    FCVT_TO_DOUBLE = 0x1e22_c000, "fcvt d0, s0";
    FCVT_FROM_DOUBLE = 0x1e62_4000, "fcvt s0, d0";
    FCVT_TO_HALF = 0x1e23_c000, "fcvt h0, s0";
    FCVT_FROM_HALF = 0x1ee2_4000, "fcvt s0, h0";

    // Vectors of bits.
    V_AND = 0x4e20_1c00, "and v0.16b, v0.16b, v0.16b";
    V_BIC = 0x4e60_1c00, "bic v0.16b, v0.16b, v0.16b";
    V_ORR = 0x4ea0_1c00, "mov v0.16b, v0.16b";
    V_EOR = 0x6e20_1c00, "eor v0.16b, v0.16b, v0.16b";
    V_MVN = 0x6e20_5800, "mvn v0.16b, v0.16b";
    V_BSL = 0x6e60_1c00, "bsl v0.16b, v0.16b, v0.16b";
    V_BIT = 0x6ea0_1c00, "bit v0.16b, v0.16b, v0.16b";
    V_BIF = 0x6ee0_1c00, "bif v0.16b, v0.16b, v0.16b";
    V_CNT = 0x4e20_5800, "cnt v0.16b, v0.16b";
    V_RBIT = 0x6e60_5800, "rbit v0.16b, v0.16b";
    V_TBL = 0x4e00_0000, "tbl v0.16b, {v0.16b}, v0.16b";
    V_MOVI = 0x4f00_0400, "movi v0.4s, #0x0";
    V_MVNI = 0x6f00_0400, "mvni v0.4s, #0x0";
    V_MOVI_BYTES = 0x6f00_e400, "movi v0.2d, #0x0";

    // Vectors of integers. `lanes` gives the size of the lanes, or of the narrower ones; `upper` takes the upper half.
    V_ADD = 0x4e20_8400, "add v0.16b, v0.16b, v0.16b";
    V_SUB = 0x6e20_8400, "sub v0.16b, v0.16b, v0.16b";
    V_UQADD = 0x6e20_0c00, "uqadd v0.16b, v0.16b, v0.16b";
    V_UQSUB = 0x6e20_2c00, "uqsub v0.16b, v0.16b, v0.16b";
    V_MUL = 0x4e20_9c00, "mul v0.16b, v0.16b, v0.16b";
    V_MLA = 0x4e20_9400, "mla v0.16b, v0.16b, v0.16b";
    V_MLS = 0x6e20_9400, "mls v0.16b, v0.16b, v0.16b";
    V_NEG = 0x6e20_b800, "neg v0.16b, v0.16b";
    V_ABS = 0x4e20_b800, "abs v0.16b, v0.16b";
    V_CLZ = 0x6e20_4800, "clz v0.16b, v0.16b";
    V_SMIN = 0x4e20_6c00, "smin v0.16b, v0.16b, v0.16b";
    V_SMAX = 0x4e20_6400, "smax v0.16b, v0.16b, v0.16b";
    V_UMIN = 0x6e20_6c00, "umin v0.16b, v0.16b, v0.16b";
    V_UMAX = 0x6e20_6400, "umax v0.16b, v0.16b, v0.16b";
    V_SSHL = 0x4e20_4400, "sshl v0.16b, v0.16b, v0.16b";
    V_USHL = 0x6e20_4400, "ushl v0.16b, v0.16b, v0.16b";
    V_CMEQ = 0x6e20_8c00, "cmeq v0.16b, v0.16b, v0.16b";
    V_CMGT = 0x4e20_3400, "cmgt v0.16b, v0.16b, v0.16b";
    V_CMGE = 0x4e20_3c00, "cmge v0.16b, v0.16b, v0.16b";
    V_CMHI = 0x6e20_3400, "cmhi v0.16b, v0.16b, v0.16b";
    V_CMHS = 0x6e20_3c00, "cmhs v0.16b, v0.16b, v0.16b";
    V_CMTST = 0x4e20_8c00, "cmtst v0.16b, v0.16b, v0.16b";
    V_UMAXP = 0x6e20_a400, "umaxp v0.16b, v0.16b, v0.16b";
    V_ADDV = 0x4e31_b800, "addv b0, v0.16b";
    V_UADDLP = 0x6e20_2800, "uaddlp v0.8h, v0.16b";
    V_SMULL = 0x0e20_c000, "smull v0.8h, v0.8b, v0.8b";
    V_UMULL = 0x2e20_c000, "umull v0.8h, v0.8b, v0.8b";
    V_UMLAL = 0x2e20_8000, "umlal v0.8h, v0.8b, v0.8b";
    V_SDOT = 0x4e80_9400, "sdot v0.4s, v0.16b, v0.16b";
    V_UDOT = 0x6e80_9400, "udot v0.4s, v0.16b, v0.16b";
    V_XTN = 0x0e21_2800, "xtn v0.8b, v0.8h";
    V_SQXTN = 0x0e21_4800, "sqxtn v0.8b, v0.8h";
    V_UQXTN = 0x2e21_4800, "uqxtn v0.8b, v0.8h";
    V_REV32 = 0x6e20_0800, "rev32 v0.16b, v0.16b";
    V_REV64 = 0x4e20_0800, "rev64 v0.16b, v0.16b";
    V_ZIP1 = 0x4e00_3800, "zip1 v0.16b, v0.16b, v0.16b";
    V_ZIP2 = 0x4e00_7800, "zip2 v0.16b, v0.16b, v0.16b";
    V_UZP1 = 0x4e00_1800, "uzp1 v0.16b, v0.16b, v0.16b";
    V_UZP2 = 0x4e00_5800, "uzp2 v0.16b, v0.16b, v0.16b";

    // Shifts by a constant, which `left` or `right` gives with the size of the lanes.
    V_SHL = 0x4f08_5400, "shl v0.16b, v0.16b, #0";
    V_USHR = 0x6f08_0400, "ushr v0.16b, v0.16b, #8";
    V_SSHR = 0x4f08_0400, "sshr v0.16b, v0.16b, #8";
    V_USRA = 0x6f08_1400, "usra v0.16b, v0.16b, #8";
    V_SSRA = 0x4f08_1400, "ssra v0.16b, v0.16b, #8";
    V_SRI = 0x6f08_4400, "sri v0.16b, v0.16b, #8";
    V_USHLL = 0x2f08_a400, "ushll v0.8h, v0.8b, #0";
    V_SSHLL = 0x0f08_a400, "sshll v0.8h, v0.8b, #0";

    // Single lanes, which `element` names.
    V_DUP = 0x4e01_0400, "mov v0.16b, v0.b[0]";
    V_DUP_GENERAL = 0x4e01_0c00, "dup v0.16b, w0";
    V_UMOV = 0x0e01_3c00, "umov w0, v0.b[0]";
    V_INS = 0x6e01_0400, "mov v0.b[0], v0.b[0]";

    // Vectors of floats. `double` gives the 64-bit lanes.
    V_FADD = 0x4e20_d400, "fadd v0.4s, v0.4s, v0.4s";
    V_FSUB = 0x4ea0_d400, "fsub v0.4s, v0.4s, v0.4s";
    V_FMUL = 0x6e20_dc00, "fmul v0.4s, v0.4s, v0.4s";
    V_FDIV = 0x6e20_fc00, "fdiv v0.4s, v0.4s, v0.4s";
    V_FMINNM = 0x4ea0_c400, "fminnm v0.4s, v0.4s, v0.4s";
    V_FMAXNM = 0x4e20_c400, "fmaxnm v0.4s, v0.4s, v0.4s";
    V_FMLA = 0x4e20_cc00, "fmla v0.4s, v0.4s, v0.4s";
    V_FMLS = 0x4ea0_cc00, "fmls v0.4s, v0.4s, v0.4s";
    V_FMUL_SCALAR = 0x4f80_9000, "fmul v0.4s, v0.4s, v0.s[0]";
    V_FMLA_SCALAR = 0x4f80_1000, "fmla v0.4s, v0.4s, v0.s[0]";
    V_FMLS_SCALAR = 0x4f80_5000, "fmls v0.4s, v0.4s, v0.s[0]";
    V_FNEG = 0x6ea0_f800, "fneg v0.4s, v0.4s";
    V_FABS = 0x4ea0_f800, "fabs v0.4s, v0.4s";
    V_FSQRT = 0x6ea1_f800, "fsqrt v0.4s, v0.4s";
    V_FRINTN = 0x4e21_8800, "frintn v0.4s, v0.4s";
    V_FRINTM = 0x4e21_9800, "frintm v0.4s, v0.4s";
    V_FRINTP = 0x4ea1_8800, "frintp v0.4s, v0.4s";
    V_FRINTZ = 0x4ea1_9800, "frintz v0.4s, v0.4s";
    V_FCMEQ = 0x4e20_e400, "fcmeq v0.4s, v0.4s, v0.4s";
    V_FCMGT = 0x6ea0_e400, "fcmgt v0.4s, v0.4s, v0.4s";
    V_FCMGE = 0x6e20_e400, "fcmge v0.4s, v0.4s, v0.4s";
    V_SCVTF = 0x4e21_d800, "scvtf v0.4s, v0.4s";
    V_UCVTF = 0x6e21_d800, "ucvtf v0.4s, v0.4s";
    V_FCVTZS = 0x4ea1_b800, "fcvtzs v0.4s, v0.4s";
    V_FCVTZU = 0x6ea1_b800, "fcvtzu v0.4s, v0.4s";
    V_FCVTL = 0x0e21_7800, "fcvtl v0.4s, v0.4h";
    V_FCVTN = 0x0e21_6800, "fcvtn v0.4h, v0.4s";
}

// The conditions on the flags. After a comparison of floats, `NEGATIVE` is "less" and `NOT_ABOVE` "less or equal", and
// both are false of a NaN.
pub const EQUAL: Condition = Condition(0);
pub const NOT_EQUAL: Condition = Condition(1);
pub const NOT_BELOW: Condition = Condition(2);
pub const BELOW: Condition = Condition(3);
pub const NEGATIVE: Condition = Condition(4);
pub const ABOVE: Condition = Condition(8);
pub const NOT_ABOVE: Condition = Condition(9);
pub const NOT_LESS: Condition = Condition(10);
pub const LESS: Condition = Condition(11);
pub const GREATER: Condition = Condition(12);
pub const NOT_GREATER: Condition = Condition(13);
