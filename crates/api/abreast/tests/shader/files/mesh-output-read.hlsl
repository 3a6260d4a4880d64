// -spirv -T ms_6_5 -fspv-target-env=vulkan1.3: Vulkan does not let a mesh shader read its outputs.
// error: a mesh shader cannot read its outputs
struct Corner { float4 at : SV_Position; };
[outputtopology("triangle")] [numthreads(3,1,1)]
void main(uint t : SV_GroupIndex, out vertices Corner v[3], out indices uint3 tris[1]) {
  SetMeshOutputCounts(3, 1);
  v[t].at = t;
  v[t].at.y += 1;
  tris[0] = uint3(0, 1, 2);
}
