// -spirv -T lib_6_3 -fspv-target-env=vulkan1.2: state subobjects are named, and ignored.
// warning: state subobjects are not supported
RaytracingPipelineConfig depth = { 2 };
[shader("raygeneration")] void main() {}
