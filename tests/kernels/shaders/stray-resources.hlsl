// An index outside an array of resources stands for its first element. A texel, a level or a lane that is not there
// does no harm.
// strays: that is what it tests
// groups: 1
// arg: far=400000000
// arg: inputs[0]=5
// arg: inputs[1]=6
// arg: source=zeros:2x2
// arg: target=zeros:2x2
// expect: 5 0 0 0 3
RWStructuredBuffer<uint> result;
StructuredBuffer<uint> far, inputs[2];
Texture2D<uint> source;
RWTexture2D<uint> target;

[numthreads(4, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
    uint stray = far[0], old;
    target[uint2(stray, stray)] = 1;
    InterlockedAdd(target[uint2(0, stray)], 1, old);
    uint lane = WaveReadLaneAt(id, stray + 3);
    if (id == 0) {
        result[0] = inputs[stray][0];
        result[1] = source.Load(int3(0, 0, stray));
        result[2] = target[uint2(stray, 0)];
        result[3] = old;
        result[4] = lane;
    }
}
