// An unused input keeps its location, a matrix takes one for each row, and integers are flat.
// has: %in_var_AFTER Location 4
// has: %in_var_AFTER Flat
// has: %out_var_SV_Target2 Location 2
// has: DepthReplacing
float4 main(float2 unused : UNUSED, float3x2 rows : ROWS, int after : AFTER, out float depth : SV_Depth) : SV_Target2 {
  depth = rows[after][1];
  return after;
}
