[shader("vertex")] void unnamed(float4 position) {} // error: `position` needs a semantic
[shader("compute")] void unsized() {} // error: needs the attribute `[numthreads(x, y, z)]`
[shader("compute")] [numthreads(64, 64, 1)] void crowded() {} // error: from 1 to 1024 threads
[shader("compute")] [numthreads(1, 1, 1)] void placed(float4 p : SV_Position) {} // error: cannot have `SV_Position`
[shader("pixel")] void invented(float x : SV_Sparkle) {} // error: unknown semantic
[shader("geometry")] void endless(point float x[1] : X) {} // error: `[maxvertexcount(…)]`
[shader("tile")] void staged() {} // error: `shader` takes one of
