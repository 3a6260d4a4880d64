// The low bits of a byte address do not count.
// groups: 1
// arg: words=11,12,13,7
// expect: 12 13 0 5
RWByteAddressBuffer result;
ByteAddressBuffer words;

[numthreads(1, 1, 1)]
void main() {
    uint seven = words.Load(12);
    result.Store2(1, words.Load2(seven));
    result.InterlockedAdd(2 * seven, 5);
}
