// -spirv -T ps_6_0 -Zi -fspv-debug=source: the module names the file and holds its text.
// has: OpString "*debug-source-missing.hlsl"
// has: OpSource HLSL 600 %* "// -spirv
float4 main(float4 c : COLOR) : SV_Target { float4 doubled = c * 2; return doubled; }
