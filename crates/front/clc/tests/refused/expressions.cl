struct Point { int x, y; };
int one(int x) { return x; }

kernel void test(global int *out, constant int *in, global const int *fixed, write_only image2d_t image) {
    float4 f = 0;
    int4 i = 0;
    struct Point point = {0};
    f = i; // error: cannot convert `int4` to `float4`
    f = (float4)i; // error: cannot convert `int4` to `float4`
    f += f.xyz; // error: `+` cannot be applied to `float4` and `float3`
    i *= 1.5f; // error: `*` cannot be applied to `int4` and `float`
    f = f % f; // error: `%` cannot be applied
    f = (float4)(1, 2, 3); // error: has 4 components, but 3 are given
    f = float4(1); // error: a type cannot be called
    f.xx = 0; // error: names a component twice
    f.x = f.s4; // error: no components `s4`
    f.xy = f.xg; // error: no components `xg`
    *out = *&i.x; // error: has no address
    *in = 1; // error: `constant` address space
    *fixed = 1; // error: it is `const`
    (int)*out = 1; // error: not an object
    one(1)++; // error: not an object
    int *own = out; // error: cannot convert `global int *` to `int *`
    out = (global int *)in; // error: cannot convert `constant int *` to `global int *`
    out = fixed; // warning: drops a qualifier
    out = 4; // warning: needs a cast
    global float *floats = out; // warning: changes what is pointed to
    *out = point.z; // error: `struct Point` has no member named `z`
    *out = out.x; // error: is a pointer
    *out = point + 1; // error: cannot be applied to `struct Point` and `int`
    *out = out[1.0f]; // error: an index must be an integer
    *out = one(1, 2); // error: takes 1 argument, not 2
    *out = one; // error: can only be called
    *out = abs(1.5f); // error: no overload of `abs` takes (float)
    *out = as_int(1.0); // error: no overload of `as_int` takes (double)
    *out = vload2(0, (global void *)out).x; // error: no overload of `vload2`
    vstore_half(1, 2, 3); // error: no overload of `vstore_half` takes (int, int, int)
    vstore4(i, 0, (global int4 *)out); // warning: changes what is pointed to
    *out = 09; // error: octal
    *out = 1f; // error: cannot end in `f`
    *out = 18446744073709551616; // error: does not fit in 64 bits
    *out = missing; // error: unknown name `missing`
    *out = missing + 1;
    f = read_imagef(image, (int2)(0)); // error: takes (write_only image2d_t, int2)
    f = (char4)(0) ? f : f; // error: cannot choose between
    if (i) {} // error: must be a scalar
    printf((constant char *)in); // error: must be a string
    *out = _Generic(1, float: 0); // error: no choice for `int`
    *out = __builtin_astype(1.0, int); // error: the bits of `double` cannot be taken as `int`
    __builtin_memcpy(in, out, 4); // error: does not take these arguments
    __sync_fetch_and_add((global char *)out, 1); // error: does not take these arguments
    i = __builtin_shufflevector(i, i, 0, 1, 2, 8); // error: a constant from -1 to 7
    work_group_barrier(0); // error: unknown function
}
