// Both tessellation stages number their shared data in the alphabetical order of semantics.
// has: %out_var_BULGE Location 0
// has: %out_var_PLACE Location 1
// has: %out_var_BULGE Patch
struct Point { float3 place : PLACE; };
struct Patch { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; float bulge : BULGE; };
Patch perPatch(OutputPatch<Point, 3> points) { Patch patch = {1, 2, 3, 4, points[1].place.y}; return patch; }
[domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")] [outputcontrolpoints(3)] [patchconstantfunc("perPatch")]
Point main(InputPatch<Point, 3> points, uint id : SV_OutputControlPointID) { return points[id]; }
