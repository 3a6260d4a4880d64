// The fields of a struct are read together and written together.
// flat: 1 read(global; 1 write(global
typedef struct { uint x, y, z; } Body;
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    global Body *body = (global Body *)p;
    uint sum = body->z + body->x + body->y;
    body->x = sum;
    body->z = sum * 3;
    body->y = sum * 5;
}
