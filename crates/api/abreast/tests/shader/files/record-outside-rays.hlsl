// -spirv -T ps_6_0: only ray tracing has shader records.
// error: only a shader of a ray-tracing stage has a shader record
struct Record { float4 tint; };
[[vk::shader_record_ext]] ConstantBuffer<Record> record;
float4 main() : SV_Target { return record.tint; }
