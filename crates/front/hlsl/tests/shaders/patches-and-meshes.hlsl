// Tessellation and mesh shading.
struct Point { float3 position : POSITION; };
struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; float3 middle : MIDDLE; };

Factors measure(InputPatch<Point, 3> before, const OutputPatch<Point, 3> after) {
  Factors factors = {2, 3, 4, 5, before[0].position + after[2].position};
  return factors;
}

[shader("hull")] [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")] [outputcontrolpoints(3)]
[patchconstantfunc("measure")]
Point control(InputPatch<Point, 3> points, uint index : SV_OutputControlPointID) { return points[index]; }

[shader("domain")] [domain("tri")]
float4 evaluate(Factors factors, float2 at : SV_DomainLocation, const OutputPatch<Point, 3> points) : SV_Position {
  return float4(lerp(points[0].position, factors.middle, at.x), factors.edges[1]);
}

struct Work { uint first[4]; };
struct Corner { float4 position : SV_Position; float cull : SV_CullDistance; };
struct Face { bool hidden : SV_CullPrimitive; uint layer : SV_RenderTargetArrayIndex; };
groupshared Work work;

[shader("amplification")] [numthreads(4, 1, 1)] void launch(uint id : SV_GroupIndex) {
  work.first[id] = WavePrefixSum(id);
  DispatchMesh(2, 1, 1, work);
}

void place(out Corner corner, float x) { corner.position = x; corner.cull = 1; }

[shader("mesh")] [numthreads(3, 1, 1)] [outputtopology("triangle")]
void build(uint id : SV_GroupThreadID, in payload Work given, out vertices Corner corners[3], out indices uint3 faces[1],
           out primitives Face extras[1]) {
  SetMeshOutputCounts(3, 1);
  place(corners[id], given.first[id]);
  corners[id].position.w = 1;
  faces[0] = uint3(0, 1, 2);
  extras[0].hidden = id > 1;
}
