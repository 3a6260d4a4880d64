// Stated bindings come first; the rest take the free ones in order, whether they are used or not.
// flags: -fvk-t-shift 10 0 -fvk-s-shift 20 all
// has: %first Binding 1
// has: %third Binding 3
// has: %shifted Binding 12
// has: %spaced Binding 2
// has: %spaced DescriptorSet 1
// has: %stated Binding 0
// has: %linear_ Binding 21
// lacks: %unused
Texture2D first, unused, third;
Texture2D shifted : register(t2);
Texture2D spaced : register(t2, space1);
[[vk::binding(0)]] Texture2D stated : register(t5);
SamplerState linear_ : register(s1, space3);
float4 main(float2 at : AT) : SV_Target {
  return first.Sample(linear_, at) + third[at] + shifted[at] + spaced[at] + stated[at];
}
