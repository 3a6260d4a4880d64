// `&&`, `||` and `?:` evaluate an operand only in the lanes that need it.
// global: 12
// expect: 13 123 13 125 134 1234 135 124 13 123 13 124
int note(int *log, int mark, int value) {
    *log = *log * 10 + mark;
    return value;
}

kernel void test(global int *result) {
    int id = get_global_id(0);
    int log = 0;
    if (note(&log, 1, id & 1) && note(&log, 2, id & 2) || note(&log, 3, id & 4))
        id % 3 ? note(&log, 4, 0) : note(&log, 5, 0);
    result[id] = log;
}
