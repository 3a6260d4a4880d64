// sha512crypt, the `$6$` scheme of Ulrich Drepper's "Unix crypt using SHA-256 and SHA-512".

#include "sha512.cl"

#define LONGEST 256
#define NO_CANDIDATE 0xffffffff
// The words in the longest padded message of a round: a digest, a salt and two passwords.
#define MESSAGE_WORDS 80

typedef struct {
    ulong bytes[2];
    uint length, rounds;
    // Its targets' range: the first words of the digests that are looked for, in order.
    uint first_target, end_target;
} Salt;

// Makes the first digest, and the two from which the rounds take their password and their salt.
static void derive(const ulong *password, uint length, const ulong *salt, uint salt_length,
                   ulong first[8], ulong p[8], ulong s[8]) {
    Hash hash;
    ulong alternate[8];
    start(&hash);
    uint taken = take(&hash, 0, password, length, LONGEST);
    taken = take(&hash, taken, salt, salt_length, 16);
    finish(&hash, take(&hash, taken, password, length, LONGEST), alternate);

    start(&hash);
    taken = take(&hash, 0, password, length, LONGEST);
    taken = take(&hash, taken, salt, salt_length, 16);
    taken = take(&hash, taken, alternate, length, 64);
    for (uint bits = length; bits > 0; bits >>= 1)
        taken = take(&hash, taken, bits & 1 ? alternate : password, bits & 1 ? 64 : length, LONGEST);
    finish(&hash, taken, first);

    start(&hash);
    for (uint i = 0; i < length; i++)
        take(&hash, i * length, password, length, LONGEST);
    finish(&hash, length * length, p);

    start(&hash);
    uint repeats = 16 + get_byte(first, 0);
    for (uint i = 0; i < repeats; i++)
        take(&hash, i * salt_length, salt, salt_length, 16);
    finish(&hash, repeats * salt_length, s);
}

// A round's message has one of eight shapes. In an odd round the last digest ends it; in an even one it starts it.
enum { ODD = 1, HAS_SALT = 2, HAS_PASSWORD_TWICE = 4, SHAPES = 8 };

static uint message_length(uint shape, uint length, uint salt_length) {
    return 64 + length + (shape & HAS_SALT ? salt_length : 0) + (shape & HAS_PASSWORD_TWICE ? length : 0);
}

static uint append(ulong *message, uint at, const ulong digest[8], uint count) {
    for (uint i = 0; i < count; i++)
        put_byte(message, at + i, get_byte(digest, i % 64));
    return at + count;
}

// Writes a padded message, with `p` standing in for the digest that each round puts there.
static void write_message(ulong *message, uint shape, const ulong *p, uint length, const ulong *s, uint salt_length) {
    uint end = append(message, 0, p, shape & ODD ? length : 64);
    end = append(message, end, s, shape & HAS_SALT ? salt_length : 0);
    end = append(message, end, p, shape & HAS_PASSWORD_TWICE ? length : 0);
    end = append(message, end, p, shape & ODD ? 64 : length);
    for (uint at = end; at < padded_length(end); at++)
        put_byte(message, at, padding_byte(end, at));
}

// Replaces the 64 bytes at `at`.
static void place_digest(ulong *message, uint at, const ulong digest[8]) {
    ulong *words = message + at / 8;
    uint shift = at % 8 * 8;
    if (shift == 0) {
        #pragma unroll
        for (int i = 0; i < 8; i++)
            words[i] = digest[i];
        return;
    }
    ulong rest = ~0UL >> shift, carry = words[0] & ~rest;
    #pragma unroll
    for (int i = 0; i < 8; i++) {
        words[i] = carry | digest[i] >> shift;
        carry = digest[i] << (64 - shift);
    }
    words[8] = carry | (words[8] & rest);
}

// Hashes the candidates that `order` lists with each of the salts, one in each row of the launch, and lists each
// target that is hit with its candidate. A group's candidates have one length, so that its messages have one layout.
kernel void sha512crypt(global const uchar *candidates, global const uint *order, global const uint *group_lengths,
                        global const Salt *salts, global const ulong *targets, global uint *hit_count,
                        global uint2 *hits) {
    // The limits on both lengths let the compiler leave out the checks of the messages' indices.
    uint candidate = order[get_global_id(0)] - 1, length = min(group_lengths[get_group_id(0)], (uint)LONGEST);
    if (candidate == NO_CANDIDATE)
        return;
    global const Salt *row = &salts[get_group_id(1)];
    uint salt_length = min(row->length, 16u), rounds = row->rounds;

    ulong password[LONGEST / 8], salt[2] = {row->bytes[0], row->bytes[1]}, first[8], p[8], s[8];
    for (uint i = 0; i < (length + 7) / 8 * 8; i++)
        put_byte(password, i, candidates[candidate * LONGEST + i]);
    derive(password, length, salt, salt_length, first, p, s);

    // The messages lie end to end, so that short ones share few cache lines.
    ulong messages[SHAPES * MESSAGE_WORDS];
    uint stride = padded_length(message_length(SHAPES - 1, length, salt_length)) / 8;
    for (uint shape = 0; shape < SHAPES; shape++)
        write_message(messages + shape * stride, shape, p, length, s, salt_length);

    ulong digest[8];
    #pragma unroll
    for (int i = 0; i < 8; i++)
        digest[i] = first[i];
    for (uint round = 0; round < rounds; round++) {
        uint shape = round % 2 * ODD + (round % 3 ? HAS_SALT : 0) + (round % 7 ? HAS_PASSWORD_TWICE : 0);
        uint end = message_length(shape, length, salt_length);
        ulong *message = messages + shape * stride;
        place_digest(message, shape & ODD ? end - 64 : 0, digest);
        #pragma unroll
        for (int i = 0; i < 8; i++)
            digest[i] = INITIAL_STATE[i];
        for (uint word = 0; word < padded_length(end) / 8; word += 16)
            compress(digest, message + word);
    }

    uint low = row->first_target, high = row->end_target;
    while (high - low > 1) {
        uint middle = (low + high) / 2;
        if (targets[middle] <= digest[0])
            low = middle;
        else
            high = middle;
    }
    if (targets[low] == digest[0])
        hits[atomic_inc(hit_count)] = (uint2)(low, candidate);
}
