// groups: 1
// arg: sources[0]=1,2
// arg: sources[1]=30,40
// arg: kept=zeros:4
// arg: kept.counter=0
// expect: 31 42 1 4
StructuredBuffer<int> sources[2];
RWStructuredBuffer<int> kept;
RWStructuredBuffer<int> result;
int total(StructuredBuffer<int> source, uint index) { return source[index]; }
[numthreads(2, 1, 1)] void main(uint id : SV_GroupIndex) {
  [loop] for (uint which = 0; which < 2; which++) result[id] += total(sources[which], id);
  InterlockedAdd(result[2], kept.IncrementCounter());
  uint count, stride;
  kept.GetDimensions(count, stride);
  result[3] = count;
}
