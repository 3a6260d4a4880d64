// md5crypt, Poul-Henning Kamp's `$1$` scheme.

#include "md5.cl"
#include "hash.cl"

// Makes the first digest. The rounds take the password and the salt as they are.
static void derive(const word *password, uint length, const word *salt, uint salt_length, word first[DIGEST_WORDS]) {
    Hash hash;
    word alternate[DIGEST_WORDS], prefix = '$' | '1' << 8 | '$' << 16;
    digest_alternate(&hash, password, length, salt, salt_length, alternate);

    start(&hash);
    uint taken = take(&hash, 0, password, length, LONGEST);
    taken = take(&hash, taken, &prefix, 3, WORD_BYTES);
    taken = take(&hash, taken, salt, salt_length, LONGEST_SALT);
    taken = take(&hash, taken, alternate, length, DIGEST_BYTES);
    for (uint bits = length; bits > 0; bits >>= 1)
        take_byte(&hash, taken++, bits & 1 ? 0 : get_byte(password, 0));
    finish(&hash, taken, first);
}

#include "crypt.cl"
