// -spirv -T lib_6_3: Vulkan has one variable for the hit attributes of a shader.
// error: only one type of hit attributes
struct Near { float a; };
struct Far { uint b; };
[shader("intersection")] void main() { ReportHit(1, 0, (Near)1); ReportHit(2, 0, (Far)2); }
