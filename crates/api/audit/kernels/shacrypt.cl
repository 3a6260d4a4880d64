// sha256crypt (`$5$`) or sha512crypt (`$6$`), as `BITS` says: Ulrich Drepper's "Unix crypt using SHA-256 and SHA-512".

#include "sha2.cl"
#include "hash.cl"

// Makes the first digest, and replaces the password and the salt by what the rounds take in their place.
static void derive(word *password, uint length, word *salt, uint salt_length, word first[DIGEST_WORDS]) {
    Hash hash;
    word digest[DIGEST_WORDS];
    digest_alternate(&hash, password, length, salt, salt_length, digest);

    start(&hash);
    uint taken = take(&hash, 0, password, length, LONGEST);
    taken = take(&hash, taken, salt, salt_length, LONGEST_SALT);
    taken = take(&hash, taken, digest, length, DIGEST_BYTES);
    for (uint bits = length; bits > 0; bits >>= 1) {
        if (bits & 1)
            taken = take(&hash, taken, digest, DIGEST_BYTES, DIGEST_BYTES);
        else
            taken = take(&hash, taken, password, length, LONGEST);
    }
    finish(&hash, taken, first);

    start(&hash);
    for (uint i = 0; i < length; i++)
        take(&hash, i * length, password, length, LONGEST);
    finish(&hash, length * length, digest);
    for (uint i = 0; i < (length + WORD_BYTES - 1) / WORD_BYTES; i++)
        password[i] = digest[i % DIGEST_WORDS];

    start(&hash);
    uint repeats = 16 + get_byte(first, 0);
    for (uint i = 0; i < repeats; i++)
        take(&hash, i * salt_length, salt, salt_length, LONGEST_SALT);
    finish(&hash, repeats * salt_length, digest);
    for (int i = 0; i < LONGEST_SALT / WORD_BYTES; i++)
        salt[i] = digest[i];
}

#include "crypt.cl"
