// -spirv -T ps_6_7 -fspv-target-env=vulkan1.3: helper lanes take part in waves only under both modes.
// has: OpExecutionMode %main MaximallyReconvergesKHR
// has: OpExecutionMode %main RequireFullQuadsKHR
[WaveOpsIncludeHelperLanes] float4 main(float4 c : COLOR) : SV_Target { return WaveActiveSum(c); }
