//! The instructions that we emit, as data.

use abreast_cpu::machine::Condition;

/// The family of encodings that an instruction has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Legacy,
    /// Legacy, with an 8-bit register.
    Byte,
    /// Legacy, with its one register in the opcode.
    Short,
    Vex,
    Evex,
    /// VEX where that can name the operands, else EVEX.
    Either,
}

/// The encoding's W bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum W {
    W0,
    W1,
    /// 0 in VEX, 1 in EVEX.
    E1,
}

#[derive(Clone, Copy, Debug)]
pub struct Opcode {
    pub encoding: Encoding,
    /// None, `66`, `F3` or `F2`.
    pub prefix: u8,
    /// None, `0F`, `0F38` or `0F3A`.
    pub map: u8,
    pub byte: u8,
    pub w: W,
    /// What stands in the register field, if no register does.
    pub digit: u8,
}

impl Opcode {
    /// With 64-bit general registers, if `wide`.
    pub const fn wide(self, wide: bool) -> Self {
        Self { w: if wide { W::W1 } else { W::W0 }, ..self }
    }

    pub const fn plus(self, offset: u8) -> Self {
        Self { byte: self.byte + offset, ..self }
    }

    pub const fn evex(self) -> Self {
        Self { encoding: Encoding::Evex, ..self }
    }

    /// The form of a `…ps` instruction for other floats.
    pub const fn float(self, double: bool, scalar: bool) -> Self {
        Self { prefix: 2 * scalar as u8 + double as u8, w: if double { W::E1 } else { W::W0 }, ..self }
    }
}

const fn prefix(byte: u8) -> u8 {
    match byte {
        0x66 => 1,
        0xf3 => 2,
        0xf2 => 3,
        _ => 0,
    }
}

macro_rules! opcodes {
    ($($name:ident = $encoding:ident $prefix:literal $map:literal $byte:literal $w:ident $(/ $digit:literal)?;)*) => {
        $(pub const $name: Opcode = Opcode {
            encoding: Encoding::$encoding,
            prefix: prefix($prefix),
            map: $map,
            byte: $byte,
            w: W::$w,
            digit: 0 $(+ $digit)?,
        };)*

        /// Each opcode, named by its mnemonic and then, after an underscore, its form.
        #[cfg(test)]
        pub const ALL: &[(&str, Opcode)] = &[$((stringify!($name), $name),)*];
    };
}

opcodes! {
    ADD = Legacy 0 0 0x03 W0;          ADD_IMMEDIATE = Legacy 0 0 0x81 W0;
    OR = Legacy 0 0 0x0b W0;           OR_IMMEDIATE = Legacy 0 0 0x81 W0 / 1;
    AND = Legacy 0 0 0x23 W0;          AND_IMMEDIATE = Legacy 0 0 0x81 W0 / 4;
    SUB = Legacy 0 0 0x2b W0;          SUB_IMMEDIATE = Legacy 0 0 0x81 W0 / 5;
    XOR = Legacy 0 0 0x33 W0;          XOR_IMMEDIATE = Legacy 0 0 0x81 W0 / 6;
    CMP = Legacy 0 0 0x3b W0;          CMP_IMMEDIATE = Legacy 0 0 0x81 W0 / 7;
    IMUL = Legacy 0 1 0xaf W0;         IMUL_IMMEDIATE = Legacy 0 0 0x69 W0;
    TEST = Legacy 0 0 0x85 W0;         TEST_BYTE = Byte 0 0 0x84 W0;
    PREFETCHT0 = Legacy 0 1 0x18 W0 / 1;
    NOT = Legacy 0 0 0xf7 W0 / 2;      NEG = Legacy 0 0 0xf7 W0 / 3;
    MUL = Legacy 0 0 0xf7 W0 / 4;      IMUL_WIDENING = Legacy 0 0 0xf7 W0 / 5;
    DIV = Legacy 0 0 0xf7 W0 / 6;      IDIV = Legacy 0 0 0xf7 W0 / 7;
    SHL = Legacy 0 0 0xc1 W0 / 4;      SHLX = Vex 0x66 2 0xf7 W0;
    SHR = Legacy 0 0 0xc1 W0 / 5;      SHRX = Vex 0xf2 2 0xf7 W0;
    SAR = Legacy 0 0 0xc1 W0 / 7;      SARX = Vex 0xf3 2 0xf7 W0;
    ROL = Legacy 0 0 0xd3 W0;          RORX = Vex 0xf2 3 0xf0 W0;
    LZCNT = Legacy 0xf3 1 0xbd W0;     TZCNT = Legacy 0xf3 1 0xbc W0;      POPCNT = Legacy 0xf3 1 0xb8 W0;
    CMOVO = Legacy 0 1 0x40 W0;        SETO = Byte 0 1 0x90 W0;
    MOV = Legacy 0 0 0x8b W0;          MOV_STORE = Legacy 0 0 0x89 W0;     MOV_IMMEDIATE = Legacy 0 0 0xc7 W0;
    MOV_BYTE = Byte 0 0 0x88 W0;       MOV_WORD = Legacy 0x66 0 0x89 W0;
    MOVZX_BYTE = Byte 0 1 0xb6 W0;     MOVZX_WORD = Legacy 0 1 0xb7 W0;    MOVSXD = Legacy 0 0 0x63 W1;
    LEA = Legacy 0 0 0x8d W0;          CALL = Legacy 0 0 0xff W0 / 2;      JMP = Legacy 0 0 0xff W0 / 4;
    XADD = Legacy 0 1 0xc1 W0;         XCHG = Legacy 0 0 0x87 W0;          CMPXCHG = Legacy 0 1 0xb1 W0;
    PUSH = Short 0 0 0x50 W0;          POP = Short 0 0 0x58 W0;
    BSWAP = Short 0 1 0xc8 W0;         MOV_WHOLE = Short 0 0 0xb8 W0;
    VLDMXCSR = Vex 0 1 0xae W0 / 2;    VSTMXCSR = Vex 0 1 0xae W0 / 3;

    VPADDD = Either 0x66 1 0xfe W0;    VPADDQ = Either 0x66 1 0xd4 E1;
    VPSUBD = Either 0x66 1 0xfa W0;    VPSUBQ = Either 0x66 1 0xfb E1;
    VPMULLD = Either 0x66 2 0x40 W0;   VPMULLQ = Evex 0x66 2 0x40 W1;
    VPDPBUSD = Evex 0x66 2 0x50 W0;
    VPMULUDQ = Either 0x66 1 0xf4 E1;  VPMULDQ = Either 0x66 2 0x28 E1;
    VPMINSD = Either 0x66 2 0x39 W0;   VPMINSQ = Evex 0x66 2 0x39 W1;
    VPMINUD = Either 0x66 2 0x3b W0;   VPMINUQ = Evex 0x66 2 0x3b W1;
    VPMAXSD = Either 0x66 2 0x3d W0;   VPMAXSQ = Evex 0x66 2 0x3d W1;
    VPMAXUD = Either 0x66 2 0x3f W0;   VPMAXUQ = Evex 0x66 2 0x3f W1;
    VPABSD = Either 0x66 2 0x1e W0;    VPABSQ = Evex 0x66 2 0x1f W1;
    VPLZCNTD = Evex 0x66 2 0x44 W0;    VPLZCNTQ = Evex 0x66 2 0x44 W1;
    VPAND = Either 0x66 1 0xdb W0;     VPANDN = Either 0x66 1 0xdf W0;
    VPOR = Either 0x66 1 0xeb W0;      VPXOR = Either 0x66 1 0xef W0;      VPTERNLOGD = Evex 0x66 3 0x25 W0;
    VPSLLD = Either 0x66 1 0x72 W0 / 6; VPSLLQ = Either 0x66 1 0x73 E1 / 6;
    VPSRLD = Either 0x66 1 0x72 W0 / 2; VPSRLQ = Either 0x66 1 0x73 E1 / 2;
    VPSRAD = Either 0x66 1 0x72 W0 / 4; VPSRAQ = Evex 0x66 1 0x72 W1 / 4;
    VPROLD = Evex 0x66 1 0x72 W0 / 1;  VPROLQ = Evex 0x66 1 0x72 W1 / 1;
    VPSLLVD = Either 0x66 2 0x47 W0;   VPSLLVQ = Either 0x66 2 0x47 W1;
    VPSRLVD = Either 0x66 2 0x45 W0;   VPSRLVQ = Either 0x66 2 0x45 W1;
    VPSRAVD = Either 0x66 2 0x46 W0;   VPSRAVQ = Evex 0x66 2 0x46 W1;
    VPROLVD = Evex 0x66 2 0x15 W0;     VPROLVQ = Evex 0x66 2 0x15 W1;
    VPCMPEQD = Vex 0x66 1 0x76 W0;     VPCMPEQQ = Vex 0x66 2 0x29 W0;
    VPCMPGTD = Vex 0x66 1 0x66 W0;     VPCMPGTQ = Vex 0x66 2 0x37 W0;
    VPCMPD = Evex 0x66 3 0x1f W0;      VPCMPQ = Evex 0x66 3 0x1f W1;
    VPCMPUD = Evex 0x66 3 0x1e W0;     VPCMPUQ = Evex 0x66 3 0x1e W1;

    VPADDB = Either 0x66 1 0xfc W0;    VPADDW = Either 0x66 1 0xfd W0;
    VPSUBB = Either 0x66 1 0xf8 W0;    VPSUBW = Either 0x66 1 0xf9 W0;     VPMULLW = Either 0x66 1 0xd5 W0;
    VPADDUSB = Either 0x66 1 0xdc W0;  VPADDUSW = Either 0x66 1 0xdd W0;
    VPSUBUSB = Either 0x66 1 0xd8 W0;  VPSUBUSW = Either 0x66 1 0xd9 W0;
    VPMINSB = Either 0x66 2 0x38 W0;   VPMINSW = Either 0x66 1 0xea W0;
    VPMINUB = Either 0x66 1 0xda W0;   VPMINUW = Either 0x66 2 0x3a W0;
    VPMAXSB = Either 0x66 2 0x3c W0;   VPMAXSW = Either 0x66 1 0xee W0;
    VPMAXUB = Either 0x66 1 0xde W0;   VPMAXUW = Either 0x66 2 0x3e W0;
    VPSLLW = Either 0x66 1 0x71 W0 / 6; VPSRLW = Either 0x66 1 0x71 W0 / 2; VPSRAW = Either 0x66 1 0x71 W0 / 4;
    VPCMPEQB = Vex 0x66 1 0x74 W0;     VPCMPEQW = Vex 0x66 1 0x75 W0;
    VPCMPGTB = Vex 0x66 1 0x64 W0;     VPCMPGTW = Vex 0x66 1 0x65 W0;      VPMOVM2B = Evex 0xf3 2 0x28 W0;

    VADDPS = Either 0 1 0x58 W0;       VSUBPS = Either 0 1 0x5c W0;        VMULPS = Either 0 1 0x59 W0;
    VDIVPS = Either 0 1 0x5e W0;       VMINPS = Either 0 1 0x5d W0;        VMAXPS = Either 0 1 0x5f W0;
    VSQRTPS = Either 0 1 0x51 W0;      VCMPPS = Either 0 1 0xc2 W0;        VUCOMISS = Either 0 1 0x2e W0;
    VANDPS = Either 0 1 0x54 W0;       VXORPS = Either 0 1 0x57 W0;
    VRANGEPS = Evex 0x66 3 0x50 W0;    VRANGESS = Evex 0x66 3 0x51 W0;
    VROUNDPS = Either 0x66 3 0x08 W0;  VROUNDPD = Either 0x66 3 0x09 E1;
    VFMADD132PS = Either 0x66 2 0x98 W0; VFMADD213PS = Either 0x66 2 0xa8 W0; VFMADD231PS = Either 0x66 2 0xb8 W0;

    VCVTDQ2PS = Either 0 1 0x5b W0;    VCVTDQ2PD = Either 0xf3 1 0xe6 W0;
    VCVTQQ2PS = Evex 0 1 0x5b W1;      VCVTQQ2PD = Evex 0xf3 1 0xe6 W1;
    VCVTUDQ2PS = Evex 0xf2 1 0x7a W0;  VCVTUDQ2PD = Evex 0xf3 1 0x7a W0;
    VCVTUQQ2PS = Evex 0xf2 1 0x7a W1;  VCVTUQQ2PD = Evex 0xf3 1 0x7a W1;
    VCVTTPS2DQ = Either 0xf3 1 0x5b W0; VCVTTPS2QQ = Evex 0x66 1 0x7a W0;
    VCVTTPD2DQ = Either 0x66 1 0xe6 E1; VCVTTPD2QQ = Evex 0x66 1 0x7a W1;
    VCVTTPS2UDQ = Evex 0 1 0x78 W0;    VCVTTPS2UQQ = Evex 0x66 1 0x78 W0;
    VCVTTPD2UDQ = Evex 0 1 0x78 W1;    VCVTTPD2UQQ = Evex 0x66 1 0x78 W1;
    VCVTPS2PD = Either 0 1 0x5a W0;    VCVTPD2PS = Either 0x66 1 0x5a E1;
    VCVTPH2PS = Either 0x66 2 0x13 W0; VCVTPS2PH = Either 0x66 3 0x1d W0;
    VCVTSI2SS = Either 0xf3 1 0x2a W0; VCVTSI2SD = Either 0xf2 1 0x2a W0;
    VCVTTSS2SI = Either 0xf3 1 0x2c W0; VCVTTSD2SI = Either 0xf2 1 0x2c W0;
    VPMOVZXBD = Either 0x66 2 0x31 W0; VPMOVZXWD = Either 0x66 2 0x33 W0;
    VPMOVZXDQ = Either 0x66 2 0x35 W0; VPMOVSXDQ = Either 0x66 2 0x25 W0;
    VPMOVDB = Evex 0xf3 2 0x31 W0;     VPMOVDW = Evex 0xf3 2 0x33 W0;      VPMOVQD = Evex 0xf3 2 0x35 W0;

    VMOVUPS = Either 0 1 0x10 W0;      VMOVUPS_STORE = Either 0 1 0x11 W0; VMASKMOVPS = Vex 0x66 2 0x2e W0;
    VMOVNTPS = Either 0 1 0x2b W0;     VPERMD = Either 0x66 2 0x36 W0;     VPERMT2D = Evex 0x66 2 0x7e W0;
    VPERMI2D = Evex 0x66 2 0x76 W0;
    VMOVD = Either 0x66 1 0x6e W0;     VMOVD_STORE = Either 0x66 1 0x7e W0;
    VMOVHPS = Either 0 1 0x16 W0;      VMOVHPS_STORE = Either 0 1 0x17 W0;
    VPBROADCASTD = Either 0x66 2 0x58 W0; VPBROADCASTQ = Either 0x66 2 0x59 E1;
    VPBROADCASTD_GENERAL = Evex 0x66 2 0x7c W0;
    VPINSRB = Either 0x66 3 0x20 W0;   VPINSRW = Either 0x66 1 0xc4 W0;    VPINSRD = Either 0x66 3 0x22 W0;
    VPEXTRB = Either 0x66 3 0x14 W0;   VPEXTRW = Either 0x66 3 0x15 W0;    VPEXTRD = Either 0x66 3 0x16 W0;
    VINSERTI128 = Either 0x66 3 0x38 W0; VINSERTI64X4 = Evex 0x66 3 0x3a W1;
    VEXTRACTI128 = Either 0x66 3 0x39 W0; VEXTRACTI64X4 = Evex 0x66 3 0x3b W1;
    VPSHUFB = Either 0x66 2 0x00 W0;   VPSHUFD = Either 0x66 1 0x70 W0;    VSHUFPS = Either 0 1 0xc6 W0;
    VUNPCKLPS = Either 0 1 0x14 W0;    VUNPCKHPS = Either 0 1 0x15 W0;
    VUNPCKLPD = Either 0x66 1 0x14 E1; VUNPCKHPD = Either 0x66 1 0x15 E1;
    VPERMQ = Either 0x66 3 0x00 W1;    VPBLENDD = Vex 0x66 3 0x02 W0;      VBLENDVPS = Vex 0x66 3 0x4a W0;
    VPBLENDMD = Evex 0x66 2 0x64 W0;   VMOVMSKPS = Vex 0 1 0x50 W0;        VTESTPS = Vex 0x66 2 0x0e W0;
    VPTESTMD = Evex 0x66 2 0x27 W0;    VPTESTNMD = Evex 0xf3 2 0x27 W0;
    VPGATHERDD = Evex 0x66 2 0x90 W0;  VPSCATTERDD = Evex 0x66 2 0xa0 W0;

    KANDW = Vex 0 1 0x41 W0;           KANDNW = Vex 0 1 0x42 W0;
    KORW = Vex 0 1 0x45 W0;            KXORW = Vex 0 1 0x47 W0;            KORTESTW = Vex 0 1 0x98 W0;
    KMOVW = Vex 0 1 0x90 W0;           KMOVW_STORE = Vex 0 1 0x91 W0;      KMOVB = Vex 0x66 1 0x90 W0;
    KMOVW_GENERAL = Vex 0 1 0x92 W0;   KMOVB_GENERAL = Vex 0x66 1 0x92 W0; KMOVW_BITS = Vex 0 1 0x93 W0;
    KSHIFTRW = Vex 0x66 3 0x30 W1;     KUNPCKBW = Vex 0x66 1 0x4b W0;
}

// The conditions on the flags, numbered as in the opcodes.
pub const BELOW: Condition = Condition(2);
pub const NOT_BELOW: Condition = Condition(3);
pub const EQUAL: Condition = Condition(4);
pub const NOT_EQUAL: Condition = Condition(5);
pub const NOT_ABOVE: Condition = Condition(6);
pub const ABOVE: Condition = Condition(7);
pub const ORDERED: Condition = Condition(11);
pub const LESS: Condition = Condition(12);
pub const NOT_LESS: Condition = Condition(13);
pub const NOT_GREATER: Condition = Condition(14);
pub const GREATER: Condition = Condition(15);
