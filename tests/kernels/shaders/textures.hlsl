// groups: 1
// arg: ramp=zeros:2x2
// arg: counts=zeros:3x2
// arg: line_=0,4,8,12
// arg: smooth=linear,edge
// arg: tiles=nearest,repeat
// expect: 6 4 12 0 3 2 7 0
// tolerance: 0.01
Texture2D<float> ramp;
Texture1D<float> line_;
RWTexture2D<int> counts;
SamplerState smooth, tiles;
RWStructuredBuffer<float> result;
[numthreads(1, 1, 1)] void main() {
  result[0] = line_.SampleLevel(smooth, 0.5, 0);
  result[1] = line_.SampleLevel(tiles, 1.3, 0);
  result[2] = line_.SampleLevel(tiles, 0.3, 0, 2);
  result[3] = ramp.GatherRed(smooth, 0.5).x;
  uint width, height;
  counts.GetDimensions(width, height);
  result[4] = width;
  result[5] = height;
  int old;
  InterlockedAdd(counts[int2(2, 1)], 7);
  InterlockedExchange(counts[int2(2, 1)], 1, old);
  result[6] = old;
  result[7] = counts[int2(1, 1)];
}
