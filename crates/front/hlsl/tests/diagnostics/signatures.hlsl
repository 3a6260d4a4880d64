struct Corner { float4 at : SV_Position; };
struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };
[shader("vertex")] void twice(out float a : A, out float b : A) {} // error: two outputs have the semantic `A`
[shader("vertex")] void respelled(float a : UV, float b : uv0) {} // warning: `uv0` and `UV` are one semantic
[shader("vertex")] void both_ways(float a : A, out float b : A) {}
[shader("vertex")] float3 short_position() : SV_Position { return 0; } // error: must be a `float4`
[shader("pixel")] void smooth(centroid int n : N) {} // error: an integer cannot be interpolated
[shader("pixel")] void third([[vk::location(0), vk::index(2)]] out float4 c : SV_Target) {} // error: must be 0 or 1
[shader("pixel")] void unplaced([[vk::index(1)]] out float4 c : SV_Target) {} // error: needs `vk::location(0)`
[shader("pixel")] void based([[vk::builtin("BaseVertex")]] int b : B) {} // error: cannot be an input of the Pixel stage
[shader("pixel")] void helped([[vk::builtin("HelperInvocation")]] float h : H) {} // error: must be a `bool`
[shader("pixel")] void depths(out float a : SV_DepthLessEqual, out float b : SV_DepthGreaterEqual) {} // error: `SV_Depth`
[shader("pixel")] [[vk::depth_unchanged]] void kept(out float d : SV_DepthLessEqual) {} // error: about the depth
[shader("geometry")] [maxvertexcount(1)]
void inputs(point Corner a[1], line float b[2] : B) {} // error: about the input primitive
[shader("mesh")] [numthreads(1, 1, 1)] [outputtopology("line")] void lines(
    out vertices Corner v[2],
    out indices uint3 i[1], // error: this topology needs an array of `uint2`
    out float extra : EXTRA) {} // error: only outputs are
[shader("mesh")] [numthreads(1, 1, 1)] [outputtopology("line")]
void bare(out vertices Corner v[2]) {} // error: needs `out vertices` and `out indices`
Factors factors(InputPatch<Corner, 2> corners) { return (Factors)1; } // error: the hull shader's patch has 3 points
[shader("hull")] [domain("tri")] [partitioning("integer")] [outputcontrolpoints(3)] [patchconstantfunc("factors")]
Corner hull(InputPatch<Corner, 3> corners) { return corners[0]; } // error: `[outputtopology(…)]`
struct Payload { float seen; };
[shader("miss")] void copied(Payload payload) {} // error: a payload must be `inout`
[shader("closesthit")] void blind(inout Payload payload) {} // error: needs a payload and hit attributes
[shader("node")] void node() {} // error: a node shader is part of work graphs
struct Layered { float4 at : SV_Position; uint layer : SV_RenderTargetArrayIndex; }; // error: among the `primitives`
[shader("mesh")] [numthreads(1, 1, 1)] [outputtopology("line")]
void layered(out vertices Layered v[2], out indices uint2 i[1]) {}
[shader("domain")] [domain("tri")] void rated(out uint rate : SV_ShadingRate) {} // error: cannot write `SV_ShadingRate`
[shader("compute")] [numthreads(1, 1, 1)] void viewed(uint view : SV_ViewID) {} // error: cannot have `SV_ViewID`
