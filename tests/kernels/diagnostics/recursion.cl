// Recursion is refused when the program is built.
// error: recurs
int down(int n) { return n > 0 ? down(n - 1) : 0; }

kernel void test(global int *result) { result[0] = down(3); }
