// SHA-512, as FIPS 180-4 defines it. Strings of bytes are held in big-endian 64-bit words.

// The fractions of the square roots of the first 8 primes, and of the cube roots of the first 80.
constant ulong INITIAL_STATE[8] = {
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
};
constant ulong ROUND_CONSTANTS[80] = {
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc,
    0x3956c25bf348b538, 0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118,
    0xd807aa98a3030242, 0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2,
    0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235, 0xc19bf174cf692694,
    0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5,
    0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4,
    0xc6e00bf33da88fc2, 0xd5a79147930aa725, 0x06ca6351e003826f, 0x142929670a0e6e70,
    0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df,
    0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30,
    0xd192e819d6ef5218, 0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8,
    0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8,
    0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3,
    0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b,
    0xca273eceea26619c, 0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178,
    0x06f067aa72176fba, 0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b,
    0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc, 0x431d67c49c100d4c,
    0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817,
};

static ulong right(ulong x, ulong count) { return rotate(x, 64 - count); }

// Mixes one block into the state.
static __attribute__((always_inline)) void compress(ulong state[8], const ulong block[16]) {
    ulong v[8], w[16];
    #pragma unroll
    for (int i = 0; i < 8; i++)
        v[i] = state[i];
    #pragma unroll
    for (int i = 0; i < 16; i++)
        w[i] = block[i];

    for (int done = 0;; done += 16) {
        // The working variables change names instead of places.
        #pragma unroll
        for (int i = 0; i < 16; i++) {
            ulong a = v[(16 - i) % 8], b = v[(17 - i) % 8], c = v[(18 - i) % 8];
            ulong e = v[(20 - i) % 8], f = v[(21 - i) % 8], g = v[(22 - i) % 8], h = v[(23 - i) % 8];
            ulong sum = h + w[i] + ROUND_CONSTANTS[done + i] + (g ^ (e & (f ^ g)));
            sum += right(e, 14) ^ right(e, 18) ^ right(e, 41);
            v[(19 - i) % 8] += sum;
            v[(23 - i) % 8] = sum + (b ^ ((a ^ b) & (b ^ c))) + (right(a, 28) ^ right(a, 34) ^ right(a, 39));
        }
        if (done == 64)
            break;
        #pragma unroll
        for (int i = 0; i < 16; i++) {
            ulong early = w[(i + 1) % 16], late = w[(i + 14) % 16];
            w[i] += (right(early, 1) ^ right(early, 8) ^ early >> 7) + w[(i + 9) % 16];
            w[i] += right(late, 19) ^ right(late, 61) ^ late >> 6;
        }
    }
    #pragma unroll
    for (int i = 0; i < 8; i++)
        state[i] += v[i];
}

// Sets the byte at `at`. Bytes are set in order, so the eighth pushes out whatever a word held before.
static void put_byte(ulong *words, uint at, uchar byte) { words[at / 8] = words[at / 8] << 8 | byte; }

static uchar get_byte(const ulong *words, uint at) { return words[at / 8] >> (56 - at % 8 * 8); }

// The length of a message of `length` bytes once it is padded.
static uint padded_length(uint length) { return (length + 17 + 127) / 128 * 128; }

// The byte at `at` in the padding of a message of `length` bytes.
static uchar padding_byte(uint length, uint at) {
    uint from_end = padded_length(length) - 1 - at;
    return at == length ? 0x80 : from_end < 4 ? length * 8 >> from_end * 8 : 0;
}

// A hash that takes its message in pieces. Its caller keeps the length so far.
typedef struct {
    ulong state[8], block[16];
} Hash;

static void start(Hash *hash) {
    for (int i = 0; i < 8; i++)
        hash->state[i] = INITIAL_STATE[i];
}

static __attribute__((noinline)) void take_block(Hash *hash) { compress(hash->state, hash->block); }

static void take_byte(Hash *hash, uint at, uchar byte) {
    put_byte(hash->block, at % 128, byte);
    if (at % 128 == 127)
        take_block(hash);
}

// Adds `count` bytes, which repeat after `period`, a power of two. Returns the new length.
static uint take(Hash *hash, uint length, const ulong *bytes, uint count, uint period) {
    for (uint i = 0; i < count; i++)
        take_byte(hash, length + i, get_byte(bytes, i & (period - 1)));
    return length + count;
}

static void finish(Hash *hash, uint length, ulong digest[8]) {
    for (uint at = length; at < padded_length(length); at++)
        take_byte(hash, at, padding_byte(length, at));
    for (int i = 0; i < 8; i++)
        digest[i] = hash->state[i];
}
