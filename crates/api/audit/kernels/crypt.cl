// The rounds that md5crypt, sha256crypt and sha512crypt share, and their kernel. It needs a scheme's `derive`.

#define NO_CANDIDATE 0xffffffff
// The words in the longest padded message of a round: two passwords, and a block for a digest, a salt and the padding.
#define MESSAGE_WORDS ((2 * LONGEST + BLOCK_BYTES) / WORD_BYTES)

typedef struct {
    uchar bytes[LONGEST_SALT];
    uint length, rounds;
    // Its targets' range: the first eight bytes of the digests that are looked for, in order.
    uint first_target, end_target;
} Salt;

// A round's message has one of eight shapes. In an odd round the last digest ends it; in an even one it starts it.
enum { ODD = 1, HAS_SALT = 2, HAS_PASSWORD_TWICE = 4, SHAPES = 8 };

static uint message_length(uint shape, uint length, uint salt_length) {
    return DIGEST_BYTES + length + (shape & HAS_SALT ? salt_length : 0) + (shape & HAS_PASSWORD_TWICE ? length : 0);
}

// Appends `count` bytes, which repeat after `period`, a power of two.
static uint append(word *message, uint at, const word *bytes, uint count, uint period) {
    for (uint i = 0; i < count; i++)
        put_byte(message, at + i, get_byte(bytes, i & (period - 1)));
    return at + count;
}

// Writes a padded message, with the salt standing in for the digest that each round puts there.
static void write_message(word *message, uint shape, const word *password, uint length, const word *salt,
                          uint salt_length) {
    uint end = append(message, 0, salt, shape & ODD ? 0 : DIGEST_BYTES, LONGEST_SALT);
    end = append(message, end, password, shape & ODD ? length : 0, LONGEST);
    end = append(message, end, salt, shape & HAS_SALT ? salt_length : 0, LONGEST_SALT);
    end = append(message, end, password, shape & HAS_PASSWORD_TWICE ? length : 0, LONGEST);
    end = append(message, end, password, shape & ODD ? 0 : length, LONGEST);
    end = append(message, end, salt, shape & ODD ? DIGEST_BYTES : 0, LONGEST_SALT);
    for (uint at = end; at < padded_length(end); at++)
        put_byte(message, at, padding_byte(end, at));
}

// Replaces the bytes at `at` by a digest.
static void place_digest(word *message, uint at, const word digest[DIGEST_WORDS]) {
    word *words = message + at / WORD_BYTES;
    uint shift = at % WORD_BYTES * 8;
    if (shift == 0) {
        #pragma unroll
        for (int i = 0; i < DIGEST_WORDS; i++)
            words[i] = digest[i];
        return;
    }
    word rest = later(~(word)0, shift), carry = words[0] & ~rest;
    #pragma unroll
    for (int i = 0; i < DIGEST_WORDS; i++) {
        words[i] = carry | later(digest[i], shift);
        carry = earlier(digest[i], WORD_BITS - shift);
    }
    words[DIGEST_WORDS] = carry | (words[DIGEST_WORDS] & rest);
}

// Hashes the candidates that `order` lists with each of the salts, one in each row of the launch, and lists each
// target that is hit with its candidate. A group's candidates have one length, so that its messages have one layout.
kernel void crypt(global const uchar *candidates, global const uint *order, global const uint *group_lengths,
                  global const Salt *salts, global const ulong *targets, global uint *hit_count, global uint2 *hits) {
    // The limits on both lengths let the compiler leave out the checks of the messages' indices.
    uint candidate = order[get_global_id(0)] - 1, length = min(group_lengths[get_group_id(0)], (uint)LONGEST);
    if (candidate == NO_CANDIDATE)
        return;
    global const Salt *row = &salts[get_group_id(1)];
    uint salt_length = min(row->length, (uint)LONGEST_SALT), rounds = row->rounds;

    word password[LONGEST / WORD_BYTES], salt[LONGEST_SALT / WORD_BYTES], first[DIGEST_WORDS];
    for (uint i = 0; i < (length + WORD_BYTES - 1) / WORD_BYTES * WORD_BYTES; i++)
        put_byte(password, i, candidates[candidate * LONGEST + i]);
    for (uint i = 0; i < LONGEST_SALT; i++)
        put_byte(salt, i, row->bytes[i]);
    derive(password, length, salt, salt_length, first);

    // The messages lie end to end, so that short ones share few cache lines.
    word messages[SHAPES * MESSAGE_WORDS];
    uint stride = padded_length(message_length(SHAPES - 1, length, salt_length)) / WORD_BYTES;
    for (uint shape = 0; shape < SHAPES; shape++)
        write_message(messages + shape * stride, shape, password, length, salt, salt_length);

    word digest[DIGEST_WORDS];
    #pragma unroll
    for (int i = 0; i < DIGEST_WORDS; i++)
        digest[i] = first[i];
    for (uint round = 0; round < rounds; round++) {
        uint shape = round % 2 * ODD + (round % 3 ? HAS_SALT : 0) + (round % 7 ? HAS_PASSWORD_TWICE : 0);
        uint end = message_length(shape, length, salt_length);
        word *message = messages + shape * stride;
        place_digest(message, shape & ODD ? end - DIGEST_BYTES : 0, digest);
        #pragma unroll
        for (int i = 0; i < DIGEST_WORDS; i++)
            digest[i] = INITIAL_STATE(i);
        for (uint block = 0; block < padded_length(end) / WORD_BYTES; block += 16)
            compress(digest, message + block);
    }

    ulong prefix = 0;
    #pragma unroll
    for (int i = 0; i < 8; i++)
        prefix = prefix << 8 | get_byte(digest, i);
    uint low = row->first_target, high = row->end_target;
    while (high - low > 1) {
        uint middle = (low + high) / 2;
        if (targets[middle] <= prefix)
            low = middle;
        else
            high = middle;
    }
    if (targets[low] == prefix)
        hits[atomic_inc(hit_count)] = (uint2)(low, candidate);
}
