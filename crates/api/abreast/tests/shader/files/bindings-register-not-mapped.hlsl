// -spirv -T cs_6_0 -fvk-bind-register u0 0 5 1: once one register is mapped, all must be.
// error: `-fvk-bind-register` must bind every resource, and does not bind `from`
RWBuffer<uint> to : register(u0);
Buffer<uint> from : register(t0);
[numthreads(1,1,1)] void main() { to[0] = from[0]; }
