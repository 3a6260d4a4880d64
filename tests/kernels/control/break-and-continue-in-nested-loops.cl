// Each `break` and `continue` acts on its own loop, for its own lanes.
// global: 21
// expect: 0 265 581 1556 4670 833 4922 4175 4787 5679 44405 122272 23857 7203 47568 14016 14016 204032 14773 112782
// expect: 14367
kernel void test(global int *result) {
    int id = get_global_id(0);
    int sum = 0;
    for (int i = 0; i < 6; i++) {
        if ((id + i) % 3 == 0)
            continue;
        int j = 0;
        do {
            if (j == id % 4)
                continue;
            if (i * j > id)
                break;
            sum = sum * 3 + i + j;
        } while (++j < 4);
        if (sum > 500 * id)
            break;
    }
    result[id] = sum;
}
