// -spirv -T ps_6_0: the accesses are in a critical section.
// has: OpExecutionMode %main PixelInterlockOrderedEXT
// count: 1 OpBeginInvocationInterlockEXT
// has: OpEndInvocationInterlockEXT OpReturn
RasterizerOrderedTexture2D<float4> canvas;
void main(float4 at : SV_Position, float4 paint : COLOR) { uint2 p = at.xy; canvas[p] = lerp(canvas[p], paint, paint.a); }
