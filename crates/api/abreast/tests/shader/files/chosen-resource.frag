// error: does not always stand for the same global
Texture2D day, night;
float4 main(uint2 at : AT) : SV_Target {
  Texture2D sky = day;
  if (at.x > 5) sky = night;
  return sky[at];
}
