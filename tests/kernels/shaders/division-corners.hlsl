// Unsigned division and remainder by zero give all ones, as in Direct3D, whether or not the compiler sees the zero.
// Signed division never traps, and a float saturates on its way to an integer.
// groups: 1
// arg: numbers=7,0,-2147483648,-1
// arg: floats=1e20,-1e20,nan,-0.5
// expect: -1 -1 -1 -1 1 -1 7 -2147483648 0
// expect: 2147483647 -2147483648 0 0 -1 0 0 0
RWStructuredBuffer<int> result;
StructuredBuffer<int> numbers;
StructuredBuffer<float> floats;

[numthreads(1, 1, 1)]
void main() {
    uint seven = numbers[0], zero = numbers[1], known = 0;
    result[0] = seven / zero;
    result[1] = seven % zero;
    result[2] = seven % known;
    uint2 both = seven % uint2(zero, 2);
    result[3] = both.x;
    result[4] = both.y;
    result[5] = numbers[0] / numbers[1];
    result[6] = numbers[0] % numbers[1];
    result[7] = numbers[2] / numbers[3];
    result[8] = numbers[2] % numbers[3];
    for (uint i = 0; i < 4; i++) {
        result[9 + i] = (int)floats[i];
        result[13 + i] = (uint)floats[i];
    }
}
