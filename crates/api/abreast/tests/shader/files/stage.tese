// has: %in_var_BULGE Location 0
// has: %in_var_PLACE Location 1
struct Point { float3 place : PLACE; };
struct Patch { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; float bulge : BULGE; };
[domain("tri")] float4 main(const OutputPatch<Point, 3> points, Patch patch, float3 at : SV_DomainLocation) : SV_Position {
  return float4(points[0].place * at.x + points[1].place * at.y, patch.bulge);
}
