// With checking, pointers still compare, subtract, pass through memory and point one past the end.
// options: --check
// global: 6
// local: 3
// arg: extra=local:3
// expect: 1133 133123 1113 1133 133123 1113
typedef struct { int values[3]; int *last; } Row;
constant short steps[3] = {5, 6, 7};

__attribute__((noinline)) int sum(const int *from, const int *to) {
    int total = to - from;
    while (from < to)
        total += 10 * *--to;
    return total;
}

kernel void test(global int *result, local int *extra) {
    local int tile[3];
    int id = get_local_id(0);
    Row row = {{1, 2, 3}}, copy;
    row.last = &row.values[id];
    copy = row;
    *copy.last += steps[id];
    tile[id] = sum(row.values, row.values + 3);
    extra[id] = (size_t)&row.values[1] % 4 + (copy.last == row.values + id);
    barrier(CLK_LOCAL_MEM_FENCE);
    local int *either = id == 1 ? tile : extra;
    result[get_global_id(0)] = tile[2 - id] + 1000 * either[2];
}
