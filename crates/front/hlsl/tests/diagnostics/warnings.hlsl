technique Old {} // warning: [-Weffects-syntax]
[shader("compute")] [numthreads(1, 1, 1)] void main(uint id : SV_GroupIndex) {
  int whole = 2.5; // warning: [-Wliteral-conversion]
  int exact = 2.0, cast = (int)2.5;
  float3 listed = (1, 2, 3); // warning: [-Wcomma-in-init]
  if (whole = id) {} // warning: [-Wparentheses]
  if ((whole = id)) {}
  whole == 1; // warning: [-Wunused-comparison]
  whole = id / 0; // warning: [-Wdivision-by-zero]
  listed = listed / 0;
}
