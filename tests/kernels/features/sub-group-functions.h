// Each work-item compares the sub-group's functions with loops over its lanes. A group of 7 by 3 by 2 ends in a short one.
#define CHECK(...) if (!(__VA_ARGS__)) atomic_max(result, __LINE__)
#define FOLD(start, wanted, step) \
    ({ __auto_type sum = start; for (uint l = 0; l < size; l++) if (wanted) sum = step; sum; })
#define VALUE(l) ((int)((first + (l)) * 37 % 23) - 11)
#define IS_ACTIVE(l) ((first + (l)) % 3 != 1)

ATTRIBUTE kernel void test(global int *result) {
    local int box[42];
    uint item = get_local_id(0) + 7 * (get_local_id(1) + 3 * get_local_id(2));
    uint lane = item % SIZE, first = item - lane, size = min(42 - first, (uint)SIZE);
    int x = VALUE(lane);
    CHECK(get_sub_group_local_id() == lane && get_sub_group_id() == item / SIZE && get_sub_group_size() == size);
    CHECK(get_max_sub_group_size() == SIZE && get_num_sub_groups() == 41 / SIZE + 1);
    CHECK(sub_group_any(x == VALUE(1)) + sub_group_all(lane) + sub_group_all(item + 1) == 2);
    CHECK(sub_group_reduce_add((char)(x * 9)) == FOLD((char)0, 1, sum + VALUE(l) * 9));
    CHECK(sub_group_scan_inclusive_max((long)x) == FOLD(LONG_MIN, l <= lane, max(sum, (long)VALUE(l))));
    CHECK(sub_group_scan_exclusive_min((half)x) == FOLD(INFINITY, l < lane, fmin(sum, VALUE(l))));
    CHECK(all(sub_group_broadcast((double2)(x, lane), 1) == (double2)(VALUE(1), 1)));
    CHECK(sub_group_shuffle((uchar)x, size - 1 - lane) == (uchar)VALUE(size - 1 - lane));
    CHECK(sub_group_shuffle_xor(x, 1) == VALUE(lane ^ 1));
    int up = sub_group_shuffle_up(x, 1), down = sub_group_shuffle_down(x, 1), rotated = sub_group_rotate(x, -3);
    CHECK((lane == 0 || up == VALUE(lane - 1)) && (lane == size - 1 || down == VALUE(lane + 1)));
    CHECK(sub_group_clustered_rotate(x, 3, 2) == VALUE(lane ^ 1) && (size < SIZE || rotated == VALUE((lane - 3) % SIZE)));
    CHECK(sub_group_clustered_reduce_add(x, 4) == FOLD(0, l / 4 == lane / 4, sum + VALUE(l)));

    for (int round = 0; round < 2; round++) {
        box[item] = x + round;
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        CHECK(box[first + size - 1 - lane] == VALUE(size - 1 - lane) + round);
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (IS_ACTIVE(lane)) {
        uint active = FOLD(0u, IS_ACTIVE(l), sum | 1u << l), earlier = (1u << lane) - 1, whole = ~0u >> (32 - SIZE);
        uint4 ballot = sub_group_ballot(1);
        CHECK(all(ballot == (uint4)(active, 0, 0, 0)) && sub_group_elect() == (lane == ctz(active)));
        CHECK(sub_group_broadcast_first(x) == VALUE(ctz(active)));
        CHECK(sub_group_non_uniform_all_equal((float)first) + sub_group_non_uniform_any(!IS_ACTIVE(lane)) == 1);
        CHECK(sub_group_inverse_ballot(ballot) && sub_group_ballot_bit_extract(ballot, 1) == (active >> 1 & 1));
        CHECK(sub_group_ballot_bit_count((uint4)(~0u)) == SIZE && sub_group_ballot_exclusive_scan(ballot) == popcount(active & earlier));
        CHECK(sub_group_ballot_find_lsb(ballot) == ctz(active) && sub_group_ballot_find_msb(ballot) == 31 - clz(active));
        CHECK(get_sub_group_ge_mask().x == (whole & ~earlier) && get_sub_group_le_mask().x == 2 * earlier + 1);
        CHECK(sub_group_non_uniform_reduce_mul((uint)x | 1) == FOLD(1u, IS_ACTIVE(l), sum * (VALUE(l) | 1)));
        CHECK(sub_group_non_uniform_scan_exclusive_logical_and(x + 5) == FOLD(1, IS_ACTIVE(l) && l < lane, sum && VALUE(l) + 5));
        CHECK(sub_group_clustered_reduce_xor((short)x, 4) == FOLD((short)0, IS_ACTIVE(l) && l / 4 == lane / 4, sum ^ VALUE(l)));
    }
    atomic_inc(result + 1);
}
