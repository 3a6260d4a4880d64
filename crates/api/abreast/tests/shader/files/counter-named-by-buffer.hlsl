// -spirv -T cs_6_0 -fspv-reflect -fspv-preserve-bindings: a counter is declared before the buffer that names it, used or not.
// has: OpDecorateId %sink CounterBuffer %counter_var_sink
// has: OpDecorate %counter_var_idle Binding 3
AppendStructuredBuffer<uint> sink, idle;
[numthreads(1,1,1)] void main() { sink.Append(1); }
