static const float3 TINT = float3(1.0, 0.8, 0.6);
