// Structs, and the pointers in them, pass through copies and calls without touching memory.
// flat: 0 private; 0 call; 0 describe
typedef struct { uint count; float scale; } Part;
typedef struct { global uint *at; Part part; } View;
View pass(View view) { view.part.count++; return view; }
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    View view = {p + 3, {p[0], 2.0f}};
    View other = pass(view), third = other;
    *third.at = third.part.count + third.part.scale;
}
