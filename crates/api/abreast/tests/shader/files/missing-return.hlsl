// -spirv -T ps_6_0 -WX: one path returns no value.
// error: `pick` can end without returning a value
float pick(float v) { if (v > 0) return 1; }
float4 main(float v : V) : SV_Target { return pick(v); }
