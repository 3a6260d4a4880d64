// Values of several widths that trade places in each iteration do so all at once.
// global: 13
// expect: 2500011 70267 30191 160014 120283 250203 210039 340304 300237 430069 390347 520276 480121
kernel void test(global int *result) {
    int id = get_global_id(0);
    long a = 1, b = 2L << 33, c = 3;
    uchar x = 250, y = 7;
    for (int i = 0; i < id; i++) {
        long t = a;
        a = b, b = c, c = t + x;
        uchar u = x;
        x = y, y = u + 9;
    }
    result[id] = (a >> 30) + (b >> 31) + c % 1000 + x * 10000;
}
