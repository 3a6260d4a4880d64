// Ray tracing, ray queries, device addresses and inline SPIR-V.
RaytracingAccelerationStructure scene;
RWByteAddressBuffer log;
struct Light { float3 color; uint depth; };
struct Link { float weight; vk::BufferPointer<Link> next; };
[[vk::shader_record_ext]] cbuffer Record { vk::BufferPointer<Link> first; uint64_t address; };
[[vk::ext_instruction(13, "GLSL.std.450")]] float sine(float x);

bool blocked(inout RayQuery<RAY_FLAG_FORCE_OPAQUE> query, RayDesc ray) {
  query.TraceRayInline(scene, 0, 255, ray);
  while (query.Proceed()) query.CommitNonOpaqueTriangleHit();
  return query.CommittedStatus() != COMMITTED_NOTHING && query.CommittedObjectToWorld3x4()._14 > 0;
}

[shader("raygeneration")] void generate() {
  RayDesc ray = {DispatchRaysIndex(), 0, 0, 0, 1, 100};
  Light light = {sine(first.Get().next.Get().weight).xxx, vk::RawBufferLoad<uint>(address)};
  RayQuery<RAY_FLAG_FORCE_OPAQUE> query;
  if (!blocked(query, ray)) TraceRay(scene, RAY_FLAG_NONE, 255, 0, 1, 0, ray, light);
  CallShader(1, light);
  log.Store(0, light);
}

[shader("intersection")] void intersect() {
  BuiltInTriangleIntersectionAttributes hit = {ObjectRayOrigin().xy};
  ReportHit(RayTCurrent(), 0, hit);
}

[shader("anyhit")] void consider(inout Light light, BuiltInTriangleIntersectionAttributes hit) {
  light.depth++;
  if (hit.barycentrics.x < 0.5) IgnoreHit();
}

[shader("miss")] void sky(inout Light light) { light.color = WorldRayDirection(); }
[shader("callable")] void dim(inout Light light) { light.color /= 2; }
