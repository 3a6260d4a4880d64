extern constant int absent; // error: `absent` is never defined
int declared(void);
int odd(int n);
int even(int n) { return n ? odd(n - 1) : 1; }
int odd(int n) { return n ? even(n - 1) : 0; } // error: makes `even` call itself
int unused(int n) { return unused(n) + declared(); }

kernel void test(global int *out) {
    if (0) declared();
    out[0] = declared(); // error: `declared` is never defined
    out[1] = even(out[1]) + absent;
}
