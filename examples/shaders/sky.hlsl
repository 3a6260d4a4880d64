#include "tint.hlsli"

float4 main(float2 at : TEXCOORD) : SV_Target {
    return float4(TINT * at.y, 1);
}
