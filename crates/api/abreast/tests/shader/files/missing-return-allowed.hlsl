// -spirv -T ps_6_0 -Wno-error=return-type: an error that is a warning at heart can be made one.
// warning: can end without returning a value [-Wreturn-type]
float pick(float v) { if (v > 0) return 1; }
float4 main(float v : V) : SV_Target { return pick(v); }
