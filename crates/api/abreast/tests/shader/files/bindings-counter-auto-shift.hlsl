// -spirv -T cs_6_0 -fvk-u-shift 50 0 -fvk-auto-shift-bindings: a counter takes no shifted number.
// has: OpDecorate %sink Binding 50
// has: OpDecorate %after Binding 51
// has: OpDecorate %counter_var_sink Binding 0
AppendStructuredBuffer<uint> sink;
RWBuffer<uint> after;
[numthreads(1,1,1)] void main() { sink.Append(after[0]); }
