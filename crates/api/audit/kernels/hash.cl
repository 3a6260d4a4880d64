// Strings of bytes for the hash that was included before this file. They are held in its words, in its byte order.

#define WORD_BITS (8 * WORD_BYTES)
#define BLOCK_BYTES (16 * WORD_BYTES)
#define DIGEST_BYTES (DIGEST_WORDS * WORD_BYTES)
// The most bytes in a password, and in a salt.
#define LONGEST 256
#define LONGEST_SALT 16

// These move a word's bytes toward the start of the string, and toward its end.
static word earlier(word bytes, uint bits) { return IS_BIG_ENDIAN ? bytes << bits : bytes >> bits; }
static word later(word bytes, uint bits) { return IS_BIG_ENDIAN ? bytes >> bits : bytes << bits; }

// Sets the byte at `at`. Bytes are set in order, so a word's last one pushes out whatever it held before.
static void put_byte(word *words, uint at, uchar byte) {
    words[at / WORD_BYTES] = earlier(words[at / WORD_BYTES], 8) | (word)byte << (IS_BIG_ENDIAN ? 0 : WORD_BITS - 8);
}

static uchar get_byte(const word *words, uint at) {
    uint bits = at % WORD_BYTES * 8;
    return words[at / WORD_BYTES] >> (IS_BIG_ENDIAN ? WORD_BITS - 8 - bits : bits);
}

// The length of a message of `length` bytes once it has a marker, and its length in two words.
static uint padded_length(uint length) { return (length + 2 * WORD_BYTES) / BLOCK_BYTES * BLOCK_BYTES + BLOCK_BYTES; }

// The byte at `at` in the padding of a message of `length` bytes.
static uchar padding_byte(uint length, uint at) {
    uint from_end = padded_length(length) - 1 - at, significance = IS_BIG_ENDIAN ? from_end : 7 - from_end;
    return at == length ? 0x80 : significance < 4 ? length * 8 >> significance * 8 : 0;
}

// A hash that takes its message in pieces. Its caller keeps the length so far.
typedef struct {
    word state[DIGEST_WORDS], block[16];
} Hash;

static void start(Hash *hash) {
    for (int i = 0; i < DIGEST_WORDS; i++)
        hash->state[i] = INITIAL_STATE(i);
}

static __attribute__((noinline)) void take_block(Hash *hash) { compress(hash->state, hash->block); }

static void take_byte(Hash *hash, uint at, uchar byte) {
    put_byte(hash->block, at % BLOCK_BYTES, byte);
    if (at % BLOCK_BYTES == BLOCK_BYTES - 1)
        take_block(hash);
}

// Adds `count` bytes, which repeat after `period`, a power of two. Returns the new length.
static uint take(Hash *hash, uint length, const word *bytes, uint count, uint period) {
    for (uint i = 0; i < count; i++)
        take_byte(hash, length + i, get_byte(bytes, i & (period - 1)));
    return length + count;
}

static void finish(Hash *hash, uint length, word digest[DIGEST_WORDS]) {
    for (uint at = length; at < padded_length(length); at++)
        take_byte(hash, at, padding_byte(length, at));
    for (int i = 0; i < DIGEST_WORDS; i++)
        digest[i] = hash->state[i];
}

// The digest of the password, the salt and the password again, with which every scheme starts.
static void digest_alternate(Hash *hash, const word *password, uint length, const word *salt, uint salt_length,
                             word digest[DIGEST_WORDS]) {
    start(hash);
    uint taken = take(hash, 0, password, length, LONGEST);
    taken = take(hash, taken, salt, salt_length, LONGEST_SALT);
    finish(hash, take(hash, taken, password, length, LONGEST), digest);
}
