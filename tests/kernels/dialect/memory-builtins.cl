// clang's functions of memory, with sizes that are known and sizes that are not, and GCC's atomics.
// global: 1
// expect: 0 1 0 7
#include "../language/check.h"
constant char letters[] = "abcdefgh";
typedef struct __attribute__((packed)) { char tag; int value; } Packed;

kernel void test(global int *result) {
    int z = ZERO, word, expected = 0;
    char text[9];
    local int shared;
    __builtin_memcpy(text, letters, z + 9);
    CHECK(text[7] == 'h' && __builtin_memcmp(text, letters, z + 9) == 0 && __builtin_strlen("abc") == 3);
    __builtin_memmove(text + 1, text, z + 3);
    __builtin_memmove(text + 4, text + 5 + z, 3);
    CHECK(__builtin_memcmp(text, "aabcfghh", 9) == 0 && __builtin_memcmp(text, letters, z + 2) < 0);
    __builtin_memset(text, 0x1ff, z + 2);
    __builtin_memset(text + 3, 0, 3);
    CHECK(text[1] == -1 && text[2] == 'b' && !text[5] && text[6] == 'h' && __builtin_memcmp(text, letters, 1) > 0);
    __builtin_memcpy(&word, letters + 1 + z, sizeof word);
    Packed packed[2] = {{1, 2}, {3, 4}};
    __builtin_memcpy(&packed[z].value, &word, sizeof word);
    CHECK(word == 0x65646362 && packed[0].value == word && packed[1].tag == 3 && __builtin_strcmp("a", "b") < 0);

    __builtin_nontemporal_store(5, result + 3);
    __builtin_prefetch(result);
    CHECK(__builtin_nontemporal_load(result + 3) == 5 && *__builtin_addressof(word) == word);
    CHECK(__builtin_align_up(z + 5, 4) == 8 && __builtin_align_down(z + 7u, 4) == 4 && !__builtin_is_aligned(z + 6, 4));
    CHECK(*__builtin_align_down(result + 3, 8) == z && __builtin_align_up(result + 1, 8) == result + 2);

    shared = 1;
    CHECK(__sync_fetch_and_add(&shared, 2) == 1 && __sync_sub_and_fetch(&shared, 1) == 2 && __sync_swap(&shared, 4) == 2);
    CHECK(!__sync_bool_compare_and_swap(&shared, 0, 1) && __sync_val_compare_and_swap(&shared, 4, 6) == 4);
    __sync_synchronize();
    CHECK(!__atomic_compare_exchange_n(&shared, &expected, 9, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED) && expected == 6);
    __sync_lock_release(&shared);
    CHECK(__atomic_load_n(&shared, __ATOMIC_ACQUIRE) == 0 && __atomic_or_fetch(result + 3, 2, __ATOMIC_RELAXED) == 7);
    DONE;
}
