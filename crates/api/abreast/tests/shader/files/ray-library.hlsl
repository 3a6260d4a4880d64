// flags: -T lib_6_5
// has: OpEntryPoint RayGeneration
// has: OpEntryPoint AnyHit
// has: OpRayQueryProceedKHR
RaytracingAccelerationStructure scene;
RWTexture2D<float4> picture;
struct Payload { float4 color; };
[shader("raygeneration")] void generate() {
  RayDesc ray = {float3(DispatchRaysIndex()), 0, float3(0, 0, 1), 100};
  Payload payload = {0, 0, 0, 0};
  TraceRay(scene, 0, 255, 0, 1, 0, ray, payload);
  RayQuery<RAY_FLAG_NONE> query;
  query.TraceRayInline(scene, 0, 255, ray);
  while (query.Proceed()) query.CommitNonOpaqueTriangleHit();
  picture[DispatchRaysIndex().xy] = payload.color * query.CommittedRayT();
}
[shader("anyhit")] void touch(inout Payload payload, BuiltInTriangleIntersectionAttributes hit) {
  if (hit.barycentrics.x > 0.5) IgnoreHit();
  payload.color.xyz = mul(ObjectToWorld3x4(), float4(WorldRayOrigin(), RayTCurrent()));
}
