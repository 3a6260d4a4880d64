// An index far outside a shared, private or constant array reads zero and writes nothing. So does one that would wrap
// back into its buffer in 32 bits.
// strays: that is what it tests
// groups: 1
// arg: far=400000000,1073741824,1
// expect: 7 0 0 5 0 0 0 0 0 0 9 0
RWStructuredBuffer<uint> result;
StructuredBuffer<uint> far;

struct Pair { uint first, second; };

groupshared uint tile[16];
groupshared Pair pairs[4];
groupshared float2x2 matrices[2];
static const uint table[4] = {3, 1, 4, 1};

void bump(inout uint number) { number += 1; }

[numthreads(1, 1, 1)]
void main() {
    uint stray = far[0], wraps = far[1], one = far[2];
    tile[one] = 7;
    tile[stray] = 1;
    tile[wraps + 1] = 2;
    bump(tile[stray]);
    InterlockedAdd(tile[stray], 1, result[1]);
    result[0] = tile[one];
    result[2] = tile[stray];

    uint own[300];
    for (uint i = 0; i < 299 + one; i++)
        own[i] = 5;
    own[stray] = 1;
    own[wraps + 1] = 2;
    result[3] = own[one];
    result[4] = own[stray];
    result[5] = table[stray];

    Pair pair = {8, 9};
    pairs[one] = pair;
    pairs[stray] = pair;
    pair = pairs[stray];
    result[6] = pair.second;
    matrices[stray] = 1;
    result[7] = matrices[stray]._22;

    result[8] = far[wraps];
    result[wraps + 9] = 1;
    result[10] = pairs[one].second;
    result[11] = tile[-stray];
}
