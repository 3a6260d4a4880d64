// -spirv -T lib_6_3 -fspv-preserve-bindings: each entry point lists only the shader record that it uses.
// count: 2 OpVariable * ShaderRecordBufferKHR
struct Record { float value; };
[[vk::shader_record_ext]] ConstantBuffer<Record> near;
[[vk::shader_record_ext]] ConstantBuffer<Record> far;
struct Payload { float value; };
[shader("miss")] void close_by(inout Payload payload) { payload.value = near.value; }
[shader("miss")] void far_off(inout Payload payload) { payload.value = far.value; }
